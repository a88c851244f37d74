"""Tests that shuffle the corpora, since cells that share a corpus are not independent."""

import math
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.scoring.paired import TIE
from bioshift.stats.significance import Verdict
from bioshift.tasks.count_scores import ratio

FEWEST_CORPORA = 5
FEWEST_CELLS = 3
MOST_SHUFFLES = math.factorial(7)


@cache
def shuffles(corpora: int) -> np.ndarray:
    """Orders of the corpora, the true one first: all of them, or a seeded sample past seven."""
    if math.factorial(corpora) <= MOST_SHUFFLES:
        return np.array(list(permutations(range(corpora))))
    orders = np.tile(np.arange(corpora), (MOST_SHUFFLES, 1))
    orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)
    return orders


class Correlation(NamedTuple):
    rho: float
    cells: int
    p: float = np.nan  # two-sided

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(self.p)


def spearman(distances: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> Correlation:
    """Spearman's correlation of distances with scores, with ranks taken within groups.

    `distances` has a row for each shuffle, the true one first.
    """
    if len(scores) < FEWEST_CELLS:
        return Correlation(np.nan, len(scores))
    table = np.vstack([scores, distances]).round(12)  # a mean's last digits must not break a tie
    for group in np.unique(groups):
        ranks = pd.DataFrame(table[:, groups == group]).rank(axis=1).to_numpy()
        table[:, groups == group] = ranks - (ranks.shape[1] + 1) / 2
    sizes = np.linalg.norm(table, axis=1)
    rho = ratio(table[1:] @ table[0], sizes[1:] * sizes[0])
    if len(rho) == 1 or np.isnan(rho[0]):
        return Correlation(float(rho[0]), len(scores))
    return Correlation(float(rho[0]), len(scores), float(np.mean(abs(rho) >= abs(rho[0]) - TIE)))
