"""The score of every cell of a study: relation macro-F1, or strict span micro-F1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bioshift.scoring.columns import Column
from bioshift.studies.study import Cell
from bioshift.tasks import count_scores
from bioshift.tasks.relations import relation_scores

KEYS = ["model", "source", "target", "seed", "fold", "baseline"]
KEYS_OF_KIND = {"transfer": [], "crossval": ["fold"], "curve": ["labelled"]}
F1 = {"relations": relation_scores.macro_f1, "entities": count_scores.f1}


def cell_table(cells: Sequence[Cell], rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    named = [
        {key: getattr(cell, key) for key in KEYS} | row
        for cell, row in zip(cells, rows, strict=True)
    ]
    table = pd.DataFrame(named).astype({"fold": "Int64"})
    sizes = [cell.labelled for cell in cells]
    return table if None in sizes else table.assign(labelled=sizes)


def why_unscored(column: Column, cell: Cell, counts: np.ndarray | None) -> str:
    """`counts` has a row for each scored document, and is None if the cell is empty."""
    if counts is None:
        return column.why_empty(cell)
    totals = counts.sum(axis=0)
    positives = totals[0] + totals[2]
    if column.study.design.task == "entities":
        return "" if positives else "no mention of these types in the test documents"
    if 0 < positives < totals.sum():
        return ""
    lacking = "unrelated" if positives else "related" if totals.any() else "candidate"
    return f"no {lacking} pair in the test documents"
