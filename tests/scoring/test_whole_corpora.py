"""`score_on = all`, targets, kept overlap and the leading metric."""

import json

import numpy as np
import pytest
from made_up_relations import cell, rows_of, run, typed_corpus
from sklearn import metrics
from typer.testing import CliRunner

import bioshift
from bioshift.cli import app
from bioshift.errors import UserError
from bioshift.inspection import buckets, cases
from bioshift.studies.study import load


@pytest.fixture(autouse=True)
def corpora(tmp_path, home):
    typed_corpus(tmp_path, "a")
    typed_corpus(tmp_path, "b", 1)


@pytest.mark.parametrize("task", ["relations", "typed-relations", "entities"])
def test_in_corpus_cells_pool_a_cross_validation(task):
    models = ("dictionary",) if task == "entities" else ("linear",)
    whole = run(task, "a", "b", models=models, score_on="all", folds=3)
    folds = run(task, "a", kind="crossval", models=models, folds=3).predictions()
    columns = list(folds.columns[5:])
    assert sorted(rows_of(whole, "a")[columns].values.tolist()) == sorted(
        folds[columns].values.tolist()
    )
    assert whole.cells.documents.tolist() == [60] * len(whole.cells)
    assert whole.means.low.notna().all()
    study = load(whole.id)
    case = cases.open_case(study, study.cells[-1])
    assert len({run.id for run in case.runs.values()}) == 3
    assert len(buckets.buckets(case, "seen")) == len(case.items)


def test_a_target_is_scored_whole_and_never_trained_on(tmp_path):
    typed_corpus(tmp_path, "c", 2, size=50, split="test")
    study = run("relations", "a", "b", targets=("c",), pooled=True)
    rows = rows_of(study, "a", "c")
    assert rows.document.nunique() == 50
    expected = metrics.f1_score(rows.gold, rows.predicted, average="macro")
    assert study.matrix("linear").loc["a", "c"] == pytest.approx(expected)
    trained_on = {s.corpus for run in load(study.id).runs.values() for s in run.sources}
    assert bioshift.load_corpus("c").info.id not in trained_on
    assert next(iter(study.findings.values())).startswith("On c, ")
    study.pack(tmp_path / "study.bioshift")
    assert bioshift.open_study(tmp_path / "study.bioshift").figures()
    with pytest.raises(UserError, match="never trained on"):
        run("relations", "a", targets=("a",))


def test_kept_overlap_is_scored_and_counted(tmp_path):
    lines = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    copies = [line | {"id": f"copy{n}", "split": "test"} for n, line in enumerate(lines[:2])]
    (tmp_path / "leaky.jsonl").write_text("\n".join(map(json.dumps, lines + copies)))
    bioshift.add_corpus(tmp_path / "leaky.jsonl", "leaky")
    assert run("relations", "leaky").predictions().document.nunique() == 20
    assert run("relations", "leaky", keep_overlap=True).predictions().document.nunique() == 22
    said = CliRunner().invoke(app, "transfer --corpus leaky --model linear --keep-overlap --json")
    assert json.loads(said.stdout)["cells"][0]["seen_documents"] == 2
    assert "2 of 22 in leaky" in said.stderr


@pytest.mark.parametrize("metric", ["positive_f1", "auc", "precision", "recall"])
def test_the_metric_leads_and_changes_no_run(metric):
    usual, study = run("relations", "a", "b"), run("relations", "a", "b", metric=metric)
    assert load(usual.id).runs == load(study.id).runs
    assert usual.cells.f1.tolist() == study.cells.f1.tolist()
    rows = rows_of(study, "a", "b")
    scorer = {"positive_f1": "f1", "auc": "roc_auc"}.get(metric, metric)
    answers = rows.score if metric == "auc" else rows.predicted
    expected = getattr(metrics, f"{scorer}_score")(rows.gold, answers)
    assert study.matrix("linear").loc["a", "b"] == pytest.approx(expected)
    mean = study.means.query("model == 'linear' and source == 'a' and target == 'b'").iloc[0]
    assert mean.low < expected < mean.high
    assert mean["drop"] == pytest.approx(expected - cell(study, "b")[metric])
    assert study.compare().scores.table.loc["b", "linear"] == cell(study, "b")[metric]


def test_the_interval_of_auc_is_that_of_resampling_documents():
    study = run("relations", "a", score_on="all", metric="auc")
    rows, chance = study.predictions().set_index("document"), np.random.default_rng(0)
    samples = (rows.loc[chance.choice(rows.index.unique(), 60)] for _ in range(400))
    expected = np.quantile(
        [metrics.roc_auc_score(r.gold, r.score) for r in samples], [0.025, 0.975]
    )
    assert study.means[["low", "high"]].iloc[-1].tolist() == pytest.approx(expected, abs=0.015)


def test_the_leading_finding_sets_positive_f1_against_co_occurrence():
    study = run("relations", "a", "b")
    golds = [rows_of(study, name).gold for name in "ab"]
    expected = np.mean([metrics.f1_score(gold, np.ones(len(gold))) for gold in golds])
    finding = next(iter(study.findings.values()))
    assert f"co-occurrence baseline's {100 * expected:.1f}" in finding
    assert "positive-class F1" in finding and "gold entities" in finding


def test_an_unknown_metric_is_refused():
    with pytest.raises(UserError, match="--entities"):
        run("relations", "a", metric="end_to_end_f1")
