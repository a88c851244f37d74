"""Stored predictions -> a study's tables.

Each place in the matrix is scored on its own and remembered, so that while a study runs, a new
result costs only the places that it touches.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.corpora import overlap
from bioshift.models.recipes import RECIPES, STANDARD
from bioshift.scoring import bootstrap, vectors
from bioshift.scoring.columns import Column, columns
from bioshift.scoring.measures import Measures
from bioshift.scoring.results import INTERVAL, About, Results
from bioshift.storage import store
from bioshift.studies.kinds.base import Draws
from bioshift.studies.runs import Cell, Run
from bioshift.studies.study import StudyPlan
from bioshift.tasks import subsets
from bioshift.tasks.scorer import LEAD, Measured, Row

KEYS = ["model", "source", "target", "seed", "fold", "baseline"]
CLASS_COLUMNS = ["label", "shared", "precision", "recall", "f1", "support"]


CONFUSION = ["gold", "predicted", "count"]
Basis = dict[str, int]  # the finished evaluations that a place was scored from, with their versions


class ScoredPlace(NamedTuple):
    """A model's cells in one column; in a transfer study, those from one source."""

    basis: Basis
    rows: dict[Cell, Row]
    classes: list[Row]
    confusions: list[Row]
    intervals: list[bootstrap.Interval]
    lead_draws: Draws


class Target(NamedTuple):
    row: Row
    overlaps: list[tuple[str, str, int, float, int]]


class Remembered(NamedTuple):
    """By the first cell, and by whether the column has anything to go on yet."""

    places: dict[tuple[Cell, bool], ScoredPlace]
    targets: dict[tuple[Cell, bool], Target]


@lru_cache(maxsize=4)
def _remembered(*_what_it_holds_for: object) -> Remembered:
    return Remembered({}, {})


def score(about: About, study: StudyPlan) -> Results:
    """The study's tables, from whichever of its evaluations are finished."""
    in_corpus = {cell.run: cell.evaluation for cell in study.cells if cell.on_own_types}
    places, targets = [], []
    for column in columns(study):
        known = _remembered(study.folder, study.created, workspace.digest(column.mappings))
        measures, is_begun = Measures(column), len(column.offered) > 0
        for cells, basis in _places(column, in_corpus):
            place = known.places.get(key := (cells[0], is_begun))
            if not place or place.basis != basis:
                place = known.places[key] = _place(measures, cells, basis, in_corpus)
            places.append(place)
        if is_begun:
            key = column.cells[0], not all(map(column.why_empty, column.cells))
            targets.append(known.targets.get(key) or _target(measures))
            known.targets[key] = targets[-1]
    return _tables(about, study, places, targets)


def _tables(
    about: About, study: StudyPlan, places: list[ScoredPlace], targets: list[Target]
) -> Results:
    rows = {cell: row for place in places for cell, row in place.rows.items()}
    classes = [row for place in places for row in place.classes]
    overlaps = [row for target in targets for row in target.overlaps]
    found = Results(
        about,
        _cell_table(study.cells, [rows[cell] for cell in study.cells]),
        pd.DataFrame(classes, columns=[*KEYS, *CLASS_COLUMNS]).astype({"fold": "Int64"}),
        pd.DataFrame([t.row for t in targets]).astype({"fold": "Int64"} if targets else {}),
        pd.DataFrame(overlaps, columns=["source", "target", "shared", "share", "dropped"]),
        pd.DataFrame([row for p in places for row in p.intervals], columns=INTERVAL),
        confusions=pd.DataFrame(
            [row for place in places for row in place.confusions], columns=[*KEYS, *CONFUSION]
        ).astype({"fold": "Int64"}),
    )
    if not study.kind.is_matrix:
        return found
    draws = {key: values for place in places for key, values in place.lead_draws.items()}
    return replace(found, gaps=bootstrap.gaps(draws, found))


def _places(column: Column, in_corpus: dict[str, str]) -> Iterator[tuple[list[Cell], Basis]]:
    """A cell is set against the target's own model, and against its own run's in-corpus cell."""
    by_source = column.study.kind.is_matrix
    grouped: dict[tuple[str, str], list[Cell]] = {}
    for cell in sorted(column.cells, key=lambda cell: cell.source != cell.target):
        grouped.setdefault((cell.model, cell.source if by_source else ""), []).append(cell)
    for (model, _), cells in grouped.items():
        read = [*cells, *grouped.get((model, cells[0].target), [])]
        basis = {part.evaluation for cell in read for part in cell.parts()}
        basis |= {in_corpus.get(cell.run, "") for cell in cells}
        yield cells, {name: column.finished[name] for name in basis if name in column.finished}


def _place(
    measures: Measures, cells: list[Cell], basis: Basis, in_corpus: dict[str, str]
) -> ScoredPlace:
    column, kind = measures.column, measures.column.study.kind
    found = {cell: measures.of(cell) for cell in cells}
    rows = {cell: _row(column, cell, one, in_corpus.get(cell.run)) for cell, one in found.items()}
    measured = {cell: one for cell, one in found.items() if one and not rows[cell]["reason"]}
    classes = [
        msgspec.structs.asdict(cell) | row for cell, one in measured.items() for row in one.classes
    ]
    confusions = [
        msgspec.structs.asdict(cell) | row
        for cell, one in measured.items()
        for row in one.confusions
    ]
    draws: Draws = {}
    if measured and not kind.has_folds:
        leading = {cell: one for cell, one in measured.items() if LEAD in one.tallies}
        draws = kind.resampled(
            measured if kind.is_matrix else leading, bootstrap.weights(_groups(column))
        )
    lead_draws = {key: values for key, values in draws.items() if key[-1] == LEAD}
    intervals = bootstrap.intervals({k: values for k, values in draws.items() if k[-1] != LEAD})
    if not kind.compares_models:
        classes = confusions = []
    return ScoredPlace(basis, rows, classes, confusions, intervals, lead_draws)


def _groups(column: Column) -> np.ndarray:
    return subsets.groups(column.corpus_id)[column.documents]


def _training_seconds(run: Run) -> float:
    """The transfer recipe is charged for a network that it found already trained."""
    runs = [run, replace(run, recipe=STANDARD.name)] if RECIPES[run.recipe].adapters else [run]
    return max((store.record(each.id) or {}).get("seconds") or 0.0 for each in runs)


def _row(column: Column, cell: Cell, measured: Measured | None, in_corpus: str | None) -> Row:
    scorer, reason = column.study.task.scorer, column.why_empty(cell)
    if measured:
        reason = scorer.why_unscored(measured.tallies["f1"].counts.sum(axis=0))
    row: Row = {"f1": np.nan, "reason": reason, "documents": len(column.documents)}
    row["dropped"] = column.dropped
    row |= dict.fromkeys(("own_f1", "distance", "seconds", *scorer.metrics), np.nan)
    row |= {name: "" if kind is str else np.nan for name, kind in scorer.facts.items()}
    row["one_class"] = ""
    if cell.evaluation in column.finished:
        row["seconds"] = _training_seconds(column.study.runs[cell.run]) or np.nan
        if in_corpus in column.finished:
            row["distance"] = vectors.centre_distance(in_corpus, cell.evaluation)
    if measured and not reason:
        row |= measured.facts
        row |= {name: tally.total() for name, tally in measured.tallies.items() if name in row}
    return row


def _target(measures: Measures) -> Target:
    column, first = measures.column, measures.column.cells[0]
    row = {
        "target": first.target,
        "fold": first.fold,
        "documents": len(column.documents),
        "groups": len(set(_groups(column))),
        "dropped": column.dropped,
        "seen": int(column.is_seen.sum()) - column.dropped,
    }
    overlaps = [] if first.fold else _overlaps(column)  # whole corpora: one fold will do
    if first.fold is not None:
        overlaps = [found for found in overlaps if found[0] != found[1]]
    return Target(row | measures.target(), overlaps)


def _overlaps(column: Column) -> list[tuple[str, str, int, float, int]]:
    target, found = column.cells[0].target, []
    for source, info in column.study.corpora.items():
        dropped = column.trained_on([cell for cell in column.cells if cell.source == source]).sum()
        shared = np.zeros(1) if source == target else overlap.shared(column.corpus_id, info.id)
        if shared.any() or dropped:
            found.append((source, target, int(shared.sum()), float(shared.mean()), int(dropped)))
    return found


def _cell_table(cells: Sequence[Cell], rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    named = [
        {key: getattr(cell, key) for key in KEYS} | row
        for cell, row in zip(cells, rows, strict=True)
    ]
    table = pd.DataFrame(named).astype({"fold": "Int64"})
    sizes = [cell.labelled for cell in cells]
    return table if None in sizes else table.assign(labelled=sizes)
