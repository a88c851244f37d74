"""A stored projection's points, with what each example is and how the model fared on it."""

from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.inspection.projection import Projection
from bioshift.scoring import derived
from bioshift.scoring.columns import Column, columns
from bioshift.studies import study as studies
from bioshift.studies.runs import Cell
from bioshift.tasks.inspector import NOT_SCORED

# What a pack keeps of a point, beside its `model`, `source` and `method`: nothing of its text.
SHAREABLE = ["target", "x", "y", "label", "outcome", "neighbour"]
MarkedText = tuple[str, ...]  # a passage in slices, of which every second one is a mention


def of_projection(stored: Projection) -> pd.DataFrame:
    """The `SHAREABLE` columns, place and `text` of each example in a scored document."""
    state = derived.state(stored.study)
    return _labelled(stored.study.id, stored.cells, stored.file, state)


@lru_cache(maxsize=16)
def _labelled(study_id: str, cells: tuple[Cell, ...], file: Path, _state: str) -> pd.DataFrame:
    study, table, parts = studies.load(study_id), pd.read_parquet(file), []
    by_target = {column.cells[0].target: column for column in columns(study)}
    inspector = study.task.inspector
    for cell in cells:
        column = by_target[cell.target]
        rows = table[(table.target == cell.target) & table.document.isin(column.documents)]
        if inspector and not column.why_empty(cell):
            rows = inspector.labelled(column.evaluation(cell), rows)
        else:
            rows = rows.assign(label=NOT_SCORED, outcome=NOT_SCORED)
        parts.append(rows.assign(text=_texts(column, rows)))
    return pd.concat(parts, ignore_index=True)


def _texts(column: Column, rows: pd.DataFrame) -> list[MarkedText]:
    documents = library.load(column.corpus_id).documents
    mentions = [name for name in rows if name.endswith(("_start", "_end"))]
    edges = rows[["start", *mentions, "end"]].to_numpy()
    edges = np.maximum.accumulate(edges, axis=1)  # one mention can lie inside the other
    return [
        tuple(documents[index].text[start:end] for start, end in pairwise(cuts))
        for index, cuts in zip(rows.document, edges.tolist(), strict=True)
    ]
