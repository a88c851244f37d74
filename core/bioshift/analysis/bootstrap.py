"""95% intervals from resampling a target's groups of documents.

A column's cells share their resamples, so the difference between two of them is paired.
"""

from itertools import permutations

import numpy as np
import pandas as pd

from bioshift.analysis.results import PLACE

RESAMPLES = 1000
FEWEST_GROUPS = 5  # with fewer, resamples repeat themselves and the interval is far too narrow
Place = tuple[str, str, str]
Draws = dict[Place, np.ndarray]  # a cell's score in each resample, averaged over its seeds


def weights(groups: np.ndarray) -> np.ndarray:
    """Resample x document: how often each was drawn. All NaN if the groups are too few."""
    names, group_of = np.unique(groups, return_inverse=True)
    if len(names) < FEWEST_GROUPS:
        return np.full((RESAMPLES, len(groups)), np.nan, np.float32)
    evenly = np.full(len(names), 1 / len(names))
    drawn = np.random.default_rng(0).multinomial(len(names), evenly, RESAMPLES)
    return drawn.astype(np.float32)[:, group_of]


def interval(draws: np.ndarray | None) -> list[float]:
    """A resample that holds nothing to score is passed over."""
    if draws is None or not np.isfinite(draws).any():
        return [np.nan, np.nan]
    return np.quantile(draws[np.isfinite(draws)], [0.025, 0.975]).tolist()


def intervals(scores: Draws, drops: Draws) -> pd.DataFrame:
    rows = [(*place, *interval(scores[place]), *interval(drops.get(place))) for place in scores]
    return pd.DataFrame(rows, columns=[*PLACE, "low", "high", "drop_low", "drop_high"])


def gaps(scores: Draws, comparable: pd.DataFrame) -> pd.DataFrame:
    """Intervals for each model's mean over these cells, and for each difference of two means."""
    means = {
        model: np.mean([scores[model, source, target] for source, target in comparable.index], 0)
        for model in (comparable if len(comparable) else ())
    }
    rows = [(model, "", *interval(mean)) for model, mean in means.items()]
    rows += [(a, b, *interval(means[a] - means[b])) for a, b in permutations(means, 2)]
    return pd.DataFrame(rows, columns=["model", "against", "low", "high"])
