"""A study in the workspace -> its results, finished or not. Computed when first wanted."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.analysis import bootstrap, curve, derived, results, vectors
from bioshift.analysis.cells import KEYS, cell_table, headline
from bioshift.analysis.columns import Column, columns
from bioshift.analysis.measures import SCORES, Measured, Row, measure
from bioshift.analysis.results import About, CorpusFacts, Results
from bioshift.corpora import overlap
from bioshift.studies import catalogue, store
from bioshift.studies import study as studies
from bioshift.studies.study import Cell, Run, Study
from bioshift.tasks import parts

CLASS_COLUMNS = ["label", "shared", "precision", "recall", "f1", "support"]


def about(study: Study) -> About:
    corpora = {
        name: CorpusFacts(info.domain, info.schema.meaning, info.has_documents, info.synthetic)
        for name, info in study.corpora.items()
    }
    plainest = catalogue.BASELINES[study.design.task]
    baseline = (cell.model for cell in study.cells if study.runs[cell.run].architecture == plainest)
    return About(study.id, study.title, study.design, corpora, baseline=next(baseline, ""))


def of_study(study: Study) -> Results:
    """Its tables are shared between callers, who must not change them."""
    return _remembered(str(workspace.home()), study.id, study.created, derived.state(study))


@lru_cache(maxsize=8)
def _remembered(_home: str, study_id: str, _created: float, _state: str) -> Results:
    study = studies.load(study_id)
    found = derived.cached(study, "results", _compute, results.save, results.load)
    return replace(found, about=about(study))


def _compute(study: Study) -> Results:
    rows: dict[Cell, Row] = {}
    classes, targets, overlaps = [], [], []
    draws: bootstrap.Draws = {}
    in_domain = {cell.run: cell.evaluation for cell in study.cells if cell.on_own_types}
    for column in columns(study):
        measured, facts = measure(column)
        for cell in column.cells:
            rows[cell] = _row(column, cell, measured.get(cell), in_domain.get(cell.run))
        measured = {cell: one for cell, one in measured.items() if not rows[cell]["reason"]}
        if study.design.kind != "curve":
            classes += [vars(c) | row for c, one in measured.items() for row in one.classes]
        if not len(column.offered):
            continue
        groups = parts.groups(column.corpus_id)[column.documents]
        targets.append(_target(column, groups) | facts)
        if study.design.kind == "transfer":
            overlaps += _overlaps(column)
            draws |= bootstrap.resampled(measured, groups)
        elif study.design.kind == "curve":
            overlaps += _overlaps(column)
            draws |= curve.resampled(measured, groups)
        elif column.cells[0].fold == 0:  # whole corpora are compared, so one fold will do
            overlaps += [row for row in _overlaps(column) if row[0] != row[1]]
    found = Results(
        about(study),
        cell_table(study.cells, [rows[cell] for cell in study.cells]),
        pd.DataFrame(classes, columns=[*KEYS, *CLASS_COLUMNS]).astype({"fold": "Int64"}),
        pd.DataFrame(targets).astype({"fold": "Int64"} if targets else {}),
        pd.DataFrame(overlaps, columns=["source", "target", "shared", "share", "dropped"]),
        bootstrap.intervals(draws),
    )
    if study.design.kind == "curve":
        return found
    return replace(found, gaps=bootstrap.gaps(draws, found))


def _training_seconds(run: Run) -> float:
    """The transfer recipe is charged for a network that it found already trained."""
    runs = [run, replace(run, recipe="standard")] if run.recipe == "transfer" else [run]
    return max((store.record(each.id) or {}).get("seconds") or 0.0 for each in runs)


def _row(column: Column, cell: Cell, measured: Measured | None, at_home: str | None) -> Row:
    task = column.study.design.task
    row = headline(column, cell, measured.tallies["f1"].counts if measured else None)
    row |= dict.fromkeys(("own_f1", "distance", "seconds", *SCORES[task]), np.nan)
    row |= {"one_class": ""} | ({"types": ""} if task == "entities" else {})
    if cell.evaluation in column.finished:
        row["seconds"] = _training_seconds(column.study.runs[cell.run]) or np.nan
        if at_home in column.finished:
            row["distance"] = vectors.centre_distance(at_home, cell.evaluation)
    if measured and not row["reason"]:
        row |= measured.facts
        row |= {name: tally.total() for name, tally in measured.tallies.items() if name in row}
    return row


def _target(column: Column, groups: np.ndarray) -> Row:
    return {
        "target": column.cells[0].target,
        "fold": column.cells[0].fold,
        "documents": len(column.documents),
        "groups": len(set(groups)),
        "dropped": len(column.offered) - len(column.documents),
    }


def _overlaps(column: Column) -> list[tuple[str, str, int, float, int]]:
    target, found = column.cells[0].target, []
    for source, info in column.study.corpora.items():
        dropped = column.trained_on([cell for cell in column.cells if cell.source == source]).sum()
        held = set() if source == target else set().union(*overlap.corpus_keys(info.id))
        shared = [not held.isdisjoint(keys) for keys in overlap.corpus_keys(column.corpus_id)]
        if any(shared) or dropped:
            found.append((source, target, sum(shared), sum(shared) / len(shared), int(dropped)))
    return found
