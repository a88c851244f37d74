"""Importing a corpus and running each kind of study from Python, against the commands."""

import json

import pandas as pd
import pytest
from sklearn.metrics import f1_score
from stored_studies import add_corpus, documents
from using.commands import bioshift as command

import bioshift


@pytest.fixture
def corpora():
    add_corpus("a")
    add_corpus("b", documents("b", size=30))


def assert_same_study(study, answer, *keys):
    """The command found every run done, and scikit-learn gives its scores from the API's rows."""
    assert (answer["study"], answer["trained"]) == (study.id, 0)
    keys = ["model", "source", "target", "seed", *keys]
    printed = pd.DataFrame(answer["cells"]).set_index(keys).f1.to_dict()
    assert study.cells.query("not baseline").set_index(keys).f1.to_dict() == printed
    rows = study.predictions().groupby(keys)
    assert printed == pytest.approx(
        {key: f1_score(cell.gold, cell.predicted, average="macro") for key, cell in rows}
    )


@pytest.mark.slow
def test_crossval_tests_each_document_once(corpora):
    study = bioshift.crossval("b", "linear", folds=3, threads=1)
    assert_same_study(study, command("crossval --corpus b --model linear --folds 3"), "fold")
    folds = study.predictions().groupby("document").fold
    assert folds.nunique().to_dict() == {f"b{i}": 1 for i in range(30)}
    assert folds.first().value_counts().to_dict() == {0: 10, 1: 10, 2: 10}
    compared = json.loads(json.dumps(study.compare(baseline=True).to_dict()))
    assert compared == command(f"compare {study.id} --baseline")
    assert list(study.findings) == ["Which model should I use?"]


@pytest.mark.slow
def test_curve_has_a_point_with_and_without_the_source_at_each_size(corpora):
    study = bioshift.curve("a", "b", "linear", sizes=[5])
    answer = command("curve --source a --target b --model linear --size 5")
    assert_same_study(study, answer, "labelled")
    scores = study.cells.query("not baseline").set_index(["source", "labelled"]).f1.sort_index()
    assert list(scores.index) == [("a", 0), ("a", 5), ("a", 18), ("b", 5), ("b", 18)]
    points = study.tables()["The points of linear in full"]
    assert points["With a"].tolist() == pytest.approx((100 * scores["a"]).tolist())
    drawn = [y for trace in study.figure().data for y in trace.y if pd.notna(y)]
    assert sorted(drawn) == pytest.approx(sorted(100 * scores))


@pytest.mark.slow
def test_run_follows_the_study_file(corpora, tmp_path):
    file = tmp_path / "study.toml"
    file.write_text('name = "mine"\ncorpora = ["a", "b"]\nmodels = ["linear"]\npooled = true\n')
    study = bioshift.run(file, threads=1)
    assert_same_study(study, command(f"run {file}"))
    assert bioshift.open_study("mine").id == study.id
    assert list(study.matrix("linear").index) == ["a", "b", "leave-one-corpus-out"]


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (lambda: bioshift.crossval("a", "linear", fold=3), "no setting 'fold'"),
        (lambda: bioshift.crossval("a", "linear", folds="many"), "wrong kind.*folds"),
        (lambda: bioshift.curve("a", "a", "linear"), "two corpora"),
        (lambda: bioshift.run("absent.toml"), "Cannot read the study file absent.toml"),
    ],
)
def test_a_mistake_names_its_cause_and_stores_no_study(corpora, start, cause):
    with pytest.raises(bioshift.UserError, match=cause):
        start()
    assert "live" not in set(bioshift.list_studies().origin)


def notes(file, number, last=""):
    """Two notes a patient, each with two mentions. Every third has a relation."""
    spans = [{"start": 0, "end": 4, "label": "Drug"}, {"start": 12, "end": 16, "label": "ADE"}]
    records = (
        {"id": f"n{i}", "text": f"Zinc gave a rash on day {i}.", "patient": i // 2, "spans": spans}
        | {"relations": [] if i % 3 else [{"label": "causes", "head": 0, "tail": 1}]}
        for i in range(number)
    )
    file.write_text("\n".join([*map(json.dumps, records), last]))
    return file


def test_add_corpus_imports_what_the_command_does(tmp_path):
    file = notes(tmp_path / "notes.jsonl", 24)
    assert bioshift.add_corpus(file, "mine", domain="clinical", group_column="patient") == "mine"
    corpus = bioshift.load_corpus("mine")
    assert (len(corpus.documents), corpus.info.mentions, corpus.info.relations) == (24, 48, 8)
    assert len({(one.group, one.split) for one in corpus.documents}) == 12
    assert bioshift.list_corpora().set_index("name").domain["mine"] == "clinical"
    answer = command(f"corpus add {file} --name theirs --domain clinical --group-column patient")
    assert (answer["id"], answer["splits"]) == (corpus.info.id, corpus.info.documents)


def test_add_corpus_replaces_only_when_asked_and_warns_of_what_it_left_out(tmp_path):
    bioshift.add_corpus(notes(tmp_path / "first.jsonl", 24), "mine")
    second = notes(tmp_path / "second.jsonl", 12, last='{"text": 7}')
    with pytest.raises(bioshift.UserError, match="mine"):
        bioshift.add_corpus(second, "mine")
    assert len(bioshift.load_corpus("mine").documents) == 24
    with pytest.warns(UserWarning, match="line 13.*left out a record") as caught:
        bioshift.add_corpus([str(second)], "mine", overwrite=True)
    assert {warning.filename for warning in caught} == {__file__}
    assert len(bioshift.load_corpus("mine").documents) == 12
