"""All that a sample with one class, or with no mention, can teach: always the same answer."""

from pathlib import Path
from typing import Any

import numpy as np

from bioshift import workspace
from bioshift.models.base import Model, Prediction
from bioshift.tasks.examples import Examples


class Constant(Model):
    def __init__(self, task: str) -> None:
        self.task, self.related = task, False

    def record(self) -> dict[str, Any]:
        return {"constant": True}

    def fit(self, examples: Examples) -> None:
        self.related = self.task == "relations" and bool(examples.table.gold.any())

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        if self.task == "relations":
            return Prediction(np.full(len(examples), float(self.related)))
        words = examples.table["stop"] - examples.table["first"]
        return Prediction(np.zeros(words.sum(), np.int64))

    def save(self, folder: Path) -> None:
        workspace.write_json(folder / "constant.json", self.related)

    def load(self, folder: Path) -> None:
        self.related = workspace.read_json(folder / "constant.json")
