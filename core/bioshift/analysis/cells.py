"""The score of every cell of a study: relation macro-F1, or strict span micro-F1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.analysis import derived
from bioshift.analysis.columns import Column, columns
from bioshift.studies.study import Cell, Study
from bioshift.tasks import count_scores, relation_scores

KEYS = ["model", "source", "target", "seed", "fold", "baseline"]
KEYS_OF_KIND = {"transfer": [], "crossval": ["fold"], "curve": ["labelled"]}
F1 = {"relations": relation_scores.macro_f1, "entities": count_scores.f1}
NOTHING_TO_SCORE = {
    "relations": "no candidate pair in the test documents",
    "entities": "no mention of these types in the test documents",
}


def cell_scores(study: Study) -> pd.DataFrame:
    """A row for each planned cell, in order: its `KEYS`, `f1`, `reason`, `documents`, `dropped`.

    `f1` is NaN exactly where `reason` says why. `documents` were scored; `dropped` more were not,
    because a run of the cell's column trained on them. `fold` is missing in a transfer study.
    """
    rows = derived.cached(
        study,
        "scores",
        _scores,
        lambda rows, folder: workspace.write_json(folder / "scores.json", rows),
        lambda folder: workspace.read_json(folder / "scores.json"),
    )
    return cell_table(study.cells, rows)


def cell_table(cells: Sequence[Cell], rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    named = [
        {key: getattr(cell, key) for key in KEYS} | row
        for cell, row in zip(cells, rows, strict=True)
    ]
    table = pd.DataFrame(named).astype({"fold": "Int64"})
    sizes = [cell.labelled for cell in cells]
    return table if None in sizes else table.assign(labelled=sizes)


def headline(column: Column, cell: Cell, counts: np.ndarray | None) -> dict[str, Any]:
    """`counts` has a row for each scored document, and is None if the cell is empty."""
    task, reason, score = column.study.design.task, column.why_empty(cell), float("nan")
    if counts is not None:
        if (counts if task == "relations" else counts[:, [0, 2]]).any():
            score = float(F1[task](counts.sum(axis=0)))
        else:
            reason = NOTHING_TO_SCORE[task]
    dropped = len(column.offered) - len(column.documents)
    return {"f1": score, "reason": reason, "documents": len(column.documents), "dropped": dropped}


def _scores(study: Study) -> list[dict[str, Any]]:
    rows = {
        cell: headline(column, cell, _counts(column, cell))
        for column in columns(study)
        for cell in column.cells
    }
    return [rows[cell] for cell in study.cells]


def _counts(column: Column, cell: Cell) -> np.ndarray | None:
    if column.why_empty(cell):
        return None
    if column.study.design.task == "entities":
        return column.matching(cell).strict().sum(axis=1)
    pairs = column.read(cell, "predictions", ["document", "gold", "predicted"])
    return relation_scores.counts(pairs, column.documents)
