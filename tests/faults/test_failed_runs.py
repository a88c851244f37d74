"""A failure stays within its run, and is given with its cause and remedy."""

import errno
import resource
import sys
from dataclasses import replace

import pytest
from faults.processes import (
    ONE_THREAD,
    TINY,
    ending,
    planned,
    resuming,
    states,
    trainers,
    until,
)

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.scoring.live import cell_scores
from bioshift.studies import checkpoints, status
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.plan import plan
from bioshift.worker.drain import drain
from bioshift.worker.failures import NO_MEMORY, explain
from bioshift.worker.machine import Machine


def job_states(study):
    return [job.state for job in status.of_study(study).jobs]


@pytest.mark.slow
def test_a_full_disk_fails_the_run_that_does_not_fit():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    study = planned(models=("bert-tiny", "linear"))
    with resuming(study, preexec_fn=limit) as command:
        code, answer, errors = ending(command)
    assert code == 1 and status.FULL_DISK in errors
    assert (answer["trained"], answer["failed"]) == (1, 1)
    assert [cell["f1"] is None for cell in answer["cells"]] == [True, False]
    assert status.of_study(study).state == "failed"
    assert job_states(study) == ["finished", "failed", "finished"]
    assert states(study) == ["cached", "trained", "cached"]


@pytest.mark.slow
def test_a_disk_too_full_for_a_note_still_shows_the_cause(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    study = planned()
    job = study.jobs()[-1]
    with monkeypatch.context() as patch:
        patch.setattr(workspace, "write_json", full)
        status.note_failure(job.id, status.FULL_DISK)
    assert status.of_job(job).progress.failure == status.FULL_DISK
    assert states(study) == ["trained", "trained"]
    assert list(workspace.folder("work").iterdir()) == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's memory")
def test_lack_of_memory_fails_one_run():
    study = planned(models=("cnn-a", "bert-tiny", "linear"), max_train=400, batch_size=400)
    _, first, greedy, last = study.jobs()
    gates = [status.job_lock(job.id) for job in (greedy, last)]
    with gates[0], gates[1], resuming(study) as command:
        until(lambda: status.is_finished(first))
        (worker,) = trainers(command)
        worker.rlimit(resource.RLIMIT_AS, (worker.memory_info().vms + 2**25,) * 2)
        gates[0].release()
        until(lambda: status.of_job(greedy).state in ("failed", "finished"))
        gates[1].release()
        assert NO_MEMORY in ending(command)[2]
    assert job_states(study) == ["finished", "finished", "failed", "finished"]


@pytest.mark.slow
def test_a_nan_loss_and_a_failed_download_fail_their_own_runs(tmp_path, monkeypatch):
    def resolve(name):
        lacking = Checkpoint(name, "a" * 40, 16, 2)
        return lacking if name == "lab/model" else checkpoints.resolve(name)

    study = plan(replace(TINY, models=("bert-tiny", "lab/model", "linear"), lr=1e30), resolve)
    checkpoints.fetch(study.jobs()[1].run.checkpoint)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    _, diverged, missing, fine = drain(study, ONE_THREAD).values()
    assert "The loss became nan" in diverged.failure and "learning rate" in diverged.failure
    assert "could not be downloaded" in missing.failure and "HF_HUB_OFFLINE" in missing.failure
    assert fine.state == "trained"
    assert cell_scores(study).reason.tolist() == ["", "not finished", "not finished", ""]


@pytest.mark.slow
def test_a_wrong_device_is_one_mistake_and_fails_no_run():
    study = planned()
    with pytest.raises(UserError, match="no device 'tpu'"):
        drain(study, Machine("tpu", 1))
    assert job_states(study) == ["waiting", "waiting"]


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (OSError(errno.EDQUOT, "over"), status.FULL_DISK),
        (Exception("I/O error: No space left on device (os error 28)"), status.FULL_DISK),
        (RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), NO_MEMORY),
        (MemoryError(), NO_MEMORY),
    ],
)
def test_the_systems_cause_is_found_beneath_a_librarys(cause, words):
    outer, middle = UserError("It could not be downloaded."), ValueError("wrapped")
    outer.__cause__, middle.__cause__ = middle, cause
    assert explain(outer) == words
