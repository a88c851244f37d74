"""Whether a model's score falls as a target's context vectors lie further from its source's."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.scoring.results import Results
from bioshift.stats.permutation import FEWEST_CORPORA, Correlation, shuffles, spearman
from bioshift.stats.transfer import ranking, recipe_of


class Correlations(NamedTuple):
    corpora: int
    between: Correlation  # off the diagonal
    within_source: Correlation
    with_diagonal: Correlation  # the paper's


def models_with_vectors(results: Results) -> list[str]:
    """The models that have context vectors, the best cross-corpus first.

    The transfer recipe comes last, since its scores are not those of its vectors.
    """
    measured = set(results.means.model[results.means.distance.notna()])
    order = dict.fromkeys([*ranking(results).index, *results.models])
    return sorted(
        filter(measured.__contains__, order), key=lambda m: recipe_of(results, m).reads_target
    )


def measured_cells(results: Results, model: str) -> pd.DataFrame:
    """The model's cells between corpora that it has been trained on, and so has a space for."""
    cells = results.means[(results.means.model == model) & results.means.distance.notna()]
    return cells[cells.target.isin(cells.source)]


@lru_cache(maxsize=64)
def correlations(results: Results, model: str) -> Correlations:
    """Spearman's, of distance with F1. Each p is two-sided, from shuffling the corpora."""
    cells = measured_cells(results, model)
    names = list(cells.source.unique())
    scores, distances = (
        cells.pivot(index="source", columns="target", values=name)
        .reindex(index=names, columns=names)
        .to_numpy(float)
        for name in ("lead", "distance")
    )
    scored = np.isfinite(scores)
    between = scored & ~np.eye(len(names), dtype=bool)
    corpora = int((between.any(axis=0) | between.any(axis=1)).sum())
    can_test = corpora >= FEWEST_CORPORA and np.isfinite(distances).all()
    orders = shuffles(len(names)) if can_test else np.arange(len(names))[None]
    shuffled = distances[orders[:, :, None], orders[:, None, :]]
    rows = np.indices(scores.shape)[0]
    return Correlations(
        corpora,
        spearman(shuffled[:, between], scores[between], 0 * rows[between]),
        spearman(shuffled[:, between], scores[between], rows[between]),
        spearman(shuffled[:1, scored], scores[scored], 0 * rows[scored]),
    )


class Separation(NamedTuple):
    share: float  # of points whose nearest neighbour is in their own corpus
    if_mixed: float
    furthest: str  # the corpus with the highest such share
    its_share: float


def separation(points: pd.DataFrame) -> Separation | None:
    """How far apart a map's corpora lie, by `target` and `neighbour`. None with only one corpus."""
    if len(sizes := points.target.value_counts(normalize=True)) < 2:
        return None
    is_own = points.neighbour == points.target
    shares = is_own.groupby(points.target).mean()
    return Separation(is_own.mean(), (sizes**2).sum(), shares.idxmax(), shares.max())
