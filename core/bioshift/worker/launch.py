"""Start, stop and delete studies from outside the process that works on them."""

import signal
import time
from contextlib import suppress
from typing import Any

from filelock import FileLock

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.storage import store
from bioshift.studies import retention, status
from bioshift.studies import study as studies
from bioshift.studies.pinning import pinned
from bioshift.studies.study import StudyPlan
from bioshift.worker import process
from bioshift.worker.drain import drain
from bioshift.worker.machine import Machine

START_SECONDS = 30
LOG = "worker.log"


def start(study: StudyPlan, machine: Machine | None = None) -> None:
    """Start or resume the study in a process that outlives this one, and wait until it shows."""
    machine = machine or Machine()
    machine.check()
    with FileLock(workspace.folder("locks") / study.id):  # two tabs start one process
        if not status.is_driven(study):
            study.save()
            _detach(study, machine)


def _detach(study: StudyPlan, machine: Machine) -> None:
    worker = process.detach(f"{__name__}:_finish", study.id, vars(machine), log=study.folder / LOG)
    deadline = time.monotonic() + START_SECONDS
    while worker.poll() is None and not status.is_driven(study) and time.monotonic() < deadline:
        time.sleep(0.05)
    if worker.returncode:
        raise UserError(f"The study did not start. {last_error(study)}")


def _finish(study_id: str, machine: dict[str, Any]) -> None:
    """In the detached process: do what is left of the study, and score it for the pages."""
    from bioshift.scoring import live  # too slow an import for a command that only cancels

    for stop in (signal.SIGINT, signal.SIGTERM):  # either then closes a cluster, as Cancel does
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        study = pinned(studies.load(study_id))
        outcomes = drain(study, Machine(**machine))
        live.of_study(study)
        for outcome in outcomes.values():
            if outcome.failure:  # the disk may not have taken the run's own note of it
                raise UserError(outcome.failure)


def last_error(study: StudyPlan) -> str:
    """Why the study's detached process failed. Empty unless it did."""
    return process.detached_error(study.folder / LOG)


def cancel(study: StudyPlan) -> None:
    status.cancel_request(study).touch()


def delete(study: StudyPlan) -> None:
    """Remove the study, and the results and unnamed corpora that no other study uses."""
    with status.studies_lock():
        if status.is_driven(study):
            raise UserError("This study is running. Cancel it first.")
        if unreadable := studies.damaged():
            raise UserError(
                f"The file of the study {unreadable[0]} is damaged, so the runs that it uses are "
                f"not known. Make it again, or first run `bioshift study delete {unreadable[0]}`."
            )
        others = (other for other in studies.stored() if other.id != study.id)
        unshared = study.result_ids.difference(*(other.result_ids for other in others))
        for job in study.jobs():
            if job.id in unshared:
                with status.job_lock(job.id):  # a cancelled worker may take a moment to stop
                    status.discard_drafts(job)
                    status.clear_scratch(job.id)
        for result_id in unshared:
            workspace.remove_folder(store.path(result_id))
        workspace.remove_folder(study.folder)
    retention.sweep()


def delete_damaged(study_id: str) -> None:
    """Remove a study whose file is unreadable. Its results stay, and making it again finds them."""
    if study_id in studies.damaged():
        workspace.remove_folder(workspace.folder("studies") / study_id)
        retention.sweep()
