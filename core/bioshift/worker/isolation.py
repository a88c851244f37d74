"""Have a job done by a child process, which can be stopped at any moment, or die, on its own.

That is how Cancel interrupts a download, a lock or a long call into a library, and why a run that
the system kills for its memory takes no other run with it.
"""

import os
import signal
from collections.abc import Callable
from typing import NamedTuple

from bioshift.errors import UserError
from bioshift.studies.status import Outcome
from bioshift.worker import process
from bioshift.worker.failures import NO_MEMORY

ATTEMPTS = 3
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
# A step frees gigabytes, and glibc would hand them back to be cleared again for the next one.
ALLOCATOR = {
    "mmap_threshold": 2**25,
    "trim_threshold": 2**36,
    "hugetlb": 1,  # asks for transparent huge pages
    "tcache_count": 0,  # small blocks that are held back keep large ones from merging
    "mxfast": 0,
}
TUNING = {
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in ALLOCATOR.items()),
    # oneDNN keeps a kernel of 0.7 MB for each shape of bf16 product, and by default 1,024 of them.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "512",
    "LRU_CACHE_CAPACITY": "512",
}


class Request(NamedTuple):
    """Ids alone: the child reads the rest from the workspace, so a scheduler sees no corpus."""

    home: str
    study: str
    job: str
    device: str
    threads: int | None
    command: str = ""  # an id for whoever asks


def run(request: Request, check: Callable[[], None]) -> Outcome:
    """`check` is called five times a second. If it raises, the child is killed.

    Besides the usual states, the outcome is "refused" if no job of the study could be done here,
    and "lost" if the child kept dying, so that the cause is not yet noted in the workspace.
    """
    function, env = "bioshift.worker.execute:answer", _environment(request.threads)
    try:
        said = process.call(function, *request, environment=env, attempts=ATTEMPTS, check=check)
        outcome = Outcome(*said)
    except process.DiedError as death:
        return Outcome("lost", _cause_of_death(*death.args))
    except UserError as error:  # `answer` raises nothing, so it could not be imported
        outcome = Outcome("lost", str(error))
    # A GPU that has failed, or memory that has run out, can spoil the next run too.
    if outcome.state == "lost" or outcome.failure == NO_MEMORY or "CUDA" in outcome.failure:
        process.end_idle()
    return outcome


def _environment(threads: int | None) -> dict[str, str]:
    # Dask sets MALLOC_TRIM_THRESHOLD_, which makes every large tensor a call to the system.
    unwanted = ("BIOSHIFT_HOME", "MALLOC_TRIM_THRESHOLD_")
    inherited = {name: value for name, value in os.environ.items() if name not in unwanted}
    limits = dict.fromkeys(THREAD_VARIABLES, str(threads)) if threads else {}
    return TUNING | inherited | limits


def _cause_of_death(code: int) -> str:
    if code == -9:
        return (
            f"The system killed this run {ATTEMPTS} times, as it does when memory runs out. "
            "Close other programs and resume, or use a smaller batch size or model."
        )
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return (
        f"The process of this run ended {ATTEMPTS} times ({how}). Its output may say why. "
        "Resume the study to try again."
    )
