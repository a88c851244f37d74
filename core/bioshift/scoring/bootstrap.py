"""95% intervals from resampling a target's groups of documents.

A column's cells share their resamples, so the difference between two of them is paired.
"""

from functools import lru_cache
from itertools import permutations

import numpy as np
import pandas as pd

from bioshift.scoring.results import Results
from bioshift.studies.kinds.base import Draws
from bioshift.tasks.scorer import LEAD

RESAMPLES = 1000
FEWEST_GROUPS = 5  # with fewer, resamples repeat themselves and the interval is far too narrow
Interval = tuple[str, str, str, str, float, float]


def weights(groups: np.ndarray) -> np.ndarray:
    """Resample x document: how often each was drawn. All NaN if the groups are too few.

    `groups` has a number for each document; a group is drawn whole.
    """
    return _weights(tuple(groups.tolist()))


@lru_cache(maxsize=16)
def _weights(groups: tuple[int, ...]) -> np.ndarray:
    names, group_of = np.unique(groups, return_inverse=True)
    if len(names) < FEWEST_GROUPS:
        return np.full((RESAMPLES, len(groups)), np.nan, np.float32)
    evenly = np.full(len(names), 1 / len(names))
    drawn = np.random.default_rng(0).multinomial(len(names), evenly, RESAMPLES)
    return drawn.astype(np.float32)[:, group_of]


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The 95% interval of a score's resamples. One that holds nothing to score is passed over."""
    scored = draws[np.isfinite(draws)]
    low, high = np.quantile(scored, [0.025, 0.975]).tolist() if len(scored) else [np.nan] * 2
    return low, high


def intervals(draws: Draws) -> list[Interval]:
    return [(*key, *interval(values)) for key, values in draws.items()]


def seed_noise(scores: np.ndarray, size: int, chance: np.random.Generator) -> np.ndarray:
    """Draws of how far the mean of these seeds' scores may be from that of all seeds.

    They follow Student's t: drawing from the few seeds themselves would understate it.
    """
    if len(scores) < 2:
        return np.zeros(size)
    return scores.std(ddof=1) / np.sqrt(len(scores)) * chance.standard_t(len(scores) - 1, size)


def gaps(draws: Draws, results: Results) -> pd.DataFrame:
    """Intervals for each model's cross-corpus mean, and for each difference of two such means.

    With several seeds they allow for chance in training too. The differences' intervals hold for
    all pairs at once, since the model that others are set against is chosen by its score.
    """
    comparable = results.comparable("out")
    runs = results.runs.merge(comparable.index.to_frame(index=False))
    by_seed = runs.groupby(["model", "seed"]).lead.mean(skipna=False)
    chance, means = np.random.default_rng(0), {}
    for model in comparable if len(comparable) else ():
        means[model] = np.mean([draws[model, a, b, LEAD] for a, b in comparable.index], axis=0)
        means[model] += seed_noise(by_seed[model].dropna().to_numpy(), RESAMPLES, chance)
    rows = [(model, "", *interval(mean)) for model, mean in means.items()]
    pairs = list(permutations(means, 2))
    observed = np.array([(comparable[a] - comparable[b]).mean() for a, b in pairs])
    differences = np.reshape([means[a] - means[b] for a, b in pairs], (-1, RESAMPLES))
    reaches = _joint_reach(np.abs(differences - observed[:, None]))
    for pair, gap, reach in zip(pairs, observed, reaches, strict=True):
        rows.append((*pair, gap - reach, gap + reach))
    return pd.DataFrame(rows, columns=["model", "against", "low", "high"])


def _joint_reach(errors: np.ndarray) -> np.ndarray:
    """For pair x resample errors, each pair's bound such that 95% of resamples break none."""
    errors = errors[:, np.isfinite(errors).all(axis=0)]
    if not errors.size:
        return np.full(len(errors), np.nan)
    alone = np.quantile(errors, 0.95, axis=1).clip(min=1e-9)
    return alone * max(1, np.quantile((errors / alone[:, None]).max(axis=0), 0.95))
