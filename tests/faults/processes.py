"""Real bioshift processes, and tiny studies for them to work on."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import psutil

from bioshift.scoring.live import cell_scores
from bioshift.storage import manifest, store
from bioshift.studies import status
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.worker.drain import drain
from bioshift.worker.machine import Machine

ONE_THREAD = Machine(threads=1)
TINY = Design(corpora=("sample-notes",), models=("linear",), max_train=48, max_test=30, epochs=2)
PATIENCE_SECONDS = 90


def planned(**settings):
    study = plan(replace(TINY, **settings))
    study.save()
    return study


def states(study, machine=ONE_THREAD):
    """Drain the study, and say what became of each run."""
    return [outcome.state for outcome in drain(study, machine).values()]


def done(**settings):
    study = planned(**settings)
    assert "failed" not in states(study)
    return study


def scores(study):
    return cell_scores(study).f1.tolist()


def stored_bytes(study):
    names = {*study.runs, *(cell.evaluation for cell in study.cells)}
    files = (file for name in names for file in store.path(name).iterdir())
    return {(f.parent.name, f.name): f.read_bytes() for f in files if f.name != manifest.RECORD}


@contextmanager
def running(*arguments, program=("-m", "bioshift"), environment=None, **options):
    """A process that is killed, with its descendants, if the test leaves it running."""
    with psutil.Popen(
        [sys.executable, *program, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | (environment or {}),
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()


def resuming(study, *arguments, **options):
    return running("resume", study.id, "--threads", 1, "--json", *arguments, **options)


def ending(process):
    """Its exit code, its JSON and its messages."""
    output, errors = process.communicate(timeout=PATIENCE_SECONDS)
    assert "Traceback" not in errors, errors
    return process.returncode, json.loads(output) if output else None, errors


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def trainers(command):
    """The living processes under a command that do the training."""
    found = []
    for process in command.children(recursive=True):
        with suppress(psutil.Error):
            found += [process] if "bioshift.worker.process" in process.cmdline() else []
    return found


def epochs_done(job):
    return len(status.of_job(job).progress.losses)
