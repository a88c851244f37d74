"""A third task and two models, added with no edit to the package. Begin your own from this.

The task: does a sentence hold a mention? The first half of the file is all that it takes.
"""

from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score, recall_score

import bioshift
from bioshift import workspace
from bioshift.inspection.cases import open_case
from bioshift.models.base import Model, Prediction
from bioshift.models.specs import SPECS, ModelSpec
from bioshift.studies import study as studies
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.tasks import TASKS
from bioshift.tasks.base import Task
from bioshift.tasks.count_scores import confusion, f1, recall
from bioshift.tasks.entities.tagging import sentences
from bioshift.tasks.examples import Examples
from bioshift.tasks.scorer import Measured, Metric, Scorer, Tally, class_row
from bioshift.worker.execute import execute
from bioshift.worker.machine import Machine


class SentenceScorer(Scorer):
    method = "F1 on the sentences that hold a mention"
    metrics = MappingProxyType({"f1": Metric("sentence F1"), "recall": Metric("sentence recall")})
    prediction_columns = ("start", "end", "gold", "predicted")

    def measured(self, evaluation):
        counts = confusion(evaluation.read("predictions"), evaluation.documents)
        tallies = {"f1": Tally(f1, counts), "recall": Tally(recall, counts)}
        return Measured(tallies, {}, [class_row("holds a mention", counts.sum(axis=0))])


class Screening(Task):
    name, title, short_title = "screening", "Sentence screening", "Screening"
    description = "whether a sentence holds a mention"
    example, positive = "sentence", "sentence with a mention"
    baseline, scorer = "keep-all", SentenceScorer()

    def examples(self, corpus, words, subset):
        table = sentences(corpus, words)
        gold = [
            any(row.start <= m.start < row.end for m in corpus.documents[row.document].mentions)
            for row in table.itertuples()
        ]
        return Examples(table.assign(gold=np.array(gold, int)), words)

    def decode(self, examples, values, types):
        return examples.table.assign(predicted=(values > 0.5).astype(int))

    def dev_score(self, examples, predictions):
        return f1_score(predictions.gold, predictions.predicted)


class KeepAll(Model):
    def predict(self, examples, with_vectors=False):
        return Prediction(np.ones(len(examples)))


class CueWords(Model):
    """Keeps a sentence if most of its words were only ever seen in sentences with a mention."""

    def fit(self, examples):
        seen = {0: set(), 1: set()}
        for words, gold in zip(words_of(examples), examples.table.gold, strict=True):
            seen[gold].update(words)
        self.cues = sorted(seen[1] - seen[0])

    def predict(self, examples, with_vectors=False):
        return Prediction(np.array([np.isin(w, self.cues).mean() for w in words_of(examples)]))

    def save(self, folder):
        workspace.write_json(folder / "cues.json", self.cues)

    def load(self, folder):
        self.cues = workspace.read_json(folder / "cues.json")


def words_of(examples):
    words = np.array(examples.words.lowered())[examples.words.codes]
    return [words[first:stop].tolist() for first, stop in examples.table[["first", "stop"]].values]


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    """In the package, this is a line in `TASKS` and two in `SPECS`."""
    monkeypatch.setitem(TASKS, "screening", Screening())
    for spec in (
        ModelSpec("keep-all", "a rule that keeps all", {"screening": f"{__name__}:KeepAll"}),
        ModelSpec("cue-words", "a list of cue words", {"screening": f"{__name__}:CueWords"}),
    ):
        monkeypatch.setitem(SPECS, spec.name, spec)


# What they then get from the rest of bioshift.

CORPORA = ("sample-abstracts", "sample-notes")


def run(kind="transfer", corpora=CORPORA, **settings):
    """In this process, since a child would not see the registrations."""
    study = plan(Design(kind, "screening", corpora, ("cue-words",), **settings))
    study.save()
    assert [execute(job, Machine()).failure for job in study.jobs()] == [""] * len(study.runs)
    return bioshift.open_study(study.id)


def by_sklearn(study, keys, score=f1_score):
    """With gold labels that are taken afresh from the corpora."""
    rows = study.predictions(baselines=True)
    documents = {(c, d.id): d for c in CORPORA for d in bioshift.load_corpus(c).documents}
    rows["gold"] = [
        int(any(r.start <= m.start < r.end for m in documents[r.target, r.document].mentions))
        for r in rows.itertuples()
    ]
    return rows.groupby(keys).apply(lambda cell: score(cell.gold, cell.predicted))


def test_the_transfer_matrix_has_its_scores_with_intervals_and_drops():
    study, keys = run(), ["model", "source", "target"]
    expected, means = by_sklearn(study, keys), study.means.set_index(keys).sort_index()
    assert len(expected) == 8 and expected["cue-words"].nunique() > 2
    assert means.f1.to_dict() == pytest.approx(expected.to_dict())
    assert means.recall.to_dict() == pytest.approx(by_sklearn(study, keys, recall_score).to_dict())

    source, target = CORPORA
    across, own = (expected["cue-words", trained_on, target] for trained_on in CORPORA)
    cell = means.loc["cue-words", source, target]
    assert study.matrix("cue-words").loc[source, target] == pytest.approx(across)
    assert cell["drop"] == pytest.approx(across - own)
    assert cell.low < across < cell.high and cell.drop_high < 0


def test_a_cross_validation_tests_it_against_its_baseline():
    study = run("crossval", CORPORA[:1], folds=4)
    expected = by_sklearn(study, ["model", "fold"])
    assert study.cells.set_index(["model", "fold"]).f1.to_dict() == pytest.approx(
        expected.to_dict()
    )
    gains = expected["cue-words"] - expected["keep-all"]
    corrected_t = gains.mean() / np.sqrt((1 / 4 + 1 / 3) * gains.var())  # Nadeau and Bengio's
    (pair,) = study.compare("keep-all").fold_pairs.itertuples()
    assert pair.difference == pytest.approx(gains.mean())
    assert pair.p == pytest.approx(2 * stats.t.sf(abs(corrected_t), 3))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["transfer", "crossval", "curve"])
def test_a_pack_reads_back_elsewhere_and_makes_a_report(kind, tmp_path, monkeypatch):
    study = run(kind, **{"folds": 2} if kind == "crossval" else {})
    cells, findings = study.cells, study.findings
    study.pack(tmp_path / "study.bioshift")
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "elsewhere"))
    packed = bioshift.open_study(tmp_path / "study.bioshift")
    pd.testing.assert_frame_equal(packed.cells, cells, check_like=True, check_dtype=False)
    assert findings and packed.findings == findings

    packed.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    for words in (Screening.title, Screening.description, "sentence F1", "a list of cue words"):
        assert words in page
    assert f"{100 * packed.means.f1.iloc[-1]:.1f}" in page
    assert "macro-F1" not in page and "span F1" not in page


@pytest.mark.parametrize(
    ("task", "model", "message"),
    [
        ("screening", "linear", "for relations.*, not screening. Choose from keep-all, cue-words"),
        ("screening", "bert-tiny", "for relations.* and entities, not screening"),
        ("entities", "cue-words", "for screening, not entities"),
    ],
)
def test_the_planner_refuses_a_model_that_cannot_do_the_task(task, model, message):
    with pytest.raises(bioshift.UserError, match=message):
        plan(Design(task=task, corpora=CORPORA, models=(model,)))


def test_what_the_task_does_not_provide_is_refused():
    study = run(corpora=CORPORA[:1])
    with pytest.raises(bioshift.UserError, match="screening cannot be applied to new text"):
        study.predict("Aspirin caused ulcers.")
    with pytest.raises(bioshift.UserError, match="screening takes no external predictions"):
        study.score(study.predictions())
    stored = studies.load(study.id)
    with pytest.raises(bioshift.UserError, match="screening does not list its examples"):
        open_case(stored, stored.cells[-1]).counts()
