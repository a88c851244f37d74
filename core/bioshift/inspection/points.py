"""A stored projection's points, with what each example is and how the model fared on it."""

from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.inspection.projection import Projection
from bioshift.reporting.findings import Finding
from bioshift.scoring import derived
from bioshift.scoring.columns import Column, columns
from bioshift.storage import store
from bioshift.studies import study as studies
from bioshift.studies.study import Cell
from bioshift.tasks.entities.matching import OFFSETS

# What a bundle keeps of a point, beside its `model`, `source` and `method`: nothing of its text.
SHAREABLE = ["target", "x", "y", "label", "outcome", "neighbour"]
MENTIONS = ["head_start", "head_end", "tail_start", "tail_end"]
NOT_SCORED = "not scored"
MarkedText = tuple[str, ...]  # a passage in pieces, of which every second one is a mention


def of_projection(stored: Projection) -> pd.DataFrame:
    """The `SHAREABLE` columns, place and `text` of each example in a scored document."""
    state = derived.state(stored.study)
    return _labelled(stored.study.id, stored.cells, stored.file, state)


@lru_cache(maxsize=16)
def _labelled(study_id: str, cells: tuple[Cell, ...], file: Path, _state: str) -> pd.DataFrame:
    study, table, parts = studies.load(study_id), pd.read_parquet(file), []
    by_target = {column.cells[0].target: column for column in columns(study)}
    for cell in cells:
        column = by_target[cell.target]
        rows = table[(table.target == cell.target) & table.document.isin(column.documents)]
        rows = (_pairs if study.design.task == "relations" else _sentences)(column, cell, rows)
        parts.append(rows.assign(text=_texts(column, rows)))
    return pd.concat(parts, ignore_index=True)


def _pairs(column: Column, cell: Cell, rows: pd.DataFrame) -> pd.DataFrame:
    file = store.path(cell.evaluation) / "predictions.parquet"
    pairs = pd.read_parquet(file, columns=["gold", "predicted", *MENTIONS]).iloc[rows.example]
    mistakes = np.where(pairs.gold, "missed", "false alarm")
    return rows.assign(
        label=np.where(pairs.gold, "related", "unrelated"),
        outcome=np.where(pairs.gold == pairs.predicted, "correct", mistakes),
        **{name: pairs[name].to_numpy() for name in MENTIONS},
    )


def _sentences(column: Column, cell: Cell, rows: pd.DataFrame) -> pd.DataFrame:
    if column.why_empty(cell):
        return rows.assign(label=NOT_SCORED, outcome=NOT_SCORED)
    spans = column.matching(cell).outcomes()

    def holds(*outcomes: str) -> np.ndarray:
        chosen = spans[spans.outcome.isin(outcomes)]
        starts = np.sort(chosen.document * OFFSETS + chosen.start)
        base = rows.document * OFFSETS
        return np.searchsorted(starts, base + rows.end) > np.searchsorted(starts, base + rows.start)

    return rows.assign(
        label=np.where(holds("found", "missed"), "has a mention", "no mention"),
        outcome=np.select(
            [holds("missed"), holds("spurious")], ["missed", "false alarm"], "correct"
        ),
    )


def _texts(column: Column, rows: pd.DataFrame) -> list[MarkedText]:
    documents = library.load(column.corpus_id).documents
    edges = rows[[name for name in ("start", *MENTIONS, "end") if name in rows]].to_numpy()
    edges = np.maximum.accumulate(edges, axis=1)  # one mention can lie inside the other
    return [
        tuple(documents[index].text[start:end] for start, end in pairwise(cuts))
        for index, cuts in zip(rows.document, edges.tolist(), strict=True)
    ]


def separation(points: pd.DataFrame, model: str, source: str) -> Finding:
    shares = points.target.value_counts(normalize=True)
    caution = (
        "The map keeps neighbours together; its gaps and the sizes of its clusters mean little."
    )
    if len(shares) < 2:
        return Finding(f"The context vectors that {model} gives {source}.", caution)
    is_home = points.neighbour == points.target
    mixed = is_home.groupby(points.target).mean()
    return Finding(
        f"As {model} trained on {source} sees them, {is_home.mean():.0%} of examples have their "
        f"nearest neighbour in their own corpus. Well-mixed corpora would give "
        f"{(shares**2).sum():.0%}.",
        f"{mixed.idxmax()} stands furthest apart ({mixed.max():.0%}). Neighbours are found among "
        f"the full vectors of other documents. {caution}",
    )
