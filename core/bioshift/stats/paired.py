"""Whether two trained models differ on the same documents."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from bioshift.scoring import bootstrap
from bioshift.stats.significance import TIE, Verdict
from bioshift.tasks.scorer import Tally

SWAPS = 9999
SWAPS_AT_ONCE = 500
MOST_ENUMERATED = 13  # groups; with no more, every way of swapping them is tried


class Paired(NamedTuple):
    first: float
    second: float
    low: float  # of the 95% interval of the first less the second
    high: float
    p: float  # two-sided
    groups: int

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(self.p)


def randomisation_test(
    a: np.ndarray, b: np.ndarray, score: Callable[[np.ndarray], np.ndarray]
) -> Paired:
    """Swaps the two models' answers on whole groups of documents.

    `a` and `b` have a row of counts for each group, whose sums `score` takes.
    """
    weights = bootstrap.weights(np.arange(len(a)))
    first, second = Tally(score, a), Tally(score, b)
    ends = bootstrap.interval(first.resampled(weights) - second.resampled(weights))
    moved = _moved((b - a)[(a != b).any(axis=1)].astype(float))
    gaps = abs(score(a.sum(axis=0) + moved) - score(b.sum(axis=0) - moved))
    p = float(np.mean(gaps >= gaps[0] - TIE))
    return Paired(first.total(), second.total(), *ends, p, len(a))


def _moved(differences: np.ndarray) -> np.ndarray:
    """The counts that each swap moves from one model to the other. The first swaps nothing."""
    groups = len(differences)
    if groups <= MOST_ENUMERATED:
        return np.array(list(product((0, 1), repeat=groups))) @ differences
    chance = np.random.default_rng(0)
    blocks = [
        chance.integers(2, size=(min(SWAPS_AT_ONCE, SWAPS - done), groups)) @ differences
        for done in range(0, SWAPS, SWAPS_AT_ONCE)
    ]
    return np.vstack([np.zeros(4), *blocks])
