"""A study that was planned without the Hub is finished by resuming it."""

import shutil
from dataclasses import replace

import mock_hub
import msgspec
import pytest
import tiny_checkpoints
from faults.processes import TINY, done, ending, planned, resuming, scores, states

from bioshift import workspace
from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.models.encoders import ENCODERS
from bioshift.models.specs import EXTERNAL
from bioshift.studies import checkpoints, export, status
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.pinning import pinned
from bioshift.studies.plan import plan
from bioshift.studies.runs import evaluation_id
from bioshift.studies.study import load

BERT, MINILM = ENCODERS["bert"].hub_id, ENCODERS["minilm"].hub_id


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Far narrower than the catalogue says, so its default settings differ too."""
    folder = tmp_path_factory.mktemp("model")
    tiny_checkpoints.build(folder, max_position_embeddings=130)
    return folder


@pytest.fixture
def hub(model, tmp_path, monkeypatch):
    with mock_hub.serving(tmp_path / "hf", monkeypatch) as hub:
        for name in (BERT, MINILM):
            hub.publish(name, model)
        hub.is_down = True
        yield hub


@pytest.mark.slow
def test_resume_finishes_it_once_the_hub_is_back(hub, monkeypatch, tmp_path):
    study = planned(models=("bert", "linear", "cnn-a"), name="mine", epochs=1)
    assert states(study) == ["trained", "failed", "trained", "failed"]
    assert "could not be reached" in status.of_study(study).jobs[1].progress.failure
    before = scores(study)
    hub.is_down = False
    with resuming(study) as command:
        code, answer, errors = ending(command)
    assert code == 0, errors
    assert (answer["study"], answer["trained"], answer["cached"]) == (study.id, 2, 1)
    resumed = load("mine")
    assert (resumed.id, resumed.design, resumed.created) == (study.id, study.design, study.created)
    assert status.of_study(resumed).state == "finished"
    assert (after := scores(resumed))[::2] == before[::2]
    assert not list(workspace.folder("work").iterdir())
    assert states(plan(study.design)) == ["cached"] * 4
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "never-without-the-hub"))
    assert after == scores(done(**vars(study.design)))


@pytest.mark.parametrize(
    "settings",
    [
        {"seeds": 2, "pooled": True},
        {"kind": "crossval", "folds": 2},
        {"kind": "curve", "sizes": (5,)},
        {"task": "entities", "models": ("bert+fast", "dictionary", "minilm")},
    ],
)
def test_its_runs_are_those_of_a_fresh_plan(hub, settings):
    usual = {"models": ("bert", "lstm-ca", "linear"), "corpora": ("sample-notes", "sample-posts")}
    study = planned(**usual | settings)
    hub.is_down = False
    mended, fresh = pinned(study), plan(study.design)
    assert mended.cells == fresh.cells != study.cells
    assert list(mended.runs.items()) == list(fresh.runs.items())


def test_what_was_pinned_stays_though_its_name_now_means_something_else(
    hub, model, tmp_path, monkeypatch
):
    shutil.copytree(model, tmp_path / "local")
    (tmp_path / "own.py").write_text("class Mine: ...")
    monkeypatch.chdir(tmp_path)
    study = planned(models=("./local", "bert", "own.py:Mine"))
    like = study.cells[0]
    run = replace(study.runs[like.run], architecture=f"{EXTERNAL.name}:{'0' * 20}")
    ids = {"run": run.id, "evaluation": evaluation_id(run, like.subset)}
    external = msgspec.structs.replace(like, model="theirs", **ids)
    design = replace(study.design, models=(*study.design.models, "theirs"))
    runs, cells = study.runs | {run.id: run}, [*study.cells, external]
    study = replace(study, design=design, runs=runs, cells=cells)
    monkeypatch.chdir(model)
    monkeypatch.setattr(library, "info", lambda _: pytest.fail("today's corpus was asked for"))
    hub.is_down = False
    mended = pinned(study)
    changed = [new.model for old, new in zip(study.cells, mended.cells, strict=True) if old != new]
    assert changed == ["bert"] and mended.corpora == study.corpora


def revisions(study):
    return [run.checkpoint.revision for run in study.runs.values() if run.checkpoint]


def test_a_revision_that_was_asked_for_is_kept(hub, model, tmp_path):
    shutil.copytree(model, tmp_path / "old")
    (tmp_path / "old" / "README.md").write_text("An older commit.")
    old = hub.publish(BERT, tmp_path / "old", ref="v1")
    design = replace(TINY, models=(f"bert@{old}", "cnn-a"), vectors="bert@v1")
    (tmp_path / "study.toml").write_text(design.to_toml())
    studies = [
        plan(design),
        export.plan_file(tmp_path / "study.toml"),  # which drops a commit from the name
        plan(design, lambda _: Checkpoint(BERT, "", 768, 12)),  # as an older release stored it
    ]
    hub.is_down = False
    assert [revisions(pinned(study)) for study in studies] == [[old, old]] * 3


def test_a_model_that_is_still_not_to_be_had_holds_up_no_other(hub):
    study = planned(models=("bert", "minilm"))
    assert pinned(study) == study
    hub.is_down, hub.repositories[BERT].access = False, "gated"
    mended = pinned(study)
    assert list(map(bool, revisions(mended))) == [False, True]
    with pytest.raises(UserError, match="is gated"):
        checkpoints.fetch(mended.jobs()[1].run.checkpoint)
    hub.repositories[BERT].access = "public"
    assert all(revisions(pinned(load(study.id))))


def test_the_plan_of_a_running_study_is_left_alone(hub):
    study = planned(models=("bert",))
    hub.is_down = False
    with status.driving(study):
        assert pinned(study) == load(study.id) == study
    with pytest.raises(UserError, match="Resume the study"):
        checkpoints.fetch(study.jobs()[1].run.checkpoint)
