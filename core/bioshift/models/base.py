"""What every model, neural or not, gives the worker. Users' own models subclass `Model`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from bioshift.tasks.examples import Examples

StageReport = Callable[
    [str, float, list[float]], None
]  # the stage, its fraction, the losses so far


class Pretrained(NamedTuple):
    """The files that a network starts from."""

    path: Path  # an encoder's folder, or a file of word vectors
    revision: str = ""  # tells the contents of one path apart


class Prediction(NamedTuple):
    # Each pair's probability of being related, or of each class if it is typed; or each word's tag.
    values: np.ndarray
    vectors: np.ndarray | None = None  # each example's context vector
    subword_counts: np.ndarray | None = None  # for each word, how many subwords it has
    subword_tags: np.ndarray | None = None
    confidence: np.ndarray | None = None  # the probability of each word's tag


class Model(Protocol):
    def record(self) -> dict[str, Any]:
        """What there is to say of its training."""
        return {}

    def fit(self, examples: Examples) -> None:
        """Train on the examples, whose labels are in `table.gold` or `spans`."""

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        """An answer for each example, and if asked its context vector."""
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Write what was learnt into an empty folder."""

    def load(self, folder: Path) -> None:
        """Read what `save` wrote."""


def type_words(entity_type: str) -> str:
    return " " + entity_type.replace("_", " ").lower()
