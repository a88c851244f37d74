"""Processes are killed and stopped, and no finished work is lost."""

import os
import shutil
import signal
import socket
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from faults.processes import (
    ONE_THREAD,
    TINY,
    done,
    ending,
    epochs_done,
    is_gone,
    planned,
    resuming,
    running,
    states,
    stored_bytes,
    trainers,
    until,
)
from typer.testing import CliRunner

from bioshift import workspace
from bioshift.cli import app
from bioshift.errors import UserError
from bioshift.scoring import derived
from bioshift.storage import store
from bioshift.studies import status
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.plan import plan
from bioshift.worker import launch
from bioshift.worker.execute import execute
from bioshift.worker.machine import Machine

pytestmark = pytest.mark.slow

SOAK = Path(__file__).parents[2] / "benchmarks" / "soak.py"


def test_a_short_soak_ends_with_the_undisturbed_results():
    with running("--study", "short", "--kills", 7, "--seed", 0, program=[SOAK]) as soak:
        output, errors = soak.communicate()
    assert soak.returncode == 0, errors
    assert output.startswith("7 kills")


def test_a_killed_study_goes_on_from_its_last_finished_epoch(tmp_path, monkeypatch):
    settings = {"models": ("cnn-a",), "epochs": 40}
    undisturbed = stored_bytes(done(**settings))
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "killed"))
    study = planned(**settings)
    job = study.jobs()[-1]
    with resuming(study) as command:
        until(lambda: epochs_done(job) >= 5)
        assert status.of_study(study).state == "running"
        (worker,) = trainers(command)
        command.kill()
        until(lambda: is_gone(worker))
    assert status.of_study(study).state == "interrupted"
    reached, seen = epochs_done(job), []
    with resuming(study) as command:
        until(lambda: seen.append(epochs_done(job)) or command.poll() is not None)
        _, answer, _ = ending(command)
    assert min(seen) == reached < 40
    assert (answer["trained"], answer["cached"]) == (1, 0)
    assert stored_bytes(study) == undisturbed


def test_a_run_that_was_stored_but_not_scored_is_not_trained_again():
    study = done()
    before, job = stored_bytes(study), study.jobs()[-1]
    written = store.path(job.id).stat().st_mtime_ns
    shutil.rmtree(store.path(*job.targets))
    assert status.of_study(study).state == "interrupted"
    assert states(study) == ["cached", "cached"]
    assert store.path(job.id).stat().st_mtime_ns == written
    assert stored_bytes(study) == before


def test_a_run_counts_as_trained_though_a_second_worker_scored_it():
    job = planned().jobs()[-1]
    assert execute(job, ONE_THREAD, "ours").state == "trained"
    shutil.rmtree(store.path(*job.targets))
    again = [execute(job, ONE_THREAD, command).state for command in ("ours", "another")]
    assert again == ["trained", "cached"]


def test_a_run_whose_process_keeps_being_killed_fails_alone():
    study = planned()
    doomed, other = study.jobs()
    gate = status.job_lock(other.id)
    with status.job_lock(doomed.id), gate, resuming(study) as command:
        for _ in range(3):
            (worker,) = until(lambda: trainers(command))
            worker.kill()
            until(lambda worker=worker: is_gone(worker))
        gate.release()
        code, _, errors = ending(command)
    assert code == 1 and "1 of 2 runs failed" in errors and "memory" in errors
    assert [job.state for job in status.of_study(study).jobs] == ["failed", "finished"]
    assert states(study) == ["trained", "cached"]


@pytest.mark.parametrize("stop", ["Ctrl-C", "SIGTERM", "cancel"])
def test_a_study_that_waits_for_a_lock_can_be_stopped(stop):
    study = planned(models=("types-distance",))
    with status.job_lock(*study.runs), resuming(study, start_new_session=True) as command:
        (worker,) = until(lambda: trainers(command))
        until(lambda: worker.num_threads() > 1)
        if stop == "cancel":
            assert "Stopped" in CliRunner().invoke(app, ["study", "cancel", study.id]).output
        else:
            os.killpg(command.pid, signal.SIGINT if stop == "Ctrl-C" else signal.SIGTERM)
        code, _, errors = ending(command)
    assert code == 130 and f"bioshift resume {study.id}" in errors
    assert is_gone(worker)
    assert status.of_study(study).state == ("cancelled" if stop == "cancel" else "interrupted")


def test_cancel_stops_a_download_that_never_answers(tmp_path):
    design = replace(TINY, models=("lab/model",))
    study = plan(design, lambda name: Checkpoint(name, "a" * 40, 16, 2))
    study.save()
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.settimeout(120)
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_ETAG_TIMEOUT": "1000",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        with resuming(study, environment=environment) as command, hub.accept()[0]:
            (worker,) = trainers(command)
            launch.cancel(study)
            assert ending(command)[0] == 130
    assert is_gone(worker)
    assert status.of_study(study).state == "cancelled"


def test_two_tabs_start_one_process_which_outlives_the_dashboard():
    study = planned()
    dashboard = (
        "import sys, time; from concurrent.futures import ThreadPoolExecutor; "
        "from bioshift.studies import study; from bioshift.worker import launch; "
        "list(ThreadPoolExecutor().map(launch.start, [study.load(sys.argv[1])] * 2)); "
        "print(flush=True); time.sleep(600)"
    )
    with status.job_lock(study.jobs()[0].id), running(study.id, program=["-c", dashboard]) as page:
        page.stdout.readline()
        (command,) = page.children()
        page.kill()
        page.wait()
        assert status.of_study(study).state == "running"
    until(lambda: is_gone(command))
    assert status.of_study(study).state == "finished"
    assert derived.folder(study).exists(), "it is scored before a page asks"


def test_a_detached_study_says_why_it_gave_up():
    study = planned()
    with suppress(UserError):  # if it ends before it is seen to run
        launch.start(study, Machine("tpu"))
    assert "tpu" in until(lambda: launch.last_error(study))
    until(lambda: not status.is_driven(study))
    assert status.of_study(study).state == "interrupted"


def test_two_commands_train_a_shared_run_once():
    first, second = planned(seeds=3, name="first"), planned(seeds=3, name="second")
    gate = status.job_lock(first.jobs()[-1].id)
    with gate, resuming(first) as one, resuming(second) as two:
        until(lambda: status.is_driven(first) and status.is_driven(second))
        gate.release()
        answers = [ending(command)[1] for command in (one, two)]
    assert sum(answer["trained"] for answer in answers) == 3
    assert sum(answer["cached"] for answer in answers) == 3
    assert answers[0]["cells"] == answers[1]["cells"]


def test_drafts_of_killed_writers_are_removed_and_living_ones_are_not(home):
    study = planned()
    job = study.jobs()[-1]
    writer = (
        "import os, sys; from pathlib import Path; from bioshift import workspace\n"
        "held = [workspace.staged(Path(name)) for name in sys.argv[1:]]\n"
        "[each.__enter__().write_text('half') for each in held]; os.kill(os.getpid(), 9)"
    )
    status.write_progress(job.id, status.Progress())
    places = store.path(job.id), status.scratch(job.id) / "epoch", study.folder / "scores"
    with running(*places, program=["-c", writer]) as process:
        process.wait()
    assert len(list(home.rglob(".draft-*"))) == 3
    os.utime(
        next(study.folder.glob(".draft-*")), (0, time.time() - 2 * workspace.ABANDONED_SECONDS)
    )
    with workspace.staged(store.path("another")) as living:
        living.mkdir()
        states(study)
        assert list(home.rglob(".draft-*")) == [living.parent]
