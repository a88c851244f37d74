"""The statistical tests, on plain arrays. docs/significance.md gives the formulas.

SciPy's statistics take most of a second to import, so each function imports what it needs.
"""

from enum import StrEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ALPHA = 0.05
T_TESTS = {"nadeau-bengio": "Nadeau and Bengio's", "paper": "Grandvalet and Bengio's"}
PAPER_FOLD_CORRELATION = 0.35


class Verdict(StrEnum):
    """What a test showed."""

    SIGNIFICANT = auto()
    UNDECIDED = auto()
    UNDERPOWERED = auto()  # it could not have reached significance, whatever the scores
    UNTESTED = auto()

    @classmethod
    def of(cls, p: float, floor: float = 0.0) -> "Verdict":
        """The verdict for a p-value, which is NaN without a test, and the least possible p."""
        if np.isnan(p):
            return cls.UNTESTED
        if p < ALPHA:
            return cls.SIGNIFICANT
        return cls.UNDERPOWERED if floor >= ALPHA else cls.UNDECIDED


def settled(values: ArrayLike) -> Floats:
    """Values without their floating-point noise, so that 0.3 − 0.2 ties with 0.2 − 0.1."""
    return np.round(np.asarray(values, dtype=float), 12) + 0.0  # adding zero turns −0 into 0


class TTest(NamedTuple):
    difference: Floats
    low: Floats
    high: Floats
    t: Floats
    p: Floats


def cross_validation_t(differences: ArrayLike, form: str = "nadeau-bengio") -> TTest:
    """Test paired differences, one a fold along the last axis, with NaN for a failed fold.

    Differences that never vary give no estimate of the noise, so their interval and p are NaN.
    """
    from scipy import special

    values = settled(differences)
    present = ~np.isnan(values)
    k = present.sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=-1) / k
        variance = np.nansum(settled(values - mean[..., None]) ** 2, axis=-1) / (k - 1)
        if form == "paper":
            share = 1 / (k * (1 - PAPER_FOLD_CORRELATION))
        else:
            # A failed fold changes k, but not how much the training sets overlap.
            share = 1 / k + np.divide(1, values.shape[-1] - 1)
        error = np.sqrt(np.where(variance > 0, variance * share, np.nan))
    t = mean / error
    reach = special.stdtrit(k - 1, 1 - ALPHA / 2) * error
    return TTest(mean, mean - reach, mean + reach, t, 2 * special.stdtr(k - 1, -np.abs(t)))


def doubled_ranks(values: Floats) -> NDArray[np.intp]:
    """Twice each value's rank, smallest first: the mean rank of a tie is then a whole number."""
    ordered = np.sort(values)
    return ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1


@lru_cache(maxsize=256)
def _rank_sum_cdf(ranks: tuple[int, ...]) -> Floats:
    """P(sum ≤ s) for every s, when a coin decides whether each rank counts."""
    chances = np.zeros(sum(ranks) + 1)
    chances[0] = 1
    for rank in ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return chances.cumsum()


class SignedRanks(NamedTuple):
    p: float
    direction: int  # +1 when the positive differences hold the larger ranks


def wilcoxon(differences: ArrayLike) -> SignedRanks:
    """Wilcoxon's two-sided signed-rank test, without the zeros, and exact even with ties."""
    values = settled(differences)
    values = values[values != 0]
    ranks = doubled_ranks(np.abs(values))
    above, below = int(ranks[values > 0].sum()), int(ranks[values < 0].sum())
    tail = _rank_sum_cdf(tuple(sorted(ranks.tolist())))[min(above, below)]
    return SignedRanks(min(1.0, 2 * float(tail)), int(np.sign(above - below)))


def wilcoxon_floor(corpora: ArrayLike) -> Floats:
    """The smallest p that the test can give: that of one model winning on every corpus."""
    return np.minimum(1.0, 2.0 ** (1 - np.asarray(corpora)))


def corpora_needed(comparisons: int) -> int:
    """The fewest corpora over which Wilcoxon's test, Holm-corrected, can be significant."""
    return int(np.log2(comparisons / ALPHA)) + 2


class MedianDifference(NamedTuple):
    difference: float
    low: float
    high: float
    confidence: float


def hodges_lehmann(differences: ArrayLike) -> MedianDifference:
    """The median difference, and the interval that goes with Wilcoxon's test.

    Under six differences no 95% interval exists. Their whole range is given, with its confidence.
    """
    values = settled(differences)
    first, second = np.triu_indices(len(values))
    averages = np.sort(settled((values[first] + values[second]) / 2))
    tails = _rank_sum_cdf(tuple(range(1, len(values) + 1)))
    cut = max(0, int(tails.searchsorted(ALPHA / 2)) - 1)
    low, high = (averages[cut], averages[-1 - cut]) if len(values) > 1 else (np.nan, np.nan)
    return MedianDifference(
        float(np.median(averages)), float(low), float(high), 1 - 2 * float(tails[cut])
    )


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down correction. A NaN stays NaN, and does not count as a test."""
    p = np.asarray(p_values, dtype=float)
    tests = int((~np.isnan(p)).sum())
    order = np.argsort(p)[:tests]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(tests, 0, -1)))
    return corrected


def ranks_by_corpus(scores: ArrayLike) -> Floats:
    """Each model's rank in each row of a corpus x model table. The best is 1."""
    return np.array([doubled_ranks(-row) / 2 for row in settled(scores)])


class Friedman(NamedTuple):
    statistic: float
    p: float
    floor: float  # the p of the same order on every corpus


def friedman(scores: ArrayLike) -> Friedman:
    """Friedman's test on a corpus x model table, corrected for ties. NaN if every row is a tie."""
    from scipy import special

    ranks = ranks_by_corpus(scores)
    corpora, models = ranks.shape
    centred = ranks - (models + 1) / 2
    spread = (centred**2).sum()
    statistic = (models - 1) * (centred.sum(axis=0) ** 2).sum() / spread if spread else np.nan
    p, floor = special.chdtrc(models - 1, [statistic, corpora * (models - 1)])
    return Friedman(float(statistic), float(p), float(floor))


def _rank_error(models: int, corpora: int) -> float:
    return float(np.sqrt(models * (models + 1) / (12 * corpora)))


def nemenyi(mean_ranks: ArrayLike, corpora: int) -> Floats:
    """Nemenyi's p for every pair of models, as a square table. It allows for all pairs already."""
    from scipy.stats import studentized_range

    ranks = np.asarray(mean_ranks, dtype=float)
    gaps, places = np.unique(settled(np.abs(ranks[:, None] - ranks)), return_inverse=True)
    return studentized_range.sf(gaps / _rank_error(len(ranks), corpora), len(ranks), np.inf)[places]


@cache
def critical_difference(models: int, corpora: int) -> float:
    """The gap in mean rank at which Nemenyi's p falls to ALPHA."""
    from scipy.stats import studentized_range

    return float(studentized_range.isf(ALPHA, models, np.inf)) * _rank_error(models, corpora)


def unseparated_runs(p_values: Floats) -> list[tuple[int, int]]:
    """The diagram's bars, as (first, last) positions, from the p-values of models in rank order.

    Bars may overlap: where A ties B and B ties C but A beats C, there are two.
    """
    runs: list[tuple[int, int]] = []
    for first, row in enumerate(p_values):
        last = int(np.flatnonzero(row >= ALPHA).max())
        if last > first and (not runs or last > runs[-1][1]):
            runs.append((first, last))
    return runs
