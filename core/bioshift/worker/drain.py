"""Finish whatever is unfinished in a study."""

import uuid
from collections.abc import Callable, Generator
from contextlib import closing, suppress

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.storage import manifest
from bioshift.studies import retention, status
from bioshift.studies.runs import Job
from bioshift.studies.status import Outcome
from bioshift.studies.study import StudyPlan
from bioshift.worker import isolation
from bioshift.worker.isolation import Request
from bioshift.worker.machine import Machine

Outcomes = dict[str, Outcome]  # by job id


def drain(
    study: StudyPlan,
    machine: Machine,
    finished: Callable[[Job, Outcome], None] = lambda *_: None,
) -> Outcomes:
    """Have other processes do the study's unfinished jobs, and return every job's outcome.

    Raises KeyboardInterrupt if the study is cancelled.
    """
    machine.check()
    cancel_request = status.cancel_request(study)
    cancel_request.unlink(missing_ok=True)

    def check() -> None:
        if cancel_request.exists():
            raise KeyboardInterrupt

    jobs = {job.id: job for job in study.jobs()}
    outcomes = dict.fromkeys(jobs, Outcome("cached"))
    with status.driving(study):
        manifest.refresh()
        pending = [job for job in jobs.values() if not status.is_finished(job)]
        _tidy(jobs, pending)
        with closing(_outcomes(study, pending, machine, check)) as ending:
            for job_id, outcome in ending:
                if outcome.state == "refused":
                    raise UserError(outcome.failure)
                if outcome.state == "lost":
                    outcome = status.note_failure(job_id, outcome.failure)
                outcomes[job_id] = outcome
                finished(jobs[job_id], outcome)
    return outcomes


def _tidy(jobs: dict[str, Job], pending: list[Job]) -> None:
    """Clear what an earlier attempt left, but for the epochs that are still of use."""
    for job in pending:
        status.forget_failure(job.id)
    started = {folder.name for folder in workspace.folder("work").iterdir()} & jobs.keys()
    for job_id in started.difference(job.id for job in pending):
        with suppress(TimeoutError), status.job_lock(job_id).acquire(timeout=0):
            status.clear_scratch(job_id)
    if pending:
        with suppress(OSError, UserError):
            workspace.discard_abandoned_drafts()
            retention.sweep()


def _outcomes(
    study: StudyPlan, jobs: list[Job], machine: Machine, check: Callable[[], None]
) -> Generator[tuple[str, Outcome], None, None]:
    home, device = str(workspace.home()), "cuda" if machine.gpus else machine.device
    command = uuid.uuid4().hex
    requests = [Request(home, study.id, job.id, device, machine.threads, command) for job in jobs]
    if requests and machine.uses_dask:
        from bioshift.worker import cluster

        yield from cluster.outcomes(study, requests, machine, check)
        return
    while requests:  # leave to the last what another process is working on
        free = (each for each in requests if not status.is_held(status.job_lock(each.job)))
        request = next(free, requests[0])
        requests.remove(request)
        yield request.job, isolation.run(request, check)
