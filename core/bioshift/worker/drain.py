"""Finish whatever is unfinished in a study."""

import _thread
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bioshift.studies import status
from bioshift.studies.launch import Machine
from bioshift.studies.study import Job, Study

POLL_SECONDS = 0.2

Outcomes = dict[str, status.Outcome]  # by job id


def drain(
    study: Study,
    machine: Machine,
    finished: Callable[[Job, status.Outcome], None] = lambda *_: None,
) -> Outcomes:
    """Raises KeyboardInterrupt if the study is cancelled."""
    study.save()
    status.cancel_request(study).unlink(missing_ok=True)
    outcomes = {job.id: status.Outcome("cached") for job in study.jobs()}
    pending = [job for job in study.jobs() if not status.is_finished(job)]
    if not pending:
        return outcomes
    for job in pending:
        status.forget_failure(job.id)
    with status.driving(study), _cancellable(study):
        for job, outcome in _here(pending, machine):
            outcomes[job.id] = outcome
            finished(job, outcome)
    return outcomes


def _here(jobs: list[Job], machine: Machine) -> Iterator[tuple[Job, status.Outcome]]:
    from bioshift.worker.execute import execute

    if machine.device != "auto":  # a wrong name is one mistake, not a failure of every run
        from bioshift.training import device

        device.choose(machine.device, machine.threads)
    pending = list(jobs)
    while pending:  # leave to the last what another process is working on
        free = (job for job in pending if not status.is_held(status.job_lock(job.id)))
        job = next(free, pending[0])
        pending.remove(job)
        yield job, execute(job, machine)


@contextmanager
def _cancellable(study: Study) -> Iterator[None]:
    over = threading.Event()

    def watch() -> None:
        while not over.wait(POLL_SECONDS):
            if status.cancel_request(study).exists():
                return _thread.interrupt_main()
        return None

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
