"""How far a study has come. There is no queue: locks show who lives, results what is done."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from bioshift import workspace
from bioshift.storage import manifest, store
from bioshift.storage.manifest import Manifest
from bioshift.studies.runs import Job
from bioshift.studies.study import StudyPlan

FULL_DISK = "The disk is full. Free some space, or delete old studies, then resume the study."
PROBE_SECONDS = 0.003  # outlasts another process's glance at the same lock


@dataclass
class Progress:
    """What the worker of an unfinished run last said."""

    stage: str = "starting"  # then "searching" (for the number of epochs), "training", "scoring"
    fraction: float = 0.0  # of the stage
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)
    failure: str = ""  # the cause and the remedy


class Outcome(NamedTuple):
    state: str  # trained, cached, remade (its damaged predictions, by a stored model) or failed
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
    """The folder with an unfinished run's progress and its last finished epoch."""
    return workspace.folder("work") / run_id


def job_lock(job_id: str) -> FileLock:
    return FileLock(workspace.folder("locks") / job_id)


def studies_lock() -> FileLock:
    """The lock for starting or deleting a study, so that none counts on a result that is going."""
    return FileLock(workspace.folder("locks") / "studies", poll_interval=0.01)


def is_held(lock: FileLock) -> bool:
    if not Path(lock.lock_file).exists():  # locking would create it
        return False
    try:
        with lock.acquire(timeout=PROBE_SECONDS, poll_interval=PROBE_SECONDS):
            return False
    except Timeout:
        return True
    except OSError:  # a workspace that can only be read
        return False


def is_finished(job: Job) -> bool:
    return _finished_run(job) is not None


def _finished_run(job: Job) -> Manifest | None:
    found = store.records([job.id, *job.targets])
    return found[job.id] if len(found) > len(job.targets) else None


def write_progress(run_id: str, progress: Progress) -> None:
    scratch(run_id).mkdir(exist_ok=True)
    workspace.write_json(scratch(run_id) / "progress.json", vars(progress))


def read_progress(run_id: str) -> Progress | None:
    folder = scratch(run_id)
    if _full_disk_mark(folder).exists():
        return Progress(failure=FULL_DISK)
    try:
        return Progress(**workspace.read_json(folder / "progress.json"))
    except (OSError, ValueError, TypeError):
        return None


def note_failure(run_id: str, failure: str) -> Outcome:
    try:
        write_progress(run_id, replace(read_progress(run_id) or Progress(), failure=failure))
    except OSError:
        with suppress(OSError):
            _full_disk_mark(scratch(run_id)).touch()
    return Outcome("failed", failure)


def _full_disk_mark(scratch_folder: Path) -> Path:
    """An empty file, which fits where a note does not."""
    return scratch_folder.with_suffix(".full")


def forget_failure(run_id: str) -> None:
    _full_disk_mark(scratch(run_id)).unlink(missing_ok=True)
    if (progress := read_progress(run_id)) and progress.failure:
        (scratch(run_id) / "progress.json").unlink(missing_ok=True)


def clear_scratch(run_id: str) -> None:
    forget_failure(run_id)
    shutil.rmtree(scratch(run_id), ignore_errors=True)


def discard_drafts(job: Job) -> None:
    """Remove what killed workers had half written. The caller holds the job's lock."""
    if scratch(job.id).exists():
        for draft in scratch(job.id).glob(f"{workspace.DRAFT}*"):
            shutil.rmtree(draft, ignore_errors=True)
        for result_id in (job.id, *job.targets):
            workspace.discard_drafts(store.path(result_id))


def of_job(job: Job) -> JobStatus:
    if record := _finished_run(job):
        return JobStatus(job, "finished", Progress("", 1.0, record["seconds"], record["losses"]))
    progress = read_progress(job.id)
    if progress and progress.failure:
        return JobStatus(job, "failed", progress)
    running = progress and is_held(job_lock(job.id))
    return JobStatus(job, "running" if running else "waiting", progress or Progress())


def of_study(study: StudyPlan) -> StudyStatus:
    """The state of the study, and of each of its jobs."""
    # Asked first, so that a study that ends meanwhile is not called interrupted.
    driven = is_driven(study)
    manifest.refresh()
    jobs = list(map(of_job, study.jobs()))
    states = {job.state for job in jobs}
    if states == {"finished"}:
        return StudyStatus("finished", jobs)
    if driven:
        return StudyStatus("running", jobs)
    if states <= {"finished", "failed"}:
        return StudyStatus("failed", jobs)
    return StudyStatus("cancelled" if cancel_request(study).exists() else "interrupted", jobs)


def cancel_request(study: StudyPlan) -> Path:
    return study.folder / "cancel"


def is_driven(study: StudyPlan) -> bool:
    return any(is_held(FileLock(file)) for file in study.folder.glob("driver-*"))


@contextmanager
def driving(study: StudyPlan) -> Iterator[Path]:
    """Save the study, and show it as running for as long as the yielded file is locked."""
    file = study.folder / f"driver-{os.getpid()}-{uuid.uuid4().hex[:8]}"
    lock = FileLock(file)
    try:
        with studies_lock():
            study.save()
            for left in study.folder.glob("driver-*"):
                if not is_held(FileLock(left)):
                    left.unlink(missing_ok=True)
            lock.acquire()
        yield file
    finally:
        lock.release()
        file.unlink(missing_ok=True)
