"""Do one job, here or on a cluster's worker. A failure stays within its job."""

import os
import time
import uuid
from dataclasses import replace
from typing import Any

from bioshift.errors import UserError
from bioshift.storage import manifest, store
from bioshift.studies import status
from bioshift.studies.runs import Job, evaluation_id
from bioshift.studies.status import Outcome
from bioshift.studies.study import load
from bioshift.tasks import TASKS, examples
from bioshift.worker import trained
from bioshift.worker.evaluate import evaluate
from bioshift.worker.failures import explain
from bioshift.worker.isolation import Request
from bioshift.worker.machine import Machine


def answer(*fields: Any) -> Outcome:
    """Do the job of a `Request`. What would fail every job is "refused", and so reported once."""
    request = Request(*fields)
    os.environ["BIOSHIFT_HOME"] = request.home
    try:
        jobs = {job.id: job for job in load(request.study).jobs()}
        job, machine = jobs[request.job], Machine(request.device, request.threads)
        _check_ids(job)
        if request.device not in ("auto", "cpu"):
            from bioshift.training import device

            device.choose(request.device)
        for needed in map(jobs.__getitem__, job.needs):
            if failure := execute(needed, machine, request.command).failure:
                return status.note_failure(job.id, f"It needs {needed.label}. {failure}")
        return execute(job, machine, request.command)
    except Exception as error:
        return Outcome("refused", explain(error))


def _check_ids(job: Job) -> None:
    """A result must never be stored under an id that stands for another method or setting."""
    if {evaluation_id(job.run, target) for target in job.targets.values()} != set(job.targets):
        raise UserError(
            "This study was planned by another release of bioshift than the one that would train "
            "it, or its file is damaged. Use one release on every machine, and make the study "
            "again; runs that still apply are kept."
        )


def execute(job: Job, machine: Machine, command: str = "") -> Outcome:
    """Train and evaluate what the job lacks, waiting for any process that has the same run.

    A model is stored with `command`, so it counts as trained though its worker died and another
    did the scoring.
    """
    with status.job_lock(job.id):
        command = command or uuid.uuid4().hex
        manifest.refresh()
        was_damaged = any(store.path(n).exists() and not store.record(n) for n in job.targets)
        if not status.is_finished(job):
            try:
                status.forget_failure(job.id)
                status.discard_drafts(job)
                _finish(job, machine, command, _Reporter(job.id))
            except Exception as error:
                return status.note_failure(job.id, explain(error))
        status.clear_scratch(job.id)
        is_ours = (store.record(job.id) or {}).get("command") == command
        return Outcome("trained" if is_ours else "remade" if was_damaged else "cached")


class _Reporter:
    def __init__(self, run_id: str) -> None:
        earlier = status.read_progress(run_id) or status.Progress()
        self.run_id, self.started = run_id, time.monotonic() - earlier.seconds
        status.write_progress(run_id, replace(earlier, stage="starting"))

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def __call__(self, stage: str, fraction: float, losses: list[float]) -> None:
        status.write_progress(self.run_id, status.Progress(stage, fraction, self.seconds, losses))


def _finish(job: Job, machine: Machine, command: str, report: _Reporter) -> None:
    run = job.run
    stored = not run.is_fold and store.record(job.id, verify=True)
    model = trained.load(run, machine) if stored else trained.train(run, machine, report)
    if not stored:
        with store.writing(job.id) as (folder, record):
            record.update(model.record, seconds=report.seconds, command=command)
            if not run.is_fold:
                model.save(folder)
    for done, (evaluation, target) in enumerate(job.targets.items()):
        if not store.record(evaluation):
            report("scoring", done / len(job.targets), model.record["losses"])
            evaluate(run, model, target, evaluation)
            examples.size(TASKS[run.task], target)  # free now, and the time estimate needs it
