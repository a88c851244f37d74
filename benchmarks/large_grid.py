"""Run 405 tiny fine-tuning runs while a browser uses the Studies page.

python benchmarks/large_grid.py [SCREENSHOT.png]

The grid is the entity paper's size: 3 samples x 5 folds x 27 seeds of bert-tiny, and as many runs
of the baseline. A click is timed from the press until Streamlit has run the page again. Exits
non-zero if a cell has no score, or if the median click of any third of the study takes 300 ms.
"""

import os
import statistics
import sys
import tempfile
import time

import psutil
from browsing import TIMED_CLICK, Tab, chromium, running_server

from bioshift.scoring.live import cell_scores
from bioshift.studies import status
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.presets import SAMPLES
from bioshift.worker import launch
from bioshift.worker.machine import Machine

GRID = Design(
    "crossval", "entities", SAMPLES, ("bert-tiny",), seeds=27, epochs=2, max_train=32, max_test=32
)
MOST_MILLISECONDS, PAUSE_SECONDS = 300, 3


def click(tab: Tab, words: str) -> float:
    tab.settle()
    return tab.main.get_by_text(words, exact=True).first.evaluate(TIMED_CLICK)


def main(home: str) -> None:
    os.environ["BIOSHIFT_HOME"] = home
    study = plan(GRID)
    thirds: list[list[float]] = [[], [], []]
    with running_server(home) as server, chromium() as browser:
        started = time.monotonic()
        launch.start(study, Machine(threads=1))
        try:
            tab = Tab(browser, server).open("studies", study=study.id)
            dashboard = psutil.Process(server.process.pid)
            while (progress := status.of_study(study)).state == "running":
                third = min(2, 3 * progress.count("finished") // len(progress.jobs))
                thirds[third] += [click(tab, view) for view in ("All studies", "Progress")]
                time.sleep(PAUSE_SECONDS)
        finally:
            launch.cancel(study)
        seconds, used = time.monotonic() - started, sum(dashboard.cpu_times()[:2])
        if sys.argv[1:]:
            tab.refresh().screenshot(sys.argv[1])
    scores = cell_scores(study)
    asked = scores[~scores.baseline]
    print(f"{asked.f1.count()} of {len(asked)} runs scored in {seconds:.0f} s.")
    print(f"The dashboard used {used:.0f} s of processor time. Load: {os.getloadavg()[1]:.1f}.")
    for name, clicks in zip(("first", "second", "last"), thirds, strict=True):
        median = statistics.median(clicks)
        print(f"{name} third: {len(clicks)} clicks, median {median:.0f} ms, most {max(clicks):.0f}")
    sys.exit(scores.f1.hasnans or max(map(statistics.median, thirds)) > MOST_MILLISECONDS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
