"""Cell scores from stored predictions: what is scored, what is dropped, and what is kept."""

import pandas as pd
import pytest
from sklearn.metrics import f1_score
from stored_studies import add_corpus, document, documents, finish, planned
from typer.testing import CliRunner

from bioshift.cli import app
from bioshift.cli.predictions import predictions
from bioshift.errors import UserError
from bioshift.scoring import columns, live
from bioshift.scoring.live import cell_scores
from bioshift.storage import store
from bioshift.studies import type_mapping


def exported(study, folder):
    predictions(study.id, folder / "rows.csv")
    return pd.read_csv(folder / "rows.csv", dtype={"document": str})


def scores(study):
    cells = cell_scores(study)
    return cells[~cells.baseline].set_index(["source", "target"]).sort_index()


@pytest.fixture
def leaky():
    """Two of b's test documents are training documents of a; one of them in capitals."""
    add_corpus("a")
    copies = [document("a0"), document("a2")]
    copies[1].text = copies[1].text.upper()
    add_corpus("b", documents("b") + copies)
    add_corpus("c")


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"pooled": True, "seeds": 2}, {"kind": "crossval"}])
def test_scikit_learn_reproduces_every_cell_from_the_predictions_file(leaky, tmp_path, settings):
    study = finish(planned("a", "b", "c", **settings))
    rows = exported(study, tmp_path)
    keys = ["model", "source", "target", "seed", *(["fold"] if "kind" in settings else [])]
    fields = ["head_start", "head_end", "tail_start", "tail_end", "gold", "predicted", "score"]
    assert list(rows) == [*keys, "document", *fields]
    expected = {
        key: f1_score(cell.gold, cell.predicted, average="macro")
        for key, cell in rows.groupby(keys)
    }
    cells = cell_scores(study)
    assert cells[~cells.baseline].set_index(keys).f1.to_dict() == pytest.approx(expected)


@pytest.mark.slow
def test_a_trained_on_document_leaves_the_targets_whole_column(leaky, tmp_path):
    study = finish(planned("a", "b", "c", pooled=True))
    rows = exported(study, tmp_path)
    for _, cell in rows[rows.target == "b"].groupby("source"):
        assert set(cell.document) == {d.id for d in documents("b") if d.split == "test"}
    dropped = cell_scores(study).groupby("target").dropped.unique().map(list)
    assert dropped.to_dict() == {"a": [0], "b": [2], "c": [0]}


def test_a_score_does_not_change_when_the_run_that_leaks_finishes(leaky):
    study = planned("a", "b")
    finish(study, [cell for cell in study.cells if cell.source == "b"])
    early = scores(study)
    assert early.reason["a", "b"] == columns.UNFINISHED
    assert scores(finish(study)).f1["b", "b"] == early.f1["b", "b"]
    assert scores(study).f1.notna().all()


def test_a_column_with_no_document_left_is_empty():
    add_corpus("a")
    add_corpus("b", [document("b0", split="train"), document("a0")])
    cells = scores(finish(planned("a", "b"))).xs("b", level="target")
    assert cells.f1.isna().all()
    assert set(cells.reason) == {columns.NO_DOCUMENTS}


def test_a_copy_within_one_corpus_is_dropped_on_the_diagonal():
    add_corpus("a", [*documents("a"), document("a0")])
    assert scores(finish(planned("a"))).dropped.tolist() == [1]


def test_folds_that_shuffle_sentences_keep_their_documents():
    add_corpus("a")
    cells = scores(finish(planned("a", task="entities", kind="crossval", protocol="paper")))
    assert cells.f1.notna().all()
    assert not cells.dropped.any()


def test_entity_cells_follow_the_type_mapping(tmp_path):
    add_corpus("a")
    add_corpus("b", types=("Drug", "Organ"))
    add_corpus("c", types=("Gene",))
    study = finish(planned("a", "b", "c", task="entities", pooled=True), error=lambda cell: 0)
    cells = scores(study)
    assert cells.f1["a", "b"] == cells.f1["c", "c"] == 1
    assert cells.reason["a", "c"] == cells.reason["others", "c"] == "no shared entity type"
    assert pd.isna(cells.f1["a", "c"])
    types = exported(study, tmp_path).groupby(["source", "target"])["type"].agg(set)
    assert types["a", "a"] == {"Chemical", "Disease"}
    assert types["a", "b"] == {"Chemical"}
    assert types["others", "b"] == {"chemical"}

    type_mapping.ENTITY_TYPES.edit("c", {"Gene": "Chemical"})
    assert scores(study).f1["a", "c"] == 1


def test_scores_are_kept_and_a_damaged_result_is_unfinished(monkeypatch):
    add_corpus("a")
    study = finish(planned("a"))
    (store.path(study.cells[0].evaluation) / "predictions.parquet").write_bytes(b"")
    first = cell_scores(study)
    assert first.reason.tolist() == [columns.UNFINISHED, ""]
    monkeypatch.delattr(live, "score")
    live._remembered.cache_clear()
    pd.testing.assert_frame_equal(cell_scores(study), first)


def test_names_stay_text_in_the_predictions_file(tmp_path):
    add_corpus("=a", documents("@"))
    rows = exported(finish(planned("=a")), tmp_path)
    assert set(rows.source) == {"'=a"}
    assert rows.document.str.startswith("'@").all()


def test_a_file_that_cannot_be_written_and_an_empty_study_get_a_message(tmp_path):
    add_corpus("a")
    study = planned("a")
    with pytest.raises(UserError, match="no predictions yet"):
        exported(study, tmp_path)
    with pytest.raises(UserError, match="Cannot write"):
        exported(finish(study), tmp_path / "absent")


def test_only_cells_that_were_asked_for_are_said_to_be_left_out(tmp_path):
    add_corpus("a")
    study = planned("a")
    finish(study, [cell for cell in study.cells if not cell.baseline])
    command = ["predictions", study.id, "-o", str(tmp_path / "rows.csv")]
    assert "left out" not in CliRunner().invoke(app, command).output
    assert "1 of 2 cells" in CliRunner().invoke(app, [*command, "--baselines"]).output
