"""The launch form's estimate beside the time taken: python benchmarks/estimates.py

Each study is estimated in a workspace that has timed nothing, and after the studies above it.
"""

import os
import tempfile
from pathlib import Path

from measuring import BIOSHIFT, measure

from bioshift.studies import estimate, presets
from bioshift.studies.design import Design

# None of these is among the runs of `throughput.py`.
STUDIES = {
    "quick, samples": presets.quick(presets.SAMPLES),
    "quick, relations": presets.quick(("bc5cdr", "phaedra-ade", "drugprot-dev")),
    "quick, entity folds": presets.quick(("bioinfer", "nlmchem-test"), "entities", "crossval"),
    "lstm-ca and cnn-a": Design(corpora=("phaedra",), models=("lstm-ca", "cnn-a"), epochs=3),
    "minilm, fast": Design(
        "transfer", "entities", ("maccrobat",), ("minilm",), recipe="fast", max_train=2000
    ),
    "roberta": Design(corpora=("chia",), models=("roberta",), max_train=128, max_test=300),
}


def expected(design: Design, home: Path) -> float:
    os.environ["BIOSHIFT_HOME"] = str(home)
    return estimate.of_design(design).seconds


def main(folder: Path) -> None:
    for name, design in STUDIES.items():
        guesses = [expected(design, folder / home) for home in ("unused", "used")]
        (folder / "study.toml").write_text(design.to_toml())
        taken = measure(*BIOSHIFT, "run", folder / "study.toml").seconds
        first, later = (f"{guess:.0f} s ({guess / taken - 1:+.0%})" for guess in guesses)
        print(f"{name:22}{taken:4.0f} s  untimed: {first}  after those above: {later}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
