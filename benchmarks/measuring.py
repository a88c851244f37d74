"""Time a command, and watch the memory of all its processes."""

import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

BIOSHIFT = (sys.executable, "-m", "bioshift")


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    answer: Any  # the JSON on its last line


def _memory(process: psutil.Process) -> int:
    """Pages that processes share count once, where the system can tell."""
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss)


def measure(*command: object, environment: dict[str, str] | None = None) -> Measured:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)), stdout=out, stderr=errors, env=os.environ | (environment or {})
        )
        while process.poll() is None:
            with suppress(psutil.Error):  # a time-out too
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(map(_memory, family)))
                process.wait(0.25)
        seconds = time.perf_counter() - started
        out.seek(0)
        errors.seek(0)
        if process.wait():
            raise SystemExit(f"{command} failed:\n{errors.read().decode()[-2000:]}")
        last = (out.read().splitlines() or [b""])[-1]
        return Measured(seconds, peak / 1e6, json.loads(last) if last.startswith(b"{") else None)
