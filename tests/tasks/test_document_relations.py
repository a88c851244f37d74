"""Relations between concepts, against sets of the files' own relations."""

import pandas as pd
import pytest
from made_up_relations import cell, concept_corpus, run, set_f1, typed_corpus
from typer.testing import CliRunner

import bioshift
from bioshift.cli import app
from bioshift.errors import UserError
from bioshift.inspection import buckets, cases
from bioshift.studies.study import load

TASK = "document-relations"


def claims(rows, column):
    return {
        (r.document, frozenset((r.head_concept, r.tail_concept)), getattr(r, column))
        for r in rows[rows[column] != "none"].itertuples()
    }


@pytest.fixture
def truths(tmp_path):
    return concept_corpus(tmp_path, "a")


def test_each_pair_of_concepts_counts_once_against_all_that_are_annotated(truths):
    study = run(TASK, "a")
    rows = study.predictions()
    gold = {truth for truth in truths if truth[0] in set(rows.document)}
    assert claims(rows, "gold") == gold
    assert (rows.candidate.sum(), len(rows)) == (20 * 3 * 2, 20 * 3 * 2 + 1)
    assert 0.5 < cell(study, "a").f1 == pytest.approx(set_f1(gold, claims(rows, "predicted")))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_external_predictions_are_matched_by_their_ids(truths):
    study = run(TASK, "a")
    rows = study.predictions()
    assert cell(study.score(rows, "copy"), "a", model="copy").f1 == cell(study, "a").f1
    right = rows[rows.gold != "none"].assign(predicted=rows.gold).drop(columns="score")
    wrong = right[:1].assign(head_concept="D404")
    found = cell(study.score(pd.concat([right, wrong]), "more"), "a", model="more")
    assert (found.recall, found.precision) == (1, len(right) / (len(right) + 1))


def test_predict_gives_a_row_for_each_pair_with_its_evidence(truths, tmp_path):
    study = run(TASK, "a")
    found, scored = study.predict(files=tmp_path / "a" / "test.txt"), study.predictions()
    assert len(found) == scored.candidate.sum()
    assert claims(found, "predicted") == claims(scored, "predicted")
    assert all(r.head_text in r.evidence and r.tail_text in r.evidence for r in found.itertuples())


def test_mentions_without_ids_are_grouped_by_their_words(truths):
    tagger = run("entities", "a", models=("dictionary",))
    variant = bioshift.load_corpus("a").documents[0].text.split()[6]
    text = f"Study 7 shows that alazole raises {variant}. Then Alazole was stopped."
    (row,) = run(TASK, "a").predict(text, entities=tagger).itertuples()
    assert (row.head_concept, row.predicted) == ("alazole", "Up")


def test_errors_show_whole_documents(truths):
    study = load(run(TASK, "a").id)
    case = cases.open_case(study, study.cells[-1])
    assert case.score(case.counts()[0]) == cell(bioshift.open_study(study.id), "a").f1
    passages = list(cases.passages(case, case.inspector.examples(case.items)))
    assert len(passages) == 121 and all(p.text.startswith("Study") for p in passages)
    for by in case.inspector.buckets:
        assert buckets.bucket_scores(case, by).missed.sum() == case.counts()[0, 2]


def test_a_corpus_with_no_concept_ids_is_refused(tmp_path):
    typed_corpus(tmp_path, "plain")
    with pytest.raises(UserError, match="no concept ids"):
        run(TASK, "plain")


def test_predictions_as_documents_can_be_imported(truths, tmp_path):
    study, texts, file = run(TASK, "a"), tmp_path / "a" / "test.txt", tmp_path / "found.jsonl"
    CliRunner().invoke(app, ["predict", study.id, str(texts), "-o", str(file)])
    documents = bioshift.load_corpus(bioshift.add_corpus(file, "back")).documents
    read = {(d.id, frozenset(r[1:]), r.type) for d in documents for r in d.concept_relations}
    assert read == claims(study.predictions(), "predicted")
    assert all(mention.concepts for d in documents for mention in d.mentions)
