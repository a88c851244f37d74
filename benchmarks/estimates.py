"""The launch form's estimate beside the time taken: python benchmarks/estimates.py

Each study is estimated in a workspace that has timed nothing, and after the studies above it.
"""

import os
import tempfile
from pathlib import Path

from measuring import BIOSHIFT, measure

from bioshift.studies import estimate, presets
from bioshift.studies.design import Design

STUDIES = {
    "quick, relations": presets.quick(("maccrobat", "chia")),
    "quick, three others": presets.quick(("bioinfer", "phaedra", "chemprot")),
    "quick, entities": presets.quick(("ncbi-disease", "psytar", "maccrobat"), "entities"),
    "lstm-ca": Design(corpora=("drugprot-dev", "bioinfer"), models=("lstm-ca",), epochs=2),
    "bert-tiny, folds": Design("crossval", "entities", ("chia",), ("bert-tiny",), epochs=1),
    "minilm": Design(corpora=("chemprot",), models=("minilm",), max_train=700, max_test=2000),
    "distilbert": Design(
        "transfer", "entities", ("ncbi-disease",), ("distilbert",), max_train=400, max_test=500
    ),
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
