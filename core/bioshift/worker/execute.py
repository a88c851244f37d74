"""Do one job, here or on a cluster's worker. A failure stays within its job."""

import errno
import shutil
import time
import traceback
from contextlib import suppress

from bioshift.errors import UserError
from bioshift.studies import status, store
from bioshift.studies.launch import Machine
from bioshift.studies.status import Outcome
from bioshift.studies.study import Job
from bioshift.worker import trained
from bioshift.worker.evaluate import evaluate

FULL_DISK = "The disk is full. Free some space, or delete old studies, then resume the study."
NO_MEMORY = "Memory ran out. Close other programs and resume, or use a smaller batch size or model."


def execute(job: Job, machine: Machine) -> Outcome:
    """Waits for any other process that has the same run in hand."""
    with status.job_lock(job.id):
        if status.is_finished(job):
            return Outcome("cached")
        reporter = _Reporter(job.id)
        try:
            outcome = _finish(job, machine, reporter)
        except Exception as error:
            failure = explain(error)
            if failure == FULL_DISK:  # make room for the note, and for the other runs
                shutil.rmtree(status.scratch(job.id), ignore_errors=True)
            with suppress(OSError):
                status.write_progress(
                    job.id, status.Progress(seconds=reporter.seconds, failure=failure)
                )
            return Outcome("failed", failure)
        shutil.rmtree(status.scratch(job.id), ignore_errors=True)
        return outcome


class _Reporter:
    def __init__(self, run_id: str) -> None:
        earlier = status.read_progress(run_id) or status.Progress()
        self.run_id, self.started = run_id, time.monotonic() - earlier.seconds

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def __call__(self, stage: str, fraction: float, losses: list[float]) -> None:
        status.write_progress(self.run_id, status.Progress(stage, fraction, self.seconds, losses))


def _finish(job: Job, machine: Machine, report: _Reporter) -> Outcome:
    run = job.run
    report("starting", 0.0, [])
    stored = store.is_finished(job.id) and not run.is_fold
    model = trained.load(run, machine) if stored else trained.train(run, machine, report)
    if not stored:
        with store.writing(job.id) as (folder, record):
            record.update(model.record, seconds=report.seconds)
            if not run.is_fold:
                model.save(folder)
    for done, (evaluation_id, target) in enumerate(job.targets.items()):
        if not store.is_finished(evaluation_id):
            report("scoring", done / len(job.targets), model.record["losses"])
            evaluate(run, model, target, evaluation_id)
    return Outcome("cached" if stored else "trained")


def explain(error: Exception) -> str:
    """The cause and the remedy. Libraries wrap the system's errors, so their words are read too."""
    causes = [error, error.__cause__] if error.__cause__ else [error]
    words = " ".join(map(str, causes)).lower()
    codes = {getattr(cause, "errno", None) for cause in causes}
    if codes & {errno.ENOSPC, errno.EDQUOT} or "no space left" in words or "disk quota" in words:
        return FULL_DISK
    if isinstance(error, MemoryError) or "out of memory" in words or "allocate memory" in words:
        return NO_MEMORY
    if isinstance(error, UserError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__} in {place.name}: {error}. "
        "Resume the study to try again; if it recurs, please report it."
    )
