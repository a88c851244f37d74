"""Start, stop and delete studies from outside the process that works on them."""

import shutil
import subprocess
import sys
import time
from dataclasses import dataclass

from bioshift.errors import UserError
from bioshift.studies import status, store
from bioshift.studies import study as studies
from bioshift.studies.study import Study

START_SECONDS = 30


@dataclass(frozen=True)
class Machine:
    """Where a study runs. None of this is part of a result's id."""

    device: str = "auto"
    threads: int | None = None
    cluster: str | None = None


def start(study: Study, machine: Machine | None = None) -> None:
    """Start or resume the study in a process that outlives this one, and wait until it shows."""
    study.save()
    if status.is_driven(study):
        return
    options = [f"--{key}={value}" for key, value in vars(machine or Machine()).items() if value]
    log = study.folder / "worker.log"
    with log.open("wb") as output:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "bioshift", "resume", study.id, *options],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    deadline = time.monotonic() + START_SECONDS
    while worker.poll() is None and not status.is_driven(study) and time.monotonic() < deadline:
        time.sleep(0.05)
    if worker.returncode:
        raise UserError(f"The study did not start. {last_error(study)}")


def last_error(study: Study) -> str:
    """Why a detached worker gave up on the whole study, if it did."""
    log = study.folder / "worker.log"
    text = log.read_text(errors="replace") if log.exists() else ""
    return text.rpartition("Error: ")[2].strip() if "Error: " in text else ""


def cancel(study: Study) -> None:
    status.cancel_request(study).touch()


def result_ids(study: Study) -> set[str]:
    return {*study.runs, *(cell.evaluation for cell in study.cells)}


def delete(study: Study) -> None:
    """Remove the study, and those of its results that no other study uses."""
    if status.is_driven(study):
        raise UserError("This study is running. Cancel it first.")
    others = (other for other in studies.stored() if other.id != study.id)
    for result_id in result_ids(study).difference(*map(result_ids, others)):
        shutil.rmtree(store.path(result_id), ignore_errors=True)
        shutil.rmtree(status.scratch(result_id), ignore_errors=True)
    shutil.rmtree(study.folder, ignore_errors=True)
