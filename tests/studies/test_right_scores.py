"""Scores that were once silently wrong, each with its right value."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tiny_checkpoints
from hypothesis import given
from hypothesis import strategies as st
from marked_text import corpus, document
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import f1_score, precision_score
from stored_studies import add_corpus, documents

import bioshift
from bioshift.corpora.model import Relation
from bioshift.inspection.cases import open_case, passages
from bioshift.models.dictionary import Dictionary
from bioshift.scoring import live, provenance
from bioshift.storage import store
from bioshift.studies import corrections
from bioshift.studies import study as studies
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES, tagging
from bioshift.tasks.entities.matching import Matching

SPANS = st.sets(st.tuples(st.integers(0, 12), st.integers(1, 6), st.sampled_from("AB")), max_size=8)


@given(SPANS, SPANS)
def test_predicted_spans_may_overlap(gold, predicted):
    tables = [
        pd.DataFrame(
            [(0, start, start + size, kind, True) for start, size, kind in spans],
            columns=["document", "start", "end", "type", "contiguous"],
        ).astype({"document": int, "start": int, "end": int, "contiguous": bool})
        for spans in (gold, predicted)
    ]
    same = {"A": "A", "B": "B"}
    matching = Matching(*tables, np.array([0]), same, same)
    exact = [len(gold & predicted), len(predicted - gold), len(gold - predicted)]
    assert matching.strict().sum(axis=(0, 1)).tolist() == exact
    outcomes = list(matching.outcomes().outcome)
    assert list(map(outcomes.count, ("found", "false alarm", "missed"))) == exact
    meet = np.array(
        [[g[2] == p[2] and -g[1] < g[0] - p[0] < p[1] for p in predicted] for g in gold], bool
    ).reshape(len(gold), len(predicted))
    assert matching.overlap()[..., 0].sum() == meet[linear_sum_assignment(meet, True)].sum()


@pytest.mark.slow
def test_gold_and_a_shorter_span_at_each_start_score_two_thirds():
    study = bioshift.transfer("sample-notes", "dictionary", task="entities")
    test = [d for d in bioshift.load_corpus("sample-notes").documents if d.split == "test"]
    rows = [
        (d.id, m.start, m.end - cut, m.type) for d in test for m in d.mentions for cut in (0, 1)
    ]
    both = study.score(pd.DataFrame(rows, columns=["document", "start", "end", "type"]), "mine")
    assert both.cells.f1.iloc[-1] == pytest.approx(2 / 3)


@pytest.mark.slow
def test_related_pairs_that_are_no_candidates_are_false_positives():
    study = bioshift.transfer("sample-notes", "linear")
    rows = study.predictions().query("gold == 1").assign(predicted=1, score=0.9)
    shifted = rows.assign(head_end=rows.head_end - 1)
    with pytest.warns(UserWarning) as said:
        both = study.score(pd.concat([rows, shifted, shifted]), "mine")
    assert any("counts as a false positive" in str(note.message) for note in said)
    cell = both.cells.iloc[-1]
    assert (cell.precision, cell.recall, cell.annotated_precision) == (0.5, 1, 0.5)
    scored = both.predictions().query("model == 'mine'")
    assert precision_score(scored.gold, scored.predicted) == 0.5
    assert f1_score(scored.gold, scored.predicted, average="macro") == pytest.approx(cell.f1)
    stored = studies.load(both.id)
    case = open_case(stored, stored.cells[-1])
    shown = list(passages(case, case.items[case.items.outcome == "false alarm"]))
    assert [passage.marks[0].label for passage in shown] == ["unannotated"] * len(rows)


@pytest.mark.slow
def test_an_annotated_pair_that_is_no_candidate_is_a_hit_only_against_all_relations():
    held = documents("a")
    for one in held:
        one.relations.append(Relation("R", 0, 7))  # across sentences
    add_corpus("a", held)
    study = bioshift.transfer("a", "linear")
    rows = [
        (one.id, *one.mentions[head][:2], *one.mentions[tail][:2], 1)
        for one in held
        for _, head, tail in one.relations
        if one.split == "test"
    ]
    names = ["document", "head_start", "head_end", "tail_start", "tail_end", "predicted"]
    with pytest.warns(UserWarning):
        cell = study.score(pd.DataFrame(rows, columns=names), "mine").cells.iloc[-1]
    assert (cell.precision, cell.annotated_f1) == (1, 1)
    across = [row for row in rows if row[3] - row[2] > 60]
    one_candidate = next(row for row in rows if row not in across)
    with pytest.warns(UserWarning):
        found = study.score(pd.DataFrame([one_candidate, *across], columns=names), "mine")
    cell = found.cells.iloc[-1]
    assert cell.recall == pytest.approx(1 / (len(rows) - len(across)))
    assert cell.annotated_recall == pytest.approx((1 + len(across)) / len(rows))


@pytest.mark.slow
def test_a_test_split_with_one_class_has_no_score():
    add_corpus("a", [replace(d, relations=[]) if d.split == "test" else d for d in documents("a")])
    cells = bioshift.transfer("a", "linear").cells
    assert cells.f1.isna().all()
    assert set(cells.reason) == {"no related pair in the test documents"}


@pytest.mark.slow
def test_the_papers_folds_score_as_many_sentences_as_asked():
    settings = {"task": "entities", "protocol": "paper", "max_test": 100}
    study = studies.load(bioshift.crossval("sample-notes", "dictionary", **settings).id)
    assert all(100 <= store.record(cell.evaluation)["examples"] < 106 for cell in study.cells)


def test_the_dictionary_keeps_case_in_short_entries_and_drops_those_that_mislead():
    taught = ["[CAN|Disease] and [Aspirin|Drug]", "[lead|Drug] can lead, lead or lead"]
    model = Dictionary(["Disease", "Drug"])
    model.fit(examples.of_corpus(ENTITIES, corpus(*map(document, taught))))
    text = "ASPIRIN can lead to CAN"
    data = examples.of_corpus(ENTITIES, corpus(document(text)))
    found = tagging.to_spans(model.predict(data).values, model.types, data.table, data.words)
    assert [text[a:b] for a, b in zip(found.start, found.end, strict=True)] == ["ASPIRIN", "CAN"]


@pytest.mark.slow
def test_the_dictionary_on_bc5cdrs_dev_split(real_corpora):
    study = bioshift.transfer("bc5cdr", "dictionary", task="entities", score_on="dev")
    assert study.cells.f1[0] == pytest.approx(0.733, abs=0.002)  # 0.680 if it ignores case


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "epochs"),
    [
        ({"max_train": 1000}, 16),
        ({"max_train": 50}, 40),
        ({}, 5),
        ({"max_train": 50, "epochs": 2}, 2),
    ],
)
def test_a_small_training_set_gets_more_epochs_unless_they_are_given(
    settings, epochs, real_corpora
):
    study = plan(Design(task="entities", corpora=("psytar",), models=("bert-tiny",), **settings))
    assert study.runs[study.cells[-1].run].epochs == epochs


@pytest.fixture
def electra(tmp_path):
    tiny_checkpoints.build(tmp_path / "electra", "electra", num_hidden_layers=4, embedding_size=16)
    return str(tmp_path / "electra")


@pytest.mark.slow
def test_a_recipe_that_does_not_apply_is_neither_used_nor_described(electra):
    models = [electra, f"{electra}+fast", "linear+transfer"]
    with pytest.warns(UserWarning) as said:
        study = bioshift.transfer(["sample-notes", "sample-posts"], models, epochs=1, max_train=64)
    assert sum("recipe does not apply" in str(note.message) for note in said) == 2
    runs = {cell.model: cell.run for cell in studies.load(study.id).cells}
    assert runs[electra] == runs[f"{electra}+fast"]
    described = study.methods + json.dumps(study.findings)
    assert "frozen" not in described
    assert "unlabelled" not in described


def test_a_stored_fast_run_that_froze_nothing_is_not_said_to(electra):
    study = plan(Design(corpora=("sample-notes",), models=(f"{electra}+fast",), epochs=1))
    runs = {name: replace(run, recipe="fast") for name, run in study.runs.items() if run.checkpoint}
    facts = provenance.of_study(replace(study, runs=study.runs | runs)).models[f"{electra}+fast"]
    assert (facts.recipe, facts.asked_recipe) == ("standard", "fast")


def test_a_study_from_before_a_correction_says_so(monkeypatch):
    design = Design(task="entities", corpora=("sample-notes",), models=("dictionary",))
    with monkeypatch.context() as before:
        before.setattr(corrections, "CORRECTIONS", {})
        old = plan(design)
    for study, faults in ((old, ("the dictionary baseline was too weak",)), (plan(design), ())):
        study.save()
        assert live.of_study(study).about.provenance.faults == faults
