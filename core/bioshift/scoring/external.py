"""Score another system's predictions beside a study's models, on the same documents.

They are stored as the evaluations of a new study, so every page and test treats them as ours.
"""

import hashlib
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.corpora.model import POOL
from bioshift.errors import UserError
from bioshift.models.specs import EXTERNAL
from bioshift.scoring import external_rows
from bioshift.scoring.columns import Column, columns
from bioshift.scoring.external_rows import CELL
from bioshift.storage import store
from bioshift.studies import status, type_mapping
from bioshift.studies.plan import id_for
from bioshift.studies.runs import Cell, Run, evaluation_id
from bioshift.studies.study import StudyPlan
from bioshift.tasks.external import ExternalFormat, named

OUTSIDE = "{:,} rows lie outside the scored documents, and were not scored."
NO_ROWS = "{:,} cells of the study have no row, and are left out of this system's scores."


class Scored(NamedTuple):
    study: StudyPlan
    models: list[str]
    notes: list[str]


class Submitted(NamedTuple):
    like: Cell  # one of ours with the same source, target, seed and fold
    column: Column
    tables: dict[str, pd.DataFrame]  # by the names of their files


def beside(study: StudyPlan, predictions: Path | pd.DataFrame, name: str = "") -> Scored:
    """A copy of the study that also has these predictions, with their models' names and notes.

    Nothing is stored unless every row is sound.
    """
    if not (form := study.task.external):
        raise UserError(f"The task {study.task.name} takes no external predictions.")
    if not study.kind.compares_models:
        raise UserError(
            "Predictions go beside a transfer study or a cross-validation, "
            f"not a {study.kind.noun}."
        )
    rows = external_rows.read(predictions, study, form, name)
    ours = _finished_cells(study)
    taken = {cell.model for cell in study.cells}
    tally: Counter[str] = Counter()
    by_run: dict[tuple[str, str], list[Submitted]] = {}
    for (model, *place), group in rows.groupby(CELL, sort=False):
        if tuple(place) not in ours:
            source, target, seed, fold = place
            raise UserError(
                f"{group.index[0]} is for {source} → {target}, seed {seed}"
                f"{f', fold {fold}' if fold >= 0 else ''}, and {study.id} has no such "
                "finished cell to set it beside. Seeds and folds count from 0."
            )
        while model in taken:
            model += " (given)"
        like, column = ours[tuple(place)]
        tables = _tables(form, column, like, group, tally)
        by_run.setdefault((model, like.run), []).append(Submitted(like, column, tables))
    tally[NO_ROWS] = len(ours) * rows.model.nunique() - sum(map(len, by_run.values()))
    runs, cells = dict(study.runs), []
    with status.studies_lock():
        for (model, like_run), submitted in by_run.items():
            run = _store(study.runs[like_run], submitted, form.copied)
            runs[run.id] = run
            ids: dict[str, Any] = {"model": model, "baseline": False, "run": run.id}
            ids |= {"folds": (), "tagger": None, "raw": None}
            cells += [
                msgspec.structs.replace(g.like, evaluation=evaluation_id(run, g.like.subset), **ids)
                for g in submitted
            ]
        made = _with_cells(study, runs, cells)
        made.save()
    notes = [note.format(count) for note, count in tally.items() if count]
    return Scored(made, list(dict.fromkeys(cell.model for cell in cells)), notes)


def _finished_cells(study: StudyPlan) -> dict[tuple[object, ...], tuple[Cell, Column]]:
    """Those of its first model, which is trained first."""
    first = study.cells[0].model
    return {
        (cell.source, cell.target, cell.seed, -1 if cell.fold is None else cell.fold): (
            cell,
            column,
        )
        for column in columns(study)
        for cell in column.cells
        if cell.model == first and all(part.evaluation in column.finished for part in cell.parts())
    }


def _tables(
    form: ExternalFormat, column: Column, like: Cell, rows: pd.DataFrame, tally: Counter[str]
) -> dict[str, pd.DataFrame]:
    documents = library.load(column.corpus_id).documents
    places = {document.id: place for place, document in enumerate(documents)}
    ids = named(rows, "document", places, f"the id of a document of {like.target}")
    rows = rows.assign(document=ids.map(places).astype("int64"))
    is_scored = rows.document.isin(column.documents)
    if len(column.documents) and not is_scored.any():
        raise UserError(
            f"No row for {like.target} is in a document that the study scores. "
            "`bioshift predictions` lists those."
        )
    tally[OUTSIDE] += int((~is_scored).sum())
    rows = rows[is_scored]
    lengths = np.array([len(document.text) for document in documents])[rows.document, None]
    offsets = rows[list(form.offsets)].to_numpy()
    starts, ends = offsets[:, ::2], offsets[:, 1::2]
    if len(wrong := rows[((starts >= ends) | (ends > lengths)).any(axis=1)]):
        raise UserError(f"{wrong.index[0]} is not a span of its document. Offsets start at 0.")
    try:
        return form.tables(rows, column.evaluation(like), _types(column.study, like), tally)
    except UserError as error:
        raise UserError(f"For {like.source} → {like.target}: {error}") from error


def _types(study: StudyPlan, like: Cell) -> list[str]:
    """Those that a model of the same source predicts."""
    labels = type_mapping.for_labels(study.task)
    own = labels.own(study.corpora[like.source].schema) if like.source != POOL else ()
    return (store.record(like.run) or {}).get("types") or list(own)


def _store(like: Run, submitted: list[Submitted], copied: Iterable[str]) -> Run:
    """It takes our run's sources, so it is scored on the same documents as ours."""
    content = hashlib.sha256()
    for one in submitted:
        written = "".join(table.to_csv(index=False) for table in one.tables.values())
        content.update((one.like.evaluation + written).encode())
    run = Run(like.task, f"{EXTERNAL.name}:{content.hexdigest()[:20]}", like.sources, like.seed)
    with status.job_lock(run.id):
        with store.writing(run.id) as (_, record):
            record.update(seconds=0.0, epochs=0, losses=[], dev_scores=[], provenance={})
        for one in submitted:
            ours = store.record(one.like.evaluation) or {}
            with store.writing(evaluation_id(run, one.like.subset)) as (folder, record):
                record.update(seconds=0.0, examples=ours["examples"], documents=ours["documents"])
                for name, table in one.tables.items():
                    table.to_parquet(folder / f"{name}.parquet")
                whole = replace(one.column.evaluation(one.like), has_unscored=False)
                for name in copied:
                    whole.read(name).to_parquet(folder / f"{name}.parquet")
    return run


def _with_cells(study: StudyPlan, runs: dict[str, Run], cells: list[Cell]) -> StudyPlan:
    order = {(c.seed, c.source, c.fold, c.target): n for n, c in enumerate(study.cells)}
    cells = sorted(cells, key=lambda c: order[c.seed, c.source, c.fold, c.target])
    models = tuple(dict.fromkeys(cell.model for cell in cells))
    name = study.design.name and f"{study.design.name} with {', '.join(models)}"
    design = replace(study.design, models=(*study.design.models, *models), name=name)
    study_id = id_for(design, [study.id, [(cell.model, cell.evaluation) for cell in cells]])
    return StudyPlan(study_id, design, study.corpora, runs, [*study.cells, *cells], time.time())
