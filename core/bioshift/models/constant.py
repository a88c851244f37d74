"""All that a sample with one class, or with no mention, can teach: always the same answer."""

from pathlib import Path
from typing import Any

from bioshift import workspace
from bioshift.models.base import Model, Prediction
from bioshift.tasks.base import Task
from bioshift.tasks.examples import Examples


class Constant(Model):
    def __init__(self, task: Task) -> None:
        self.task, self.positive = task, False

    def record(self) -> dict[str, Any]:
        return {"constant": True}

    def fit(self, examples: Examples) -> None:
        self.positive = "gold" in examples.table and bool(examples.table.gold.any())

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        return Prediction(self.task.constant(examples, self.positive))

    def save(self, folder: Path) -> None:
        workspace.write_json(folder / "constant.json", self.positive)

    def load(self, folder: Path) -> None:
        self.positive = workspace.read_json(folder / "constant.json")
