"""What a Dask worker does with one job. It imports no torch: a child process does the training."""

import signal
import socket
from pathlib import Path

from filelock import FileLock

from bioshift import workspace
from bioshift.studies import status
from bioshift.studies.status import Outcome
from bioshift.worker import isolation
from bioshift.worker.isolation import Request


class _AbandonedError(Exception):
    """The command that asked for the job has ended."""


def dask_setup(_worker: object) -> None:
    """Dask calls this in a local cluster's workers. Ctrl-C is for the command to act on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def run_job(request: Request, lease: str) -> tuple[str, str]:
    """Works while the file `lease`, within the workspace, is locked by the command that asked.

    Dask cannot stop a running task, and a command that is killed asks for nothing; the lock covers
    both. It also shows that this machine shares the workspace, and not a copy of it.
    """
    homes = (Path(request.home), workspace.home())  # it may be mounted elsewhere here
    home = next((home for home in homes if (home / lease).exists()), None)
    if not home:
        return Outcome(
            "refused",
            f"The worker on {socket.gethostname()} cannot see the workspace {request.home}. "
            "Workers read corpora and write results there, so set BIOSHIFT_HOME to a folder on a "
            "file system that every machine mounts, and run the workers under your own account.",
        )
    lock = FileLock(home / lease)
    if not status.is_held(lock):
        return Outcome(
            "refused",
            f"The worker on {socket.gethostname()} sees {home}, but not the locks in it. Use a "
            "file system that shares locks between machines: NFS without nolock or local_lock, "
            "or Lustre mounted with flock.",
        )

    def check() -> None:
        if not status.is_held(lock):
            raise _AbandonedError

    try:
        outcome = isolation.run(request._replace(home=str(home)), check)
    except _AbandonedError:
        return Outcome("refused", "The worker lost sight of the workspace. Resume the study.")
    # A failure's words may quote a document, so they travel by the workspace alone.
    return Outcome("failed") if outcome.state == "failed" else outcome
