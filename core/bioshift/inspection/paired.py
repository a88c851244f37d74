"""Two models on the same documents: whether they differ, and on which examples."""

from functools import lru_cache

import numpy as np
import pandas as pd

from bioshift.inspection.cases import Case
from bioshift.stats.paired import Paired, randomisation_test
from bioshift.studies.runs import Cell
from bioshift.tasks import subsets
from bioshift.tasks.inspector import MISTAKES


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
    """Whether two cells of one column differ."""
    column = first.column
    groups = subsets.groups(column.corpus_id)
    names = np.unique(groups[column.documents])
    a, b = (
        case.counts(np.searchsorted(names, groups[case.items.document]), len(names))
        for case in (first, second)
    )
    return randomisation_test(a, b, first.score)


def only_wrong(case: Case, other: Case) -> pd.DataFrame:
    """The examples in which this model makes a mistake and the other makes none."""
    own, others = (c.items[c.items.outcome.isin(MISTAKES)] for c in (case, other))
    return case.inspector.examples(own[~own.example.isin(others.example)])
