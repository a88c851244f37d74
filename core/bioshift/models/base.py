"""What every model, neural or not, gives the worker."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from bioshift.tasks.examples import Examples

Report = Callable[[str, float, list[float]], None]  # the stage, its fraction, the losses so far


class Prediction(NamedTuple):
    values: np.ndarray  # each pair's probability of being related, or each word's tag
    vectors: np.ndarray | None = None  # each example's context vector
    subword_counts: np.ndarray | None = None  # for each word, how many subword pieces it has
    subword_tags: np.ndarray | None = None
    confidence: np.ndarray | None = None  # the probability of each word's tag


class Model(Protocol):
    def record(self) -> dict[str, Any]:
        """What there is to say of its training."""
        return {}

    def fit(self, examples: Examples) -> None: ...

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction: ...

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None: ...


def type_words(entity_type: str) -> str:
    return " " + entity_type.replace("_", " ").lower()
