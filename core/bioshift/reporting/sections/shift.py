"""Whether a model's score falls as a target's context vectors lie further from its source's."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.reporting.findings import Finding, sentences, signed
from bioshift.reporting.sections.domains import TIE, shuffles
from bioshift.reporting.sections.transfer import ranking, recipe_note, uses_recipe
from bioshift.scoring.results import Results
from bioshift.stats.significance import ALPHA
from bioshift.tasks.count_scores import ratio
from bioshift.wording import counted, p_clause

FEWEST_CORPORA = 5
FEWEST_CELLS = 3
CORRELATION_COLUMNS = [
    *("Model", "ρ off the diagonal", "Cells", "p", "ρ within sources", "p within sources"),
    *("ρ with the diagonal", "Cells with it"),
]


class Correlation(NamedTuple):
    rho: float
    cells: int
    p: float = np.nan


class Correlations(NamedTuple):
    corpora: int
    between: Correlation  # off the diagonal
    within_source: Correlation
    with_diagonal: Correlation  # the paper's


def models_with_vectors(results: Results) -> list[str]:
    """Best out of domain first, but the transfer recipe last: its scores are not its vectors'."""
    measured = set(results.means.model[results.means.distance.notna()])
    order = dict.fromkeys([*ranking(results).index, *results.models])
    return sorted(filter(measured.__contains__, order), key=lambda m: uses_recipe(results, m))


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
        for name in ("f1", "distance")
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


def spearman(distances: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> Correlation:
    """`distances` has a row for each shuffle, the true one first. Ranks are taken within groups."""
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


def distance_and_score(results: Results, model: str) -> Finding:
    found = correlations(results, model)
    between, within, paper = found.between, found.within_source, found.with_diagonal
    if np.isnan(between.rho):
        return Finding(
            f"{model} has too few differing cells to correlate distance with F1.",
            "That takes three corpora, and a verdict takes five.",
        )
    value = f"Spearman's ρ is {signed(between.rho, 2)} over {between.cells} out-of-domain cells"
    if np.isnan(between.p):
        opening = f"{counted(found.corpora, 'corpus')} are too few to say whether distance predicts"
        sentence = f"{opening} {model}'s score: that takes five. {value}."
    else:
        verdict = "falls" if between.rho < 0 else "rises"
        opening = f"{model}'s score {verdict} with the distance between corpora"
        if between.p >= ALPHA:
            opening = f"Distance between corpora does not clearly predict {model}'s score"
        sentence = f"{opening}: {value} ({p_clause(between.p)})."
    return Finding(
        sentence,
        sentences(
            f"The cells are not independent, so p comes from shuffling the {found.corpora} corpora."
            * bool(np.isfinite(between.p)),
            f"Comparing only cells with the same source, ρ is {signed(within.rho, 2)}."
            * bool(np.isfinite(within.rho)),
            f"Adding the in-domain cells, as the paper does, gives {signed(paper.rho, 2)}, but "
            "their distance is 0 by definition.",
            recipe_note(results, model),
        ),
    )


def correlation_table(results: Results) -> pd.DataFrame:
    rows = []
    for model in models_with_vectors(results):
        _, between, within, paper = correlations(results, model)
        rows.append((model, *between, within.rho, within.p, paper.rho, paper.cells))
    return pd.DataFrame(rows, columns=CORRELATION_COLUMNS)
