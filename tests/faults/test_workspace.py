"""Workspaces are damaged, moved, shared and tidied."""

import random
import shutil
import stat
import threading

import pandas as pd
import pytest
from faults.processes import ONE_THREAD, done, planned, scores, states, stored_bytes, until
from typer.testing import CliRunner

from bioshift import workspace
from bioshift.cli import app
from bioshift.errors import UserError
from bioshift.scoring import live
from bioshift.storage import manifest, store
from bioshift.studies import status
from bioshift.studies import study as studies
from bioshift.worker import launch, process, trained
from bioshift.worker.drain import drain


def flip(file, place=None):
    content = bytearray(file.read_bytes())
    content[len(content) // 2 if place is None else place] ^= 1
    file.write_bytes(content)


DAMAGE = {
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:-7]),
    "a bit flipped": flip,
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "replaced": lambda file: file.write_text("null"),
    "removed": lambda file: file.unlink(),
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_any_damaged_file_of_a_result_is_computed_again(damage):
    study = done()
    before, job = stored_bytes(study), study.jobs()[-1]
    for result, state in ((job.id, "trained"), (*job.targets, "remade")):
        for file in sorted(store.path(result).iterdir()):
            DAMAGE[damage](file)
            assert status.of_study(study).state == "interrupted", file.name
            assert states(study) == ["cached", state]
            assert stored_bytes(study) == before


def test_no_flipped_bit_of_a_record_changes_what_it_says():
    with store.writing("result") as (folder, record):
        (folder / "table").write_text("rows")
        record.update(documents=[3, 14, 15], seconds=9.26)
    file, chance = store.path("result") / manifest.RECORD, random.Random(0)
    whole = file.read_bytes()
    for place in chance.sample(range(len(whole)), 60):
        flip(file, place)
        found = store.record("result")
        assert not found or (found["documents"], found["seconds"]) == ([3, 14, 15], 9.26)
        file.write_bytes(whole)


@pytest.mark.slow
def test_a_file_that_decays_untouched_is_noticed_before_it_is_scored(monkeypatch):
    study = done()
    folder = store.path(study.cells[-1].evaluation)
    stamps, plain = manifest._stamps(str(folder)), manifest._stamps
    flip(folder / "predictions.parquet")
    monkeypatch.setattr(
        manifest,
        "_stamps",
        lambda f: (
            plain(f) if f != str(folder) or not (folder / manifest.RECORD).exists() else stamps
        ),
    )
    manifest._checked.cache_clear()
    assert status.of_study(study).state == "finished"
    assert live.of_study(study).unfinished == 1
    assert status.of_study(study).state == "interrupted"


@pytest.mark.slow
def test_large_weights_are_checked_when_they_are_used(monkeypatch):
    study = done()
    job = study.jobs()[-1]
    monkeypatch.setattr(manifest, "LARGE_BYTES", 100)
    flip(store.path(job.id) / "weights.safetensors")
    assert status.is_finished(job)
    with pytest.raises(UserError, match="damaged"):
        trained.load(job.run)
    assert states(study) == ["cached", "trained"]


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_derived_scores_are_derived_again(damage):
    study = done()
    before = scores(study)
    (file,) = study.folder.glob("results-*/cells.parquet")
    for spoil in (lambda file: pd.read_parquet(file).assign(f1=9).to_parquet(file), DAMAGE[damage]):
        spoil(file)
        live._remembered.cache_clear()
        assert scores(study) == before


@pytest.mark.slow
def test_a_damaged_study_file_loses_no_run():
    study, other = done(), done(name="other")
    DAMAGE["truncated"](study.folder / "study.json")
    assert studies.stored() == [other]
    assert f"{study.id}  damaged" in CliRunner().invoke(app, ["study", "list"]).output
    with pytest.raises(UserError, match="damaged"):
        studies.load(study.id)
    with pytest.raises(UserError, match=study.id):
        launch.delete(other)
    assert CliRunner().invoke(app, ["study", "delete", study.id, "--yes"]).exit_code == 0
    assert studies.damaged() == []
    assert states(planned()) == ["cached", "cached"]


@pytest.mark.slow
def test_a_study_whose_settings_do_not_match_its_ids_is_refused():
    study = planned()
    file = study.folder / "study.json"
    file.write_text(file.read_text().replace('"max_examples":48', '"max_examples":49'))
    with pytest.raises(UserError, match="make the study again"):
        drain(studies.load(study.id), ONE_THREAD)
    assert store.records(study.runs) == {}


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["truncated", "a bit flipped", "removed"])
def test_a_damaged_corpus_is_never_trained_on(damage, home):
    process.end_idle()  # one from an earlier test may hold the intact corpus in memory
    study = planned(corpora=("sample-abstracts",), seeds=1)
    (file,) = home.glob("corpora/documents/*")
    DAMAGE[damage](file)
    failures = {outcome.failure for outcome in drain(study, ONE_THREAD).values()}
    assert all("damaged" in failure for failure in failures), failures


def test_a_newer_workspace_is_refused_untouched(home):
    home.mkdir(mode=0o755)
    (home / "workspace.json").write_text('{"format": 99, "ours_alone": true}')
    before = home.stat()
    for command in ("study list", "transfer --corpus sample-notes --model linear"):
        assert "newer bioshift" in str(CliRunner().invoke(app, command).exception)
    assert (home.stat().st_mode, home.stat().st_mtime_ns) == (before.st_mode, before.st_mtime_ns)
    assert [file.name for file in home.iterdir()] == ["workspace.json"]


@pytest.mark.slow
def test_a_moved_workspace_resumes_and_is_private_again(home, tmp_path, monkeypatch):
    study = done(seeds=2)
    before = scores(study)
    shutil.rmtree(store.path(study.jobs()[-1].id))
    moved = shutil.copytree(home, tmp_path / "moved", copy_function=shutil.copyfile)
    shutil.rmtree(home)
    for folder in (moved, *moved.glob("*/")):
        folder.chmod(0o755)
    monkeypatch.setenv("BIOSHIFT_HOME", str(moved))
    study = studies.load(study.id)
    assert stat.S_IMODE(moved.stat().st_mode) == 0o700
    assert states(study) == ["cached", "cached", "cached", "trained"]
    assert scores(study) == before
    assert not home.exists()


@pytest.mark.slow
def test_in_a_folder_with_other_files_only_the_workspaces_own_are_made_private(home):
    (home / "thesis").mkdir(parents=True)
    for folder in (home, home / "thesis"):
        folder.chmod(0o755)
    scores(done())
    modes = {each.name: stat.S_IMODE(each.stat().st_mode) for each in (home, *home.glob("*/"))}
    assert (modes.pop(home.name), modes.pop("thesis")) == (0o755, 0o755)
    assert set(modes.values()) == {0o700}


def test_a_workspace_that_is_emptied_under_a_process_is_made_again(home):
    assert studies.stored() == []
    shutil.rmtree(home)
    assert workspace.folder("studies").is_dir() and (home / "workspace.json").exists()


@pytest.mark.slow
def test_deleting_spares_the_runs_that_another_study_uses(home):
    small, large = done(), done(seeds=2)
    launch.delete(large)
    assert {folder.name for folder in home.glob("results/*")} == small.result_ids
    assert status.of_study(small).state == "finished"
    launch.delete(small)
    assert [*home.glob("results/*"), *home.glob("studies/*"), *home.glob("work/*")] == []


@pytest.mark.slow
def test_deleting_while_another_study_runs():
    old, new = done(), planned(seeds=2)

    def meanwhile(*_):
        with pytest.raises(UserError, match="running"):
            launch.delete(new)
        launch.delete(old)

    outcomes = drain(new, ONE_THREAD, meanwhile)
    assert [outcome.state for outcome in outcomes.values()] == 2 * ["cached"] + 2 * ["trained"]
    assert studies.stored() == [new] and status.of_study(new).state == "finished"


@pytest.mark.slow
def test_a_study_that_starts_during_a_deletion_counts_on_nothing_that_is_going(monkeypatch):
    old, new = done(), planned(name="new")
    shutil.rmtree(new.folder)
    starting, listed = threading.Thread(target=states, args=[new]), studies.stored

    def list_then_start():
        found = listed()
        starting.start()
        starting.join(0.3)
        return found

    monkeypatch.setattr(studies, "stored", list_then_start)
    launch.delete(old)
    starting.join()
    assert status.of_study(new).state == "finished"


@pytest.mark.slow
def test_a_result_that_is_made_again_is_scored_again():
    study = done()
    cell = study.cells[-1]
    assert live.cell_scores(study).f1.iloc[-1] < 1
    pairs = pd.read_parquet(store.path(cell.evaluation) / "predictions.parquet")
    earlier = store.record(cell.evaluation)
    with store.writing(cell.evaluation) as (folder, record):  # as another device would round
        record.update({key: earlier[key] for key in ("seconds", "examples", "documents")})
        pairs.assign(predicted=pairs.gold).to_parquet(folder / "predictions.parquet")
    assert live.cell_scores(study).f1.iloc[-1] == 1


@pytest.mark.slow
def test_asking_for_a_study_again_keeps_its_date_and_gives_it_its_name_back():
    first, second = done(name="mine"), done(name="mine", max_train=40)
    assert studies.load("mine").id == second.id
    launch.start(planned(name="mine"))
    until(lambda: not status.is_driven(first))
    assert (studies.load("mine").id, studies.load(first.id).created) == (first.id, first.created)
