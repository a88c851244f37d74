"""Time the Studies page while a grid of 405 runs trains: python benchmarks/studies_page.py

Prints the median and worst time of each click, as Chromium sees it and as the server's CPU time,
which other load on the machine hardly changes.
"""

import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from bioshift.studies import launch, status
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.presets import SAMPLES

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser.harness import QUIET_MS, Tab, chromium, running_server

GRID = Design(
    "crossval",
    corpora=SAMPLES,
    models=("types-distance", "linear", "cnn-a"),
    seeds=9,
    epochs=2,
)


def main() -> None:
    timings = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as home,
        running_server(home) as server,
        chromium() as browser,
    ):
        os.environ["BIOSHIFT_HOME"] = home
        study, process, tab = plan(GRID), psutil.Process(server.process.pid), Tab(browser, server)

        def timed(name, action, *args):
            wall, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
            action(*args)
            wall = 1000 * (time.perf_counter() - wall) - QUIET_MS
            timings[name].append((wall, 1000 * (sum(process.cpu_times()[:2]) - cpu)))

        timed("first page", tab.open, "studies")
        launch.start(study, launch.Machine(threads=1))
        try:
            tab.refresh()
            while True:
                is_last = not status.is_driven(study)
                for view in ("New study", "All studies", "Progress"):
                    timed(view, tab.click, view)
                timed("Runs", tab.click, "Runs")
                if is_last:
                    break
                time.sleep(3)
        finally:
            launch.cancel(study)
        print(f"{status.of_study(study).count('finished')} of {len(study.runs)} runs finished")

    print(f"{'ms':12}{'clicks':>8}{'median':>8}{'worst':>8}{'CPU median':>12}{'CPU worst':>11}")
    for name, pairs in timings.items():
        wall, cpu = zip(*pairs, strict=True)
        seen = f"{statistics.median(wall):8.0f}{max(wall):8.0f}"
        print(f"{name:12}{len(wall):8}{seen}{statistics.median(cpu):12.0f}{max(cpu):11.0f}")


if __name__ == "__main__":
    main()
