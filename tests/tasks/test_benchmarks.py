"""The field's benchmarks, against the corpora's own counts and their published settings."""

import pytest
from made_up_relations import cell, run, typed_corpus
from sklearn.metrics import f1_score

import bioshift
from bioshift.corpora import library
from bioshift.reporting.published.benchmarks import published
from bioshift.reporting.study_index import open_results
from bioshift.tasks import TASKS, examples


def sources(study):
    return published(open_results(study.id))


@pytest.mark.slow
def test_the_protein_corpora_give_the_published_co_occurrence(real_corpora):
    pairs = {"aimed": 5775, "hprd50": 433, "iepa": 817, "lll": 330, "bioinfer": 9666}
    study = run(
        "relations",
        "lll",
        targets=("aimed", "hprd50", "iepa", "bioinfer"),
        score_on="all",
        keep_overlap=True,
    )
    golds = study.predictions().groupby("target").gold
    assert golds.size().to_dict() == pairs
    theirs = sources(study).query("system == 'Co-occurrence'").set_index("corpus").score
    assert set(theirs.index) == pairs.keys() - {"bioinfer"}  # whose published copy is older
    for name, score in theirs.items():
        assert f1_score(golds.get_group(name), [1] * pairs[name]) == pytest.approx(score, abs=0.005)
    assert sources(run("relations", "lll")).empty


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "pairs", "relations"), [("ddi", 5716, 979), ("chemprot", None, 3458)]
)
def test_typed_scores_are_on_the_official_test_set(real_corpora, name, pairs, relations):
    study = run("typed-relations", name, keep_overlap=True, max_train=4000)
    rows = study.predictions()
    assert (rows.gold != "none").sum() == relations and pairs in (None, len(rows))
    types = sorted({*rows.gold, *rows.predicted} - {"none"})
    expected = f1_score(rows.gold, rows.predicted, labels=types, average="micro")
    assert cell(study, name).f1 == pytest.approx(expected)
    assert "BioBERT" in set(sources(study).system)
    assert sources(run("typed-relations", name, max_train=4000, max_test=3000)).empty


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "relations", "out_of_reach"), [("bc5cdr", 1066, 0), ("biored", 1163, 15)]
)
def test_concepts_are_scored_against_the_files_relations(
    real_corpora, name, relations, out_of_reach
):
    study = run("document-relations", name, keep_overlap=True, max_train=2000)
    rows = study.predictions().query("gold != 'none'")
    written = {
        (document.id, kind, frozenset(ends))
        for document in bioshift.load_corpus(name).documents
        for kind, *ends in document.concept_relations
        if document.split == "test"
    }
    assert len(rows) == relations and (rows.candidate == 0).sum() <= out_of_reach
    ends = map(frozenset, zip(rows.head_concept, rows.tail_concept, strict=True))
    assert set(zip(rows.document, rows.gold, ends, strict=True)) == written
    assert sources(study).empty  # theirs are from raw text, or another test set


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "documents", "mentions", "pairs"),
    [
        ("ddi-drugbank", 730, None, 26005 + 5265),
        ("ddi-medline", 175, None, 1787 + 451),
        ("cadec", 1250, 9111, 0),
    ],
)
def test_counts(real_corpora, name, documents, mentions, pairs):
    corpus = library.load_named(name)
    assert len(corpus.documents) == documents and mentions in (None, corpus.info.mentions)
    listed = sum(len(document.candidates or ()) for document in corpus.documents)
    assert listed == pairs


def test_your_own_corpus_may_have_one_of_their_names(tmp_path):
    typed_corpus(tmp_path, "ddi")
    info = library.info("ddi")
    assert (info.credit, info.schema.entity_types) == ("", ("Drug",))
    assert [entry.family for entry in library.entries() if entry.name == "ddi"] == [""]
    assert len(examples.of_corpus(TASKS["typed-relations"], library.load(info.id))) == 240
