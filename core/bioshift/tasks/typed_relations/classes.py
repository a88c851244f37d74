"""A model's classes. Class 0 is no relation; a directed type has one class for each direction."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from bioshift.tasks.count_scores import THRESHOLD
from bioshift.tasks.relations.matching import NONE

ARROWS = {1: " →", -1: " ←", 0: ""}  # end a class's name


def name(label: str, direction: int) -> str:
    return label + ARROWS[direction]


def parsed(class_name: str) -> tuple[str, int]:
    """Its relation type and direction."""
    direction = next(way for way, arrow in ARROWS.items() if class_name.endswith(arrow))
    return class_name.removesuffix(ARROWS[direction]), direction


def of_types(types: Iterable[str], directed: Collection[str]) -> tuple[str, ...]:
    return tuple(
        sorted(
            name(label, way) for label in types for way in ((1, -1) if label in directed else (0,))
        )
    )


def mirrored(classes: Sequence[str]) -> list[int]:
    """For class 0 and each of these, the class that it becomes when head and tail are swapped."""
    swapped = (name(label, -direction) for label, direction in map(parsed, classes))
    return [0, *(1 + list(classes).index(each) for each in swapped)]


def numbers(table: pd.DataFrame, classes: Sequence[str]) -> np.ndarray:
    """Each example's class: its `gold` if the task has no types, or by its `gold_class`."""
    if not classes:
        return table.gold.to_numpy()
    return pd.Index(classes).get_indexer(table.gold_class) + 1


def decided(probabilities: np.ndarray, classes: Sequence[str]) -> dict[str, object]:
    """From example x class: the `score` of being related at all, a `label` and a `direction`.

    A type's two directions count together in choosing it.
    """
    labels, directions = map(np.array, zip(*map(parsed, classes), strict=True))
    positive, same_type = probabilities[:, 1:], labels[:, None] == labels
    of_best_type = same_type[(positive @ same_type).argmax(axis=1)]
    best = np.where(of_best_type, positive, -1).argmax(axis=1)
    score = (1 - probabilities[:, 0]).astype(np.float32)
    return {
        "score": score,
        "label": pd.array(np.where(score > THRESHOLD, labels[best], NONE), "str"),
        "direction": np.where(score > THRESHOLD, directions[best], 0),
    }
