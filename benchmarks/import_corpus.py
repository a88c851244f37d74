"""Time `bioshift corpus add` on made-up abstracts: python benchmarks/import_corpus.py [SIZE ...]

Exits non-zero if 50,000 take a minute or 2 GB, or if time grows faster than the corpus.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

SIZES = (12_500, 25_000, 50_000)
SENTENCES = 9  # with two mentions each: the size and density of a BC5CDR abstract
FILLER = ("the", "of", "patients", "dose", "was", "in", "study", "with", "rats", "β-cell", "mg")
MOST_SECONDS, MOST_GB, MOST_GROWTH = 60, 2, 1.5


def pubtator(size: int) -> Iterator[str]:
    chance = random.Random(0)
    for name in range(10_000_000, 10_000_000 + size):
        title = text = f"Report {name}."
        lines = []
        for _ in range(SENTENCES):
            text += " Here"
            for kind in ("Chemical", "Disease"):
                concept = f"{kind[0]}{chance.randrange(5000)}"
                text += " " + " ".join(chance.choices(FILLER, k=11)) + " "
                mention = f"{kind.lower()}{concept}"
                span = f"{len(text)}\t{len(text) + len(mention)}"
                lines.append(f"{name}\t{span}\t{mention}\t{kind}\t{concept}")
                text += mention
            text += "."
        concepts = [line.rpartition("\t")[2] for line in lines]
        lines += [f"{name}\tCID\t{concepts[i]}\t{concepts[i + 1]}" for i in (0, 2)]
        yield "\n".join([f"{name}|t|{title}", f"{name}|a|{text[len(title) + 1 :]}", *lines, "\n"])


def measure(size: int) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and peak memory in GB."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "abstracts.txt"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(pubtator(size))
        command = [
            sys.executable,
            "-m",
            "bioshift",
            "corpus",
            "add",
            str(path),
            "--name=big",
            "--json",
        ]
        started = time.perf_counter()
        with subprocess.Popen(
            command, env=os.environ | {"BIOSHIFT_HOME": folder}, stdout=subprocess.PIPE
        ) as process:
            assert process.stdout
            counts = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - started
    assert (counts["documents"], counts["mentions"]) == (size, 2 * SENTENCES * size), counts
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, usage.ru_utime + usage.ru_stime, peak / 1e9


def main() -> None:
    print("abstracts  seconds  CPU seconds  peak GB")
    rates, within_limits = [], True
    for size in sorted(map(int, sys.argv[1:] or SIZES)):
        seconds, cpu_seconds, gigabytes = measure(size)
        print(f"{size:9,}  {seconds:7.1f}  {cpu_seconds:11.1f}  {gigabytes:7.2f}", flush=True)
        rates.append(cpu_seconds / size)
        within_limits &= size > SIZES[-1] or (seconds < MOST_SECONDS and gigabytes < MOST_GB)
    sys.exit(
        0 if within_limits and rates[-1] < MOST_GROWTH * rates[0] else "Too slow or too large."
    )


if __name__ == "__main__":
    main()
