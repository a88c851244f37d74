"""Ranking sources for a target with no labels."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import entropy, spearmanr
from stored_studies import add_corpus, documents, finish, planned
from trained_studies import trained
from using.commands import bioshift

from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.inspection import distances, sources
from bioshift.reporting import study_index
from bioshift.stats.significance import Verdict
from bioshift.stats.sources import Trust, trust


def dialect(name, word, related=True):
    """A corpus that says `word`, of three letters, wherever the others say "and"."""
    held = [replace(d, text=d.text.replace("and", word)) for d in documents(name)]
    return add_corpus(name, held if related else [replace(d, relations=[]) for d in held])


def test_an_unlabelled_target_is_nearest_to_the_source_that_writes_like_it(monkeypatch):
    held = {"a": dialect("a", "und"), "b": dialect("b", "och"), "new": dialect("new", "och", False)}
    study = trained("a", "b")
    answer = bioshift(f"sources {study.id} --target new")
    near, far = answer["sources"]
    assert (near["source"], far["source"], near["f1"]) == ("b", "a", None)
    assert near["classifier"] < 0.7 and far["classifier"] > 0.95
    assert "a verdict takes five" in " ".join(answer["findings"])

    counts = [Counter(distances.sample(library.info(name).id).tokens) for name in ("a", "new")]
    assert counts[0]["und"] == sum(d.text.count("und") for d in held["a"] if d.split != "test")
    p, q = (np.array([c[word] for word in counts[0] | counts[1]]) / c.total() for c in counts)
    divergence = entropy((p + q) / 2, base=2) - (entropy(p, base=2) + entropy(q, base=2)) / 2
    assert far["vocabulary"] == pytest.approx(divergence)

    monkeypatch.delattr(distances, "sample")  # a repeat reads no corpus
    assert bioshift(f"sources {study.id} --target new") == answer
    with pytest.raises(UserError, match="no model 'x'"):
        bioshift(f"sources {study.id} --target new --model x")


def test_the_measures_do_not_read_relations_and_the_gap_is_in_words():
    dialect("a", "and"), dialect("b", "och")
    add_corpus("bare", [replace(d, relations=[]) for d in dialect("labelled", "und")])
    a, labelled, bare = (library.info(name).id for name in ("a", "labelled", "bare"))
    for measure in distances.OF_TEXT.values():
        found = {measure(*map(distances.sample, (a, other))) for other in (labelled, bare)}
        assert len(found) == 1
    # Mentions are 1 or 4 words apart, so the gap is 3 words for each pair that must move.
    far = [(distances.sample(corpus).distances == 4).mean() for corpus in (a, bare)]
    assert distances.between("mention_gap", a, bare) == pytest.approx(3 * abs(np.diff(far)[0]))


@pytest.mark.slow
@pytest.mark.parametrize("corpora", [4, 6])
def test_a_measure_that_predicts_is_named_only_with_enough_corpora(corpora):
    names = "abcdef"[:corpora]
    for name in names:
        add_corpus(name)
    results = study_index.open_results(finish(planned(*names)).id)
    cells = results.cells
    apart = 2.0 ** (cells.source.map(names.index) / 2) - 2 ** (cells.target.map(names.index) / 2)
    noise = np.random.default_rng(0).normal(0, 0.01, len(cells))
    cells = cells.assign(distance=apart.abs(), f1=0.9 - apart.abs() / 10 + noise)
    results = replace(results, cells=cells)

    between = cells[(cells.source != cells.target) & ~cells.baseline].groupby("target")
    record = sources.track_record(results, "linear").loc["centre"]
    assert record.rho == pytest.approx(
        np.mean([spearmanr(c.distance, c.f1)[0] for _, c in between])
    )
    losses = [c.f1.max() - c.f1[c.distance.idxmin()] for _, c in between]
    assert (record.loss, record.hits) == pytest.approx((np.mean(losses), losses.count(0)))
    found = trust(sources.track_record(results, "linear"))
    if corpora == 4:
        assert found == Trust(Verdict.UNTESTED, [], None)
    else:
        assert found == Trust(Verdict.SIGNIFICANT, ["centre"], "centre")


def test_a_papers_table_ranks_by_its_printed_distances_alone():
    answer = bioshift("sources paper-relations --target CDR")
    assert [set(row) for row in answer["sources"]] == [{"source", "centre", "mean_rank", "f1"}] * 2
    with pytest.raises(UserError, match="holds no text"):
        bioshift("sources paper-relations --target mine")


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
def test_a_target_of_bare_text_is_ranked_by_its_words_alone(task):
    dialect("a", "und"), dialect("b", "och")
    add_corpus("new", [replace(d, mentions=[], relations=[]) for d in dialect("marked", "und")])
    nearest, _ = bioshift(f"sources {trained('a', 'b', task=task).id} --target new")["sources"]
    assert nearest["source"] == "a"
    assert set(nearest) == {"source", "vocabulary", "classifier", "mean_rank", "f1"}
    alone = bioshift(f"sources {trained('a', task=task).id} --target a")
    assert alone["sources"] == alone["measures"] == []
