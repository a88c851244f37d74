"""A workspace and a pack of format 1 open whole, and give what that release gave."""

import json
import shutil
import tarfile

import pandas as pd
import pytest
from typer.testing import CliRunner
from using.commands import bioshift as command

import bioshift
from bioshift.cli import app
from bioshift.studies import study as studies

pytestmark = pytest.mark.slow

STUDIES = ("pairs", "tagger", "folds", "curve")


@pytest.fixture
def release(shared, tmp_path, monkeypatch):
    with tarfile.open(shared / "releases/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def stored_files(home):
    folders = (home / "results", home / "corpora/documents")
    return {f: f.read_bytes() for folder in folders for f in folder.rglob("*") if f.is_file()}


def test_every_study_keeps_its_scores_predictions_and_files(release, home):
    before = stored_files(home)
    for name in STUDIES:
        expected = json.loads((release / f"expected/{name}.json").read_text())
        found = command(f"resume {name}")
        assert (found["study"], found["trained"]) == (expected["study"], 0)
        for cell, wanted in zip(found["cells"], expected["cells"], strict=True):
            assert {key: cell[key] for key in wanted} == pytest.approx(wanted)
        assert CliRunner().invoke(app, ["predictions", name, "-o", "rows.csv"]).exit_code == 0
        assert (release / "rows.csv").read_text() == (release / f"expected/{name}.csv").read_text()
        bioshift.open_study(name).report(f"{name}.html", maps="none")
    assert len(bioshift.load_corpus("notes").documents) == 120
    assert stored_files(home) == before


def test_scores_are_derived_again_to_the_same_values(release, home):
    for derived in home.glob("studies/*/results-*"):
        shutil.rmtree(derived)
    for name in STUDIES:
        expected = json.loads((release / f"expected/{name}.json").read_text())["cells"]
        cells = bioshift.open_study(name).cells
        assert list(cells.f1[~cells.baseline]) == pytest.approx([cell["f1"] for cell in expected])


@pytest.mark.parametrize(
    ("name", "choice"),
    [
        ("tagger", "tagger"),
        ("dictionary", "tagger --model dictionary"),
        ("pairs", "pairs --model bert-tiny"),
    ],
)
def test_stored_models_predict_as_they_did(release, name, choice):
    command(f"predict {choice} notes.jsonl --source notes -o found.csv")
    found, expected = map(pd.read_csv, ("found.csv", f"expected/predict-{name}.csv"))
    # Another processor rounds differently, which can turn a score of about a half.
    sure = ~((expected.score - 0.5).abs() < 0.02)
    pd.testing.assert_frame_equal(found[sure], expected[sure], atol=0.02)


def test_the_pack_opens_with_its_studys_scores(release):
    packed, live = bioshift.open_study(release / "pairs.bioshift"), bioshift.open_study("pairs")
    assert list(packed.cells.f1) == pytest.approx(list(live.cells.f1))
    assert packed.findings.keys() == live.findings.keys()


def test_stored_runs_still_have_their_ids(release):
    for study in studies.stored():
        assert [run.id for run in study.runs.values()] == list(study.runs)


def test_the_same_commands_find_their_runs(release):
    models = "--model linear --model bert-tiny --model bert-tiny+transfer"
    pairs = command(
        f"transfer --corpus notes --corpus sample-abstracts {models} --epochs 3 --name pairs"
    )
    assert (pairs["study"], pairs["trained"]) == ("relations-transfer-1d8da82a", 0)
    tagger = command(
        "transfer --task entities --corpus notes --corpus sample-posts --model bert-tiny --epochs 8"
    )
    assert (tagger["trained"], tagger["cached"]) == (0, 2)
