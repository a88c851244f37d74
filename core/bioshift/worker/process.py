"""Call a function in a child process, which can be stopped at any moment, or die, on its own.

Each message is a line of JSON. A request gives a `function` ("module:name", so that the parent need
not import it) and its `arguments`. The child answers with `progress`, then a `result` or `error`.
Being killed is its usual way to stop, which is safe since files appear whole or not at all.
"""

import atexit
import gc
import json
import os
import pkgutil
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any

from bioshift.errors import UserError, as_user_error

POLL_SECONDS = 0.2
READ_AT_START = ("BIOSHIFT_", "CUDA_", "HF_", "OMP_", "PYTHON")
Child = subprocess.Popen[bytes]

_idle: dict[Child, tuple[object, threading.Timer]] = {}  # with the kind of call that each can serve


class DiedError(Exception):
    """The child ended without an answer. The argument is its exit code."""


def call(
    function: str,
    *arguments: Any,
    environment: dict[str, str] | None = None,
    silent: bool = False,
    nice: bool = False,
    attempts: int = 2,
    idle_seconds: float = 5,  # long enough to import torch once for a study, not once for each run
    check: Callable[[], None] = lambda: None,
    report: Callable[[Any], None] | None = None,
) -> Any:
    """Return the function's result. Raise UserError if it fails, or DiedError if `attempts`
    children die. A child waits `idle_seconds` for a like call, and never outlives this process.

    What it prints goes to stderr, unless it is `silent`. A `nice` one gives way to other work. It
    is killed if `check`, which is called five times a second, raises. With `report`, the function
    gets an argument `report`, and what it passes to that one arrives at this one.
    """
    variables = environment or dict(os.environ)
    settings = {name: value for name, value in variables.items() if name.startswith(READ_AT_START)}
    kind = (function, silent, nice, settings)
    request = {"function": function, "arguments": arguments, "reports": bool(report), "nice": nice}
    output = DEVNULL if silent else None
    answer: dict[str, Any] = {}

    def talk(child: Child) -> None:
        assert child.stdin and child.stdout
        with suppress(OSError, ValueError):  # it died
            _send(child.stdin, **request)
            while "progress" in (message := json.loads(child.stdout.readline())) and report:
                report(message["progress"])
            answer.update(message)

    for _ in range(attempts):
        check()
        suitable = (child for child, (its_kind, _) in _idle.copy().items() if its_kind == kind)
        child = next(filter(_wake, suitable), None) or _start(PIPE, output, environment)
        talking = threading.Thread(target=talk, args=(child,), daemon=True)
        try:
            talking.start()
            while talking.is_alive():
                check()
                talking.join(POLL_SECONDS)
        finally:
            if answer:
                timer = threading.Timer(idle_seconds, end_idle, [child])
                timer.daemon, _idle[child] = True, (kind, timer)
                timer.start()
            else:
                _end(child)
        if "error" in answer:
            raise UserError(answer["error"])
        if answer:
            return answer["result"]
    raise DiedError(child.returncode)


def detach(function: str, *arguments: Any, log: Path) -> Child:
    """Start one call in a child that outlives this process. What it prints goes to `log`."""
    with log.with_suffix(".answer").open("wb") as answers, log.open("wb") as output:
        child = _start(answers, output, start_new_session=True)
    assert child.stdin
    with suppress(OSError), child.stdin:  # its exit code shows an early death
        _send(child.stdin, function=function, arguments=arguments, detached=True)
    return child


def detached_error(log: Path) -> str:
    """Why the last call that was detached with this `log` failed. Empty unless it did."""
    with suppress(OSError, ValueError):
        return json.loads(log.with_suffix(".answer").read_bytes()).get("error", "")
    return ""


@atexit.register
def end_idle(*children: Child) -> None:
    """End these children, or all of them, unless they are in a call."""
    for child in filter(_wake, children or list(_idle)):
        _end(child)


def _wake(child: Child) -> bool:
    """True for just one of the threads that try."""
    if resting := _idle.pop(child, None):
        resting[1].cancel()
    return bool(resting)


def _start(stdout: Any, stderr: Any, env: dict[str, str] | None = None, **options: Any) -> Child:
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=PIPE, stdout=stdout, stderr=stderr, env=env, **options)


def _end(child: Child) -> None:
    with suppress(OSError), child:  # closes its pipes and waits for it
        child.kill()


def _send(stream: IO[bytes], **message: Any) -> None:
    stream.write(f"{json.dumps(message)}\n".encode())
    stream.flush()


def _serve() -> None:
    gc.set_threshold(50_000)  # importing torch is then a sixth quicker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    # The pipes move out of libraries' reach: what they print is no answer, and on Windows,
    # importing numpy hangs while another thread waits on a piped stdin.
    lines = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb", closefd=False)  # open until there is an exit code
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(ValueError):  # a request that was cut short
            for request in map(json.loads, lines):
                requests.put(request)
                if request.get("detached"):
                    return
        os._exit(0)  # the input closes however the parent ends

    threading.Thread(target=listen, daemon=True).start()
    while not (request := requests.get()).get("detached"):
        _answer(request, answers)
    sys.exit(_answer(request, answers))


def _answer(request: dict[str, Any], answers: IO[bytes]) -> int:
    """Returns an exit code."""
    if request.get("nice") and sys.platform != "win32":
        os.nice(max(0, 5 - os.nice(0)))
    options = {"report": lambda x: _send(answers, progress=x)} if request.get("reports") else {}
    try:
        function = pkgutil.resolve_name(request["function"])
        _send(answers, result=function(*request["arguments"], **options))
        return 0
    except Exception as error:
        if not (known := as_user_error(error)):
            traceback.print_exc()
        _send(answers, error=str(known or f"Unexpected {error!r}. If it recurs, please report it."))
        return 1


if __name__ == "__main__":
    _serve()
