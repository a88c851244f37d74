"""Scores from counts that add up. The last axis holds true positives, false positives, misses.

A score with nothing to measure is NaN, never 0.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

THRESHOLD = 0.5  # a probability above it is a positive answer


def ratio(part: ArrayLike, whole: ArrayLike) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.true_divide(part, whole)


def precision(counts: np.ndarray) -> np.ndarray:
    return ratio(counts[..., 0], counts[..., 0] + counts[..., 1])


def recall(counts: np.ndarray) -> np.ndarray:
    return ratio(counts[..., 0], counts[..., 0] + counts[..., 2])


def f1(counts: np.ndarray) -> np.ndarray:
    return ratio(2 * counts[..., 0], 2 * counts[..., 0] + counts[..., 1] + counts[..., 2])


def mean_f1(counts: np.ndarray) -> np.ndarray:
    """Over the classes, on the axis before the counts, that are annotated or predicted."""
    scores = f1(counts)
    return ratio(np.nansum(scores, axis=-1), np.isfinite(scores).sum(axis=-1))


def confusion(rows: pd.DataFrame, documents: np.ndarray) -> np.ndarray:
    """For each of the sorted documents: true and false positives, then false and true negatives.

    `rows` has `document`, and `gold` and `predicted` as 0 or 1.
    """
    gold, predicted = rows.gold.to_numpy(np.int64), rows.predicted.to_numpy(np.int64)
    places = 4 * np.searchsorted(documents, rows.document) + 2 * (1 - predicted) + (1 - gold)
    return np.bincount(places, minlength=4 * len(documents)).reshape(-1, 4)
