"""Time one study on one worker and on two, a thread each: python benchmarks/cluster.py [SECONDS]

The study is sized to take one worker about SECONDS (default 60), so all of it ends within two
minutes. Times are of the whole command, with the cluster's start and end. It needs two idle cores,
and exits non-zero if the cells differ or two workers are less than 1.7 times as fast.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

LEAST_SPEED_UP = 1.7
SEEDS, TRIAL_EPOCHS = 8, 4
STUDY = ("transfer", "--corpus", "sample-abstracts", "--model", "bert-tiny", "--threads", "1")


def timed(home: Path, *options: object) -> tuple[float, dict[str, Any]]:
    environment = os.environ | {"BIOSHIFT_HOME": str(home)}
    command = [sys.executable, "-m", "bioshift", *STUDY, "--json", *map(str, options)]
    started = time.monotonic()
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    if ended.returncode:
        sys.exit(ended.stderr)
    return time.monotonic() - started, json.loads(ended.stdout)


def seconds_an_epoch(home: Path) -> float:
    """From the second of two runs, since the first pays for imports."""
    timed(home, "--seeds", 2, "--epochs", TRIAL_EPOCHS)
    records = (json.loads(file.read_bytes()) for file in home.glob("results/*/result.json"))
    return min(record["seconds"] for record in records if record.get("epochs")) / TRIAL_EPOCHS


def main(seconds: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        epochs = max(1, round(seconds / SEEDS / seconds_an_epoch(Path(folder, "trial"))))
        size = ("--seeds", SEEDS, "--epochs", epochs)
        (one, alone), (two, together) = (
            timed(Path(folder, str(workers)), *size, "--cluster", f"local:{workers}")
            for workers in (1, 2)
        )
    same = alone["cells"] == together["cells"]
    print(
        f"{SEEDS} runs of {epochs} epochs: one worker {one:.1f} s, two {two:.1f} s, "
        f"{one / two:.2f} times as fast. The cells {'are the same' if same else 'DIFFER'}."
    )
    sys.exit(not same or one / two < LEAST_SPEED_UP)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
