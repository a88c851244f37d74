"""The rows behind a study's scores, as a user or another tool would check them."""

from collections.abc import Iterator

import pandas as pd

from bioshift.corpora import library
from bioshift.scoring.cells import KEYS_OF_KIND
from bioshift.scoring.columns import Column, columns
from bioshift.studies.study import Cell, StudyPlan

FIELDS = {
    "relations": [
        *("head_start", "head_end", "tail_start", "tail_end"),
        *("gold", "predicted", "score"),
    ],
    "entities": ["start", "end", "type"],
}


def header(study: StudyPlan) -> list[str]:
    return [*_keys(study), "document", *FIELDS[study.design.task]]


def scored_rows(study: StudyPlan, baselines: bool = False) -> Iterator[pd.DataFrame]:
    """A table for each scored cell, with the columns of `header`. Ids are the files' own."""
    for column in columns(study):
        wanted = (cell for cell in column.cells if baselines or not cell.baseline)
        if cells := [cell for cell in wanted if not column.why_empty(cell)]:
            ids = pd.array([d.id for d in library.load(column.corpus_id).documents], "str")
            for cell in cells:
                rows = _rows(column, cell)
                keys = {key: getattr(cell, key) for key in _keys(study)}
                names = ids.take(rows["document"].to_numpy())
                yield rows.assign(document=names, **keys)[header(study)]


def _keys(study: StudyPlan) -> list[str]:
    return ["model", "source", "target", "seed", *KEYS_OF_KIND[study.design.kind]]


def _rows(column: Column, cell: Cell) -> pd.DataFrame:
    task = column.study.design.task
    rows = column.read(cell, "predictions", ["document", *FIELDS[task]])
    if task == "relations":
        return rows.astype({"gold": int, "predicted": int})
    if cell.on_own_types:
        return rows
    shared = list(column.mappings[cell.target].values())
    return rows[rows["type"].map(column.predicted_types(cell)).isin(shared)]
