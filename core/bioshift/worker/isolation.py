"""Have a job done by a child process, which can be stopped at any moment, or die, on its own.

That is how Cancel interrupts a download, a lock or a long call into a library, and why a run that
the system kills for its memory takes no other run with it.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from bioshift.studies.status import Outcome
from bioshift.worker.failures import NO_MEMORY

ATTEMPTS = 3
POLL_SECONDS = 0.2
IDLE_SECONDS = 5  # long enough to import torch once for a study, not once for each run
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
READ_AT_START = ("BIOSHIFT_", "CUDA_", "HF_", "OMP_", "PYTHON")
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
    environment = _environment(request.threads)
    for _ in range(ATTEMPTS):
        check()
        child = _take_idle(environment) or _Child(environment)
        outcome = None
        try:
            outcome = child.ask(request, check)
        finally:
            # A GPU that has failed, or memory that has run out, can spoil the next run too.
            if outcome and outcome.failure != NO_MEMORY and "CUDA" not in outcome.failure:
                child.rest()
            else:
                child.end()
        if outcome:
            return outcome
    return Outcome("lost", _cause_of_death(child.process.returncode))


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


class _Child:
    def __init__(self, environment: dict[str, str]) -> None:
        self.settings = _settings(environment)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bioshift.worker.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=environment,
        )

    def ask(self, request: Request, check: Callable[[], None]) -> Outcome | None:
        """None if the child died."""
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        lines: list[bytes] = []

        def exchange() -> None:
            with suppress(OSError, ValueError):
                requests.write(f"{json.dumps(request)}\n".encode())
                lines.append(answers.readline())

        waiting = threading.Thread(target=exchange, daemon=True)
        waiting.start()
        while waiting.is_alive():
            check()
            waiting.join(POLL_SECONDS)
        return Outcome(*json.loads(lines[0])) if lines and lines[0].endswith(b"\n") else None

    def rest(self) -> None:
        timer = threading.Timer(IDLE_SECONDS, self.end_if_idle)
        timer.daemon = True
        _idle[self] = timer
        timer.start()

    def wake(self) -> bool:
        """True for just one of the threads that try."""
        if timer := _idle.pop(self, None):
            timer.cancel()
        return timer is not None

    def end_if_idle(self) -> None:
        if self.wake():
            self.end()

    def end(self) -> None:
        with self.process:  # closes its pipes and waits for it
            self.process.kill()


_idle: dict[_Child, threading.Timer] = {}


def _settings(environment: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name.startswith(READ_AT_START)}


def _take_idle(environment: dict[str, str]) -> _Child | None:
    suitable = (child for child in list(_idle) if child.settings == _settings(environment))
    return next(filter(_Child.wake, suitable), None)


@atexit.register
def end_idle_workers() -> None:
    for child in list(_idle):
        child.end_if_idle()
