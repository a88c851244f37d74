"""95% intervals from resampling a target's groups of documents.

A column's cells share their resamples, so the difference between two of them is paired.
"""

from collections import defaultdict
from itertools import permutations

import numpy as np
import pandas as pd

from bioshift.analysis.measures import Measured
from bioshift.analysis.results import PLACE
from bioshift.studies.study import Cell

RESAMPLES = 1000
FEWEST_GROUPS = 5  # with fewer, resamples repeat themselves and the interval is far too narrow
# (model, source, target, score) -> that score in each resample, averaged over the seeds
Draws = dict[tuple[str, str, str, str], np.ndarray]


def resampled(measured: dict[Cell, Measured], groups: np.ndarray) -> Draws:
    """Every score of a column's cells, and their drops. `groups` numbers each scored document's."""
    weights, by_seed = _weights(groups), defaultdict(list)
    for cell, one in measured.items():
        draws = {
            name: tally.score(weights @ tally.counts.astype(np.float32))
            for name, tally in one.tallies.items()
        }
        if "own_f1" in draws:
            draws["drop"] = draws["f1"] - draws.pop("own_f1")
        for name, values in draws.items():
            by_seed[cell.model, cell.source, cell.target, name].append(values)
    return {key: np.mean(seeds, axis=0) for key, seeds in by_seed.items()}


def _weights(groups: np.ndarray) -> np.ndarray:
    """Resample x document: how often each was drawn. All NaN if the groups are too few."""
    names, group_of = np.unique(groups, return_inverse=True)
    if len(names) < FEWEST_GROUPS:
        return np.full((RESAMPLES, len(groups)), np.nan, np.float32)
    evenly = np.full(len(names), 1 / len(names))
    drawn = np.random.default_rng(0).multinomial(len(names), evenly, RESAMPLES)
    return drawn.astype(np.float32)[:, group_of]


def _interval(draws: np.ndarray) -> list[float]:
    """A resample that holds nothing to score is passed over."""
    scored = draws[np.isfinite(draws)]
    return np.quantile(scored, [0.025, 0.975]).tolist() if len(scored) else [np.nan, np.nan]


def intervals(draws: Draws) -> pd.DataFrame:
    rows = [(*key, *_interval(values)) for key, values in draws.items()]
    return pd.DataFrame(rows, columns=[*PLACE, "score", "low", "high"])


def gaps(draws: Draws, comparable: pd.DataFrame) -> pd.DataFrame:
    """Intervals for each model's mean F1 over these cells, and for each difference of two means."""
    means = {
        model: np.mean([draws[model, a, b, "f1"] for a, b in comparable.index], axis=0)
        for model in (comparable if len(comparable) else ())
    }
    rows = [(model, "", *_interval(mean)) for model, mean in means.items()]
    rows += [(a, b, *_interval(means[a] - means[b])) for a, b in permutations(means, 2)]
    return pd.DataFrame(rows, columns=["model", "against", "low", "high"])
