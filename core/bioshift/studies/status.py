"""How far a study has come. There is no queue: locks show who lives, results what is done."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from bioshift import workspace
from bioshift.studies import store
from bioshift.studies.study import Job, Study


@dataclass
class Progress:
    """What the worker of an unfinished run last said."""

    stage: str = "starting"  # then "searching" (for the number of epochs), "training", "scoring"
    fraction: float = 0.0  # of the stage
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)
    failure: str = ""  # the cause and the remedy


class Outcome(NamedTuple):
    state: str  # trained, cached or failed
    failure: str = ""


@dataclass(frozen=True)
class JobStatus:
    job: Job
    state: str  # waiting, running, failed or finished
    progress: Progress


@dataclass(frozen=True)
class StudyStatus:
    state: str  # running, finished, failed, cancelled or interrupted
    jobs: list[JobStatus]

    def count(self, state: str) -> int:
        return sum(job.state == state for job in self.jobs)


def scratch(run_id: str) -> Path:
    """Holds an unfinished run's progress and its last finished epoch."""
    return workspace.folder("work") / run_id


def job_lock(job_id: str) -> FileLock:
    return FileLock(workspace.folder("locks") / job_id)


def is_held(lock: FileLock) -> bool:
    try:
        with lock.acquire(timeout=0):
            return False
    except Timeout:
        return True


def is_finished(job: Job) -> bool:
    return all(map(store.is_finished, (job.id, *job.targets)))


def write_progress(run_id: str, progress: Progress) -> None:
    scratch(run_id).mkdir(exist_ok=True)
    workspace.write_json(scratch(run_id) / "progress.json", vars(progress))


def read_progress(run_id: str) -> Progress | None:
    try:
        return Progress(**workspace.read_json(scratch(run_id) / "progress.json"))
    except (OSError, ValueError):
        return None


def forget_failure(run_id: str) -> None:
    if (progress := read_progress(run_id)) and progress.failure:
        (scratch(run_id) / "progress.json").unlink(missing_ok=True)


def of_job(job: Job) -> JobStatus:
    record: dict[str, Any] | None = store.record(job.id)
    if record and all(map(store.is_finished, job.targets)):
        return JobStatus(job, "finished", Progress("", 1.0, record["seconds"], record["losses"]))
    progress = read_progress(job.id)
    if progress and progress.failure:
        return JobStatus(job, "failed", progress)
    running = progress and is_held(job_lock(job.id))
    return JobStatus(job, "running" if running else "waiting", progress or Progress())


def of_study(study: Study) -> StudyStatus:
    driven = is_driven(
        study
    )  # asked first, so that a study that ends meanwhile is not "interrupted"
    jobs = list(map(of_job, study.jobs()))
    states = {job.state for job in jobs}
    if states == {"finished"}:
        return StudyStatus("finished", jobs)
    if driven:
        return StudyStatus("running", jobs)
    if states <= {"finished", "failed"}:
        return StudyStatus("failed", jobs)
    return StudyStatus("cancelled" if cancel_request(study).exists() else "interrupted", jobs)


def cancel_request(study: Study) -> Path:
    return study.folder / "cancel"


def is_driven(study: Study) -> bool:
    return any(is_held(FileLock(file)) for file in study.folder.glob("driver-*"))


@contextmanager
def driving(study: Study) -> Iterator[None]:
    """Show the study as running for as long as this process works on it."""
    file = study.folder / f"driver-{os.getpid()}-{uuid.uuid4().hex[:8]}"
    try:
        with FileLock(file):
            yield
    finally:
        file.unlink(missing_ok=True)
