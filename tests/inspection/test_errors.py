"""The examples, buckets and tests behind a cell, against scikit-learn and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import permutation_test
from sklearn.metrics import f1_score
from stored_studies import add_corpus, document, documents, finish, planned
from trained_studies import trained

from bioshift.inspection import buckets, cases, neighbours, paired
from bioshift.scoring import vectors
from bioshift.scoring.live import cell_scores
from bioshift.stats.significance import Verdict
from bioshift.tasks.inspector import EXAMPLE_COLUMNS


@pytest.fixture(autouse=True)
def corpora():
    add_corpus("a")
    # One of b's test documents is one of a's training documents.
    add_corpus("b", [*documents("b", ("Drug", "Disease")), document("a0")], ("Drug", "Disease"))


def case_of(study, source="a", target="b", baseline=False):
    wanted = source, target, baseline
    cell = next(c for c in study.cells if (c.source, c.target, c.baseline) == wanted)
    return cases.open_case(study, cell)


def macro_f1(pairs, predicted=None):
    return f1_score(
        pairs.gold, pairs.predicted if predicted is None else predicted, average="macro"
    )


@pytest.mark.parametrize("task", ["relations", "entities"])
@pytest.mark.parametrize("settings", [{"pooled": True}, {"kind": "curve", "sizes": (3,)}])
def test_every_cells_examples_and_buckets_add_up_to_its_score(task, settings):
    study = trained("a", "b", task=task, **settings)
    for cell, score in zip(study.cells, cell_scores(study).f1, strict=True):
        case = cases.open_case(study, cell)
        assert case.score(case.counts()[0]) == pytest.approx(score)
        shown = list(cases.passages(case, case.inspector.examples(case.items)[:5]))
        marked = {p.text[mark.start : mark.end] for p in shown for mark in p.marks}
        assert marked and all(words.startswith("term") and " zq" in words for words in marked)
        if cell.target == "b":
            assert "a0" not in {case.documents[index].id for index in case.items.document}
    for by in case.inspector.buckets:
        table = buckets.bucket_scores(case, by)
        assert [table.false_alarms.sum(), table.missed.sum()] == case.counts()[0, 1:3].tolist()


def test_buckets_and_thresholds_score_as_scikit_learn_does():
    case = case_of(trained("a", "b"))
    pairs = case.items
    scores = buckets.bucket_scores(case, "distance")
    assert scores.f1["under 2"] == pytest.approx(macro_f1(pairs[pairs.distance < 2]))
    assert np.isnan(scores.f1["2 to 4"])  # no related pair is that far apart
    for threshold, score in buckets.threshold_scores(case).f1[::7].items():
        assert score == pytest.approx(macro_f1(pairs, pairs.score > threshold))

    training = [d for d in documents("a") if d.split != "test"]
    known = {d.text[m.start : m.end] for d in training for m in d.mentions}
    seen = [
        ("neither", "one", "both")[sum(p.text[m.start : m.end] in known for m in p.marks)]
        for p in cases.passages(case, pairs)
    ]
    assert len(set(seen)) > 1
    assert [name.split()[0] for name in buckets.buckets(case, "seen")] == seen


def test_a_dictionary_finds_no_unseen_mention():
    case = case_of(trained("a", "b", task="entities"))
    recall = buckets.bucket_scores(case, "seen").recall
    assert recall["unseen"] == 0 < recall["seen"]
    # It finds every seen mention's words, so it can only get their type wrong.
    seen = case.items[buckets.buckets(case, "seen") == "seen"]
    assert set(seen.slip[seen.outcome == "missed"]) == {"wrong type"}


@pytest.mark.parametrize("size", [20, 60])
def test_the_paired_test_agrees_with_scipy_whether_it_enumerates_or_samples(size):
    add_corpus("c", documents("c", size=size))
    study = finish(planned("c"), error=lambda cell: 0.3 if cell.baseline else 0.2)
    first, second = case_of(study, "c", "c"), case_of(study, "c", "c", baseline=True)
    both = pd.concat([first.items, second.items.assign(document=second.items.document + 1000)])
    tallies = pd.crosstab(both.document.to_numpy(), (2 * both.gold + both.predicted).to_numpy())

    def score(rows):
        rejected, false_alarms, missed, found = np.moveaxis(tallies.to_numpy()[rows].sum(-2), -1, 0)
        return sum(right / (2 * right + false_alarms + missed) for right in (found, rejected))

    expected = permutation_test(
        np.split(np.arange(len(tallies)), 2),
        lambda a, b, axis: score(a.astype(int)) - score(b.astype(int)),
        permutation_type="samples",
        rng=0,
    )
    found = paired.paired_test(first, second)
    assert found.first - found.second == pytest.approx(expected.statistic)
    assert found.first == pytest.approx(macro_f1(first.items))
    assert found.p == pytest.approx(expected.pvalue, abs=1e-9 if size == 20 else 0.02)
    assert found.verdict is (Verdict.SIGNIFICANT if expected.pvalue < 0.05 else Verdict.UNDECIDED)
    assert found.low < found.first - found.second < found.high
    right = [case.items.gold == case.items.predicted for case in (first, second)]
    only = paired.only_wrong(first, second)
    assert set(only.example) == set(first.items.index[~right[0] & right[1]])


@pytest.mark.parametrize("task", ["relations", "entities"])
def test_a_sentence_that_the_source_also_has_is_the_nearest_by_words(task):
    copy = document("a1")
    copy.id, copy.group, copy.text = "copy", "copy", copy.text[:-7] + "at all "
    add_corpus("c", [document("c0", split="train"), copy])
    case = case_of(trained("a", "c", task=task), target="c")
    example = case.items[EXAMPLE_COLUMNS].iloc[0]
    (own,) = cases.passages(case, example.to_frame().T)
    nearest, *rest = neighbours.by_words(case, example)
    assert (nearest.corpus, nearest.document, nearest.text) == ("a", "a1", own.text)
    assert "osine 1.00" in nearest.verdict and len(rest) == 2
    assert neighbours.by_vectors(case, example) == []


def test_neighbours_by_vectors_are_the_sources_nearest():
    study = finish(planned("a", "b"))
    case, home = case_of(study), case_of(study, target="a")
    example = case.items[EXAMPLE_COLUMNS].iloc[4]
    own, others = (vectors.read(c.cell.evaluation, "sample") for c in (case, home))
    nearest = np.argsort(((others - own[example.example]) ** 2).sum(axis=1))[:3]
    expected = list(cases.passages(home, home.items.loc[nearest]))
    assert neighbours.by_vectors(case, example) == expected
