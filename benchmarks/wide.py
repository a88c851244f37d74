"""Every way of reading a study, through the command line, Python and a browser.

    python benchmarks/wide.py [usual] [large] [--task T] [--through WAY] [--keep FOLDER]

The corpora are real. The predictions are their gold labels with seeded mistakes, since training
the large study would take days. Each way starts with nothing derived, and does everything twice.
"""

import argparse
import os
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from browsing import TIMED_CLICK, Tab, chromium, running_server, tour
from measuring import BIOSHIFT, measure

import bioshift
from bioshift.inspection import flattening, projection
from bioshift.storage import store

from stored_studies import finish, planned  # isort: skip

WITH_RELATIONS = ("bc5cdr", "phaedra", "maccrobat", "chemprot", "chia", "drugprot-dev", "bioinfer")
CORPORA = {
    "relations": (*WITH_RELATIONS, "phaedra-ade", "sample-notes", "sample-posts"),
    "entities": (*WITH_RELATIONS, "ncbi-disease", "nlmchem-test", "psytar"),
}
SIZES = {"usual": (4, 3, 1), "large": (10, 10, 5)}  # corpora, models, seeds


def twice(name, work):
    times = []
    for _ in range(2):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    print(f"  {name:24}{times[0]:6.2f} s, then {times[1]:.2f} s", flush=True)


def command_line(study, folder):
    commands = {
        "resume": ["--json"],
        "compare": [],
        "sources": ["--target", "bc5cdr"],
        "pack": ["--maps", "stored", "-o", folder / "study.bioshift"],
        "report": ["--maps", "stored", "-o", folder / "report.html"],
        "predictions": ["-o", folder / "rows.csv"],
    }
    for name, options in commands.items():
        twice(name, partial(measure, *BIOSHIFT, name, study.id, *options))


def python(study, _):
    twice("open_study", partial(bioshift.open_study, study.id))
    opened = bioshift.open_study(study.id)
    for name in ("means", "findings", "methods"):
        twice(name, partial(getattr, opened, name))
    for name in ("figure", "compare", "tables", "figures"):
        twice(name, getattr(opened, name))


def browser(study, folder):
    """It opens while the last run is still to finish."""
    last = [cell for cell in study.cells if cell.run == study.cells[-1].run]
    for cell in last:
        shutil.rmtree(store.path(cell.evaluation))
    with chromium() as window, running_server(folder / "workspace") as server:
        started = time.perf_counter()
        tab = Tab(window, server)
        tab.page.set_default_timeout(600_000)
        tab.open("overview", study=study.id)
        print(f"  first page, with all scoring: {time.perf_counter() - started:.1f} s")
        finish(study, last)
        refresh = tab.main.get_by_role("button", name="Refresh")
        print(f"  after one more run: {refresh.evaluate(TIMED_CLICK):.0f} ms")
        tour(tab)


def maps():
    chance = np.random.default_rng(0)
    centres = chance.normal(size=(10, 768))[np.arange(projection.MOST_POINTS) % 10]
    vectors = (centres + chance.normal(size=centres.shape)).astype(np.float32)
    for method, name in projection.METHODS.items():
        twice(name, partial(flattening.flatten, vectors, method, float))


def forget_derived(study, folder):
    for kept in (*study.folder.glob("*-*"), folder / "workspace" / "distances"):
        shutil.rmtree(kept, ignore_errors=True) if kept.is_dir() else kept.unlink(missing_ok=True)


WAYS = {"command-line": command_line, "python": python, "browser": browser}


def main(asked, folder):
    os.environ["BIOSHIFT_HOME"] = str(folder / "workspace")
    for size in asked.sizes:
        for task in asked.task or CORPORA:
            corpora, models, seeds = SIZES[size]
            names = [f"model-{number}" for number in range(models)]
            study = finish(planned(*CORPORA[task][:corpora], task=task, models=names, seeds=seeds))
            for way in asked.through or WAYS:
                print(f"{size}, {task}, {len(study.cells):,} cells, {way}", flush=True)
                forget_derived(study, folder)
                WAYS[way](study, folder)
    if not asked.through:
        print(f"{projection.MOST_POINTS:,} vectors of 768 numbers")
        maps()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--task", action="append", choices=CORPORA)
    parser.add_argument("--through", action="append", choices=WAYS)
    parser.add_argument("--keep", type=Path, help="a folder in which the made-up studies stay")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments, arguments.keep or Path(scratch))
