"""Functions for a child process to call."""

import os
import sys
import time
from pathlib import Path

from bioshift.errors import UserError


def count(steps, report):
    for step in range(steps):
        report(step)
    return {"steps": steps}


def refuse(words):
    raise UserError(words)


def chatter():
    print('{"result": "from Python"}', flush=True)
    os.write(1, b"from C\n")
    return sys.stdin.read()


def wait_for_removal(file):
    Path(file).write_text(str(os.getpid()))
    while Path(file).exists():
        time.sleep(0.01)
    raise UserError("It was removed.")
