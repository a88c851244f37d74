"""Two models on the same documents: whether they differ, and on which examples."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.inspection import cases
from bioshift.inspection.cases import MISTAKES, Case
from bioshift.reporting.findings import Finding, interval, percent, points, sentences
from bioshift.reporting.sections.domains import TIE
from bioshift.scoring import bootstrap
from bioshift.scoring.measures import Measured, Tally
from bioshift.stats.significance import ALPHA
from bioshift.studies.study import Cell
from bioshift.tasks import subsets
from bioshift.wording import p_clause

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


def rivals(case: Case) -> list[Cell]:
    """Other models' scored cells with the same training data and test documents."""
    own = case.cell
    return [
        cell
        for cell in case.column.cells
        if (cell.source, cell.seed, cell.labelled) == (own.source, own.seed, own.labelled)
        if cell.model != own.model and not case.column.why_empty(cell)
    ]


@lru_cache(maxsize=16)
def paired_test(first: Case, second: Case) -> Paired:
    """A randomisation test, which swaps the two models' answers on whole groups of documents."""
    column, score = first.column, first.score
    groups = subsets.groups(column.corpus_id)
    names = np.unique(groups[column.documents])
    a, b = (
        case.counts(np.searchsorted(names, groups[case.items.document]), len(names))
        for case in (first, second)
    )
    tallies = {
        case.cell: Measured({"f1": Tally(score, counts)}, {}, [])
        for case, counts in ((first, a), (second, b))
    }
    draws = bootstrap.resampled(tallies, names)
    key, other = draws
    ends = bootstrap.interval(draws[key] - draws[other])
    moved = _moved((b - a)[(a != b).any(axis=1)].astype(float))
    gaps = abs(score(a.sum(axis=0) + moved) - score(b.sum(axis=0) - moved))
    p = float(np.mean(gaps >= gaps[0] - TIE))
    scores = float(score(a.sum(axis=0))), float(score(b.sum(axis=0)))
    return Paired(*scores, *ends, p, len(names))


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


def only_wrong(case: Case, other: Case) -> pd.DataFrame:
    """The examples in which this model makes a mistake and the other makes none."""
    own, others = (c.items[c.items.outcome.isin(MISTAKES)] for c in (case, other))
    return cases.examples_of(case, own[~own.example.isin(others.example)])


def difference(first: Case, second: Case) -> Finding:
    test, a, b = paired_test(first, second), first.cell.model, second.cell.model
    scores = f"{percent(test.first)} against {percent(test.second)} {first.measure}"
    side = "ahead of" if test.first > test.second else "behind"
    verdict = f"{a} is {points(test.first - test.second)} {side} {b}"
    if test.p >= ALPHA:
        verdict = f"{a} and {b} cannot be told apart"
    ends = interval(test.low, test.high)
    return Finding(
        f"{verdict} on these documents: {scores} ({p_clause(test.p)}).",
        sentences(
            f"Difference: {ends}." * bool(ends),
            f"The test is paired over {test.groups:,} documents, or groups of them. It compares "
            "these two trained models, and does not count chance in training.",
        ),
    )
