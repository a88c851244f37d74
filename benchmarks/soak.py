"""Kill one study again and again, and compare what it ends with to an undisturbed run's files.

python benchmarks/soak.py [--kills 100] [--seed 0] [--study crossval|transfer|short]

Each kill picks a phase at random, waits for the workspace to show it, and sends SIGKILL to the
command, its worker or both. After every tenth kill comes a timed Ctrl-C or Cancel.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from bioshift import workspace
from bioshift.storage import manifest, store
from bioshift.studies import status
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.presets import SAMPLES
from bioshift.studies.study import StudyPlan
from bioshift.worker import launch

TINY = Design(corpora=SAMPLES, models=("cnn-a", "bert-tiny", "lstm-ca"), max_train=48, max_test=30)
DESIGNS = {
    "crossval": replace(TINY, kind="crossval"),
    "transfer": replace(TINY, seeds=3, epochs=4),
    "short": replace(TINY, corpora=SAMPLES[1:], models=("cnn-a", "bert-tiny"), epochs=4),
}
EARLY = ["starting the command", "loading"]
LATER = ["training", "saving an epoch", "storing a run", "scoring", "storing scores"]
MOST_STOP_SECONDS, STUCK_SECONDS = 5, 300


def start(study: StudyPlan) -> psutil.Popen:
    command = [sys.executable, "-m", "bioshift", "resume", study.id, "--threads", "1"]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def traces() -> set[tuple[Path, int]]:
    """The drafts and progress notes that there are now."""
    home, found = workspace.home(), set()
    with suppress(OSError):
        for pattern in ("results/.draft-*/*", "work/*/.draft-*/*", "work/*/progress.json"):
            found |= {(file, file.stat().st_mtime_ns) for file in home.glob(pattern)}
    return found


def phase(study: StudyPlan, before: set[tuple[Path, int]]) -> str | None:
    """What was being done last, judged by the traces that are new."""
    new = {file.name: file for file, _ in sorted(traces() - before, key=lambda trace: trace[1])}
    for name, file in new.items():
        if file.parents[1].name == "results":
            return "storing a run" if name in study.runs else "storing scores"
        if name != "progress.json":
            return "saving an epoch"
    if (file := new.get("progress.json")) and (progress := status.read_progress(file.parent.name)):
        return {"starting": "loading"}.get(progress.stage, progress.stage)
    return None


def finished(study: StudyPlan) -> dict[str, int]:
    done = (cell.evaluation for cell in study.cells if store.record(cell.evaluation))
    return {name: store.path(name).stat().st_mtime_ns for name in done}


def wait_until_gone(processes: list[psutil.Process]) -> None:
    deadline = time.monotonic() + STUCK_SECONDS
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline, "a process outlived its command"
                time.sleep(0.01)


class Soak:
    def __init__(self, study: StudyPlan, seed: int) -> None:
        self.study, self.chance = study, random.Random(seed)
        self.command: psutil.Popen | None = None
        self.kills: Counter[tuple[str, str]] = Counter()
        self.stop_seconds: list[float] = []

    def reach(self, wanted: str) -> set[tuple[Path, int]]:
        """Return on seeing the phase, or once two runs have gone by without it."""
        before, results = traces(), workspace.folder("results")
        most = len(list(results.iterdir())) + 2 * (1 + len(self.study.jobs()[0].targets))
        self.command = self.command or start(self.study)
        if wanted == EARLY[0]:
            time.sleep(self.chance.uniform(0, 1))
            return before
        while phase(self.study, before) != wanted and len(list(results.iterdir())) <= most:
            assert self.command.poll() is None, "the study ended before the last kill"
            time.sleep(0.002)
        if wanted in ("loading", "searching", "training"):
            time.sleep(self.chance.uniform(0, 0.1))
        return before

    def kill(self, wanted: str, victim: str) -> None:
        before = self.reach(wanted)
        assert self.command
        workers = self.command.children()
        victim = victim if workers else "command"
        for process in [] if victim == "command" else workers:
            process.kill()
        if victim != "worker":  # else the command must carry on by itself
            self.command.suspend()  # so that it starts no worker that goes unwatched
            workers += self.command.children()
            self.command.kill()
            self.command.wait()
            self.command = None
        wait_until_gone(workers)
        self.kills[phase(self.study, before) or "starting, or between runs", victim] += 1
        if not self.command:
            self.expect("interrupted")

    def stop(self, how: str) -> None:
        self.reach("loading")
        assert self.command
        processes, started = [self.command, *self.command.children()], time.monotonic()
        if how == "cancelled":
            launch.cancel(self.study)
        else:
            self.command.send_signal(signal.SIGINT)
        wait_until_gone(processes)
        self.stop_seconds.append(time.monotonic() - started)
        assert self.command.wait() == 130
        self.command = None
        self.expect(how)
        status.cancel_request(self.study).unlink(missing_ok=True)

    def expect(self, state: str) -> None:
        assert (shown := status.of_study(self.study).state) == state, f"it shows as {shown}"

    def run(self, kills: int) -> None:
        design, kept = self.study.design, {}
        phases = EARLY + LATER + ([] if design.epochs else ["searching"])
        order = [p for _ in range(kills) for p in self.chance.sample(phases, len(phases))]
        victim = ""
        for number, wanted in enumerate(order[:kills], 1):
            if status.of_study(self.study).count("finished") > len(self.study.runs) - 3:
                wanted = self.chance.choice(EARLY)  # the study must last
            # Three deaths of one run's worker would rightly fail it.
            victim = self.chance.choice(["command", "both"] + ["worker"] * (victim != "worker"))
            self.kill(wanted, victim)
            if number % 10 == 0:
                self.stop("cancelled" if number % 20 else "interrupted")
            now = finished(self.study)
            assert kept.items() <= now.items(), "finished work was lost or done again"
            kept = now
            print(f"kill {number}: {len(now)} of {len(self.study.cells)} cells", file=sys.stderr)
        assert (self.command or start(self.study)).wait() == 0


def prepare(design: Design, home: Path) -> StudyPlan:
    os.environ["BIOSHIFT_HOME"] = str(home)
    study = plan(design)
    study.save()
    return study


def results(home: Path) -> dict[Path, bytes]:
    """Every weight, prediction and vector. The records hold times, which differ."""
    files = (file for file in home.glob("results/*/*") if file.name != manifest.RECORD)
    return {file.relative_to(home): file.read_bytes() for file in files}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--study", choices=DESIGNS, default="crossval")
    asked = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as folder:
        calm, stormy = Path(folder, "undisturbed"), Path(folder, "killed")
        undisturbed = start(prepare(DESIGNS[asked.study], calm))
        soak = Soak(prepare(DESIGNS[asked.study], stormy), asked.seed)
        try:
            soak.run(asked.kills)
            assert undisturbed.wait() == 0
        finally:
            for process in psutil.Process().children():
                process.kill()
        soak.expect("finished")
        assert results(stormy) == results(calm), "the results differ from the undisturbed run's"
        assert not [*stormy.glob("results/.draft-*"), *stormy.glob("work/*")], "litter is left"
        same = len(results(calm))
    print(f"{soak.kills.total()} kills of {len(soak.study.runs)} runs; {same} files are identical.")
    for place, title in enumerate(("Killed while", "Killed")):
        counts = Counter(kill[place] for kill in soak.kills.elements())
        print(f"{title}: " + "; ".join(f"{name} {n}" for name, n in counts.most_common()))
    if slowest := max(soak.stop_seconds, default=0):
        print(f"The slowest of {len(soak.stop_seconds)} stops took {slowest:.2f} s.")
        sys.exit(slowest > MOST_STOP_SECONDS)


if __name__ == "__main__":
    main()
