"""Whether two trained models differ on the same documents."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bioshift.scoring.paired import contrast
from bioshift.stats.significance import Verdict
from bioshift.tasks.scorer import Tally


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
    first, second = Tally(score, a), Tally(score, b)
    _, low, high, p = contrast({0: first}, {0: second}).tested()
    return Paired(first.total(), second.total(), low, high, p, len(a))
