"""Score another system's predictions beside a study's models, on the same documents.

They are stored as the evaluations of a new study, so every page and test treats them as ours.
"""

import hashlib
import shutil
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.scoring import external_rows
from bioshift.scoring.columns import Column, columns
from bioshift.scoring.external_rows import CELL, OFFSETS
from bioshift.storage import store
from bioshift.studies import status
from bioshift.studies.own_models import EXTERNAL
from bioshift.studies.study import POOL, Cell, Run, StudyPlan, evaluation_id
from bioshift.tasks import examples
from bioshift.tasks.relations import pairing

NOTES = {
    "outside": "{:,} rows lie outside the scored documents, and were not scored.",
    "no candidate": "{:,} related pairs are not among the study's candidates. Each counts as a "
    "false positive, or if the corpus annotates it, in the scores against all annotated relations.",
    "unrelated": "{:,} unrelated pairs are not among the study's candidates, and were not scored.",
    "no rows": "{:,} cells of the study have no row, and are left out of this system's scores.",
    "unlisted": "Only related pairs were listed, so the other {:,} candidates count as unrelated.",
}


class Scored(NamedTuple):
    study: StudyPlan
    models: list[str]
    notes: list[str]


class Given(NamedTuple):
    like: Cell  # one of ours with the same source, target, seed and fold
    column: Column
    tables: dict[str, pd.DataFrame]  # by the names of their files


def beside(study: StudyPlan, predictions: Path | pd.DataFrame, name: str = "") -> Scored:
    """Nothing is stored unless every row is sound. The study itself is left as it is."""
    if study.design.kind == "curve":
        raise UserError(
            "Predictions go beside a transfer study or a cross-validation, not a curve."
        )
    rows = external_rows.read(predictions, study, name)
    ours = _finished_cells(study)
    taken = {cell.model for cell in study.cells}
    tally: Counter[str] = Counter()
    by_run: dict[tuple[str, str], list[Given]] = {}
    for (model, *place), group in rows.groupby(CELL, sort=False):
        if tuple(place) not in ours:
            source, target, seed, fold = place
            raise UserError(
                f"{group.index[0]} is for {source} → {target}, seed {seed}"
                f"{f', fold {fold}' * int(fold >= 0)}, and {study.id} has no such finished cell to "
                "set it beside. Seeds and folds count from 0."
            )
        while model in taken:
            model += " (given)"
        like, column = ours[tuple(place)]
        tables = _tables(column, like, group, tally)
        by_run.setdefault((model, like.run), []).append(Given(like, column, tables))
    tally["no rows"] = len(ours) * rows.model.nunique() - sum(map(len, by_run.values()))
    runs, cells = dict(study.runs), []
    with status.studies_lock():
        for (model, like_run), given in by_run.items():
            run = _store(study.runs[like_run], given)
            runs[run.id] = run
            ids: dict[str, Any] = {"model": model, "baseline": False, "run": run.id}
            cells += [
                msgspec.structs.replace(g.like, evaluation=evaluation_id(run, g.like.subset), **ids)
                for g in given
            ]
        made = _with_cells(study, runs, cells)
        made.save()
    notes = [NOTES[kind].format(count) for kind, count in tally.items() if count]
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
        if cell.model == first and cell.evaluation in column.finished
    }


def _tables(
    column: Column, like: Cell, rows: pd.DataFrame, tally: Counter[str]
) -> dict[str, pd.DataFrame]:
    documents = library.load(column.corpus_id).documents
    places = {document.id: place for place, document in enumerate(documents)}
    ids = external_rows.named(rows, "document", places, f"the id of a document of {like.target}")
    rows = rows.assign(document=ids.map(places).astype("int64"))
    is_scored = rows.document.isin(column.documents)
    if len(column.documents) and not is_scored.any():
        raise UserError(
            f"No row for {like.target} is in a document that the study scores. "
            "`bioshift predictions` lists those."
        )
    tally["outside"] += int((~is_scored).sum())
    rows = rows[is_scored]
    lengths = np.array([len(document.text) for document in documents])[rows.document, None]
    offsets = rows[OFFSETS[column.study.design.task]].to_numpy()
    starts, ends = offsets[:, ::2], offsets[:, 1::2]
    if len(wrong := rows[((starts >= ends) | (ends > lengths)).any(axis=1)]):
        raise UserError(f"{wrong.index[0]} is not a span of its document. Offsets start at 0.")
    if column.study.design.task == "relations":
        return _pairs(column, like, rows, tally)
    rows = rows.assign(type=external_rows.named(rows, "type", _types(column.study, like)))
    spans = ["document", "start", "end", "type"]
    return {"predictions": rows[spans].drop_duplicates().sort_values(spans, ignore_index=True)}


def _types(study: StudyPlan, like: Cell) -> list[str]:
    """Those that a model of the same source predicts."""
    own = study.corpora[like.source].schema.entity_types if like.source != POOL else ()
    return (store.record(like.run) or {}).get("types") or list(own)


def _pairs(
    column: Column, like: Cell, rows: pd.DataFrame, tally: Counter[str]
) -> dict[str, pd.DataFrame]:
    ours = pd.read_parquet(store.path(like.evaluation) / "predictions.parquet")
    wanted, listed = _pair_keys(ours), _pair_keys(rows)
    # Mentions of two types can share their offsets. Such pairs are matched in order.
    turns = [keys.to_frame().groupby(level=keys.names).cumcount() for keys in (wanted, listed)]
    answers = rows[["predicted", "score"]].set_axis(listed).assign(turn=turns[1].to_numpy())
    first = answers[answers.turn == 0].reindex(wanted)
    in_turn = pd.MultiIndex.from_frame(wanted.to_frame().assign(turn=turns[0].to_numpy()))
    found = answers.set_index("turn", append=True).reindex(in_turn).reset_index(drop=True)
    found = found.fillna(first[["predicted", "score"]].reset_index(drop=True))
    absent = int((found.predicted.isna() & ours.document.isin(column.documents)).sum())
    is_candidate = listed.isin(wanted)
    if len(rows) and not is_candidate.any():
        raise UserError(
            f"No row for {like.target} is one of the study's candidate pairs. Offsets count "
            "characters of the original text from 0, and leave the end out."
        )
    if absent and not rows.predicted.all():
        raise UserError(
            f"The predictions for {like.source} → {like.target} lack {absent:,} of the candidate "
            "pairs. List them all, as `bioshift predictions` does, or only the related ones."
        )
    others = rows[~is_candidate & ~listed.duplicated()]
    related = others[others.predicted == 1]
    tally.update({"no candidate": len(related), "unrelated": len(others) - len(related)})
    tally["unlisted"] += absent
    found = found.fillna(0).astype({"predicted": "int64", "score": "float32"})
    table = ours.assign(predicted=found.predicted, score=found.score)
    if related.empty:
        return {"predictions": table}
    # Its misses beyond the candidates are not listed, so its hits there would inflate recall.
    extra = _other_pairs(like, related)
    wrong, hits = extra[extra.gold == 0], extra[extra.gold == 1]
    return {"predictions": pd.concat([table, wrong], ignore_index=True), "beyond": hits}


def _other_pairs(like: Cell, rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that are no candidates, labelled and laid out as if they were."""
    corpus, words = (
        library.load(like.subset.corpus),
        examples.of_whole("relations", like.subset).words,
    )
    spans = rows[["document", *OFFSETS["relations"]]].to_numpy()
    table = pairing.of_spans(corpus, spans, words).assign(source=0, predicted=1)
    return table.assign(score=rows.score.set_axis(_pair_keys(rows))[_pair_keys(table)].to_numpy())


def _pair_keys(table: pd.DataFrame) -> pd.MultiIndex:
    """The same whichever mention comes first."""
    a, b, c, d = (table[name].to_numpy() for name in OFFSETS["relations"])
    spans = np.sort([a << 31 | b, c << 31 | d], axis=0)
    return pd.MultiIndex.from_arrays([table.document.to_numpy(), *spans], names=["in", "a", "b"])


def _store(like: Run, given: list[Given]) -> Run:
    """It takes our run's sources, so it is scored on the same documents as ours."""
    content = hashlib.sha256()
    for one in given:
        written = "".join(table.to_csv(index=False) for table in one.tables.values())
        content.update((one.like.evaluation + written).encode())
    run = Run(like.task, EXTERNAL + content.hexdigest()[:20], like.sources, like.seed)
    with status.job_lock(run.id):
        with store.writing(run.id) as (_, record):
            record.update(seconds=0.0, epochs=0, losses=[], dev_scores=[], provenance={})
        for one in given:
            ours = store.record(one.like.evaluation) or {}
            with store.writing(evaluation_id(run, one.like.subset)) as (folder, record):
                record.update(seconds=0.0, examples=ours["examples"], documents=ours["documents"])
                for name, table in one.tables.items():
                    table.to_parquet(folder / f"{name}.parquet")
                if like.task == "entities":
                    shutil.copy(store.path(one.like.evaluation) / "gold.parquet", folder)
    return run


def _with_cells(study: StudyPlan, runs: dict[str, Run], cells: list[Cell]) -> StudyPlan:
    order = {(c.seed, c.source, c.fold, c.target): n for n, c in enumerate(study.cells)}
    cells = sorted(cells, key=lambda c: order[c.seed, c.source, c.fold, c.target])
    models = tuple(dict.fromkeys(cell.model for cell in cells))
    name = study.design.name and f"{study.design.name} with {', '.join(models)}"
    design = replace(study.design, models=(*study.design.models, *models), name=name)
    digest = workspace.digest([study.id, [(cell.model, cell.evaluation) for cell in cells]])
    study_id = f"{design.task}-{design.kind}-{digest[:8]}"
    return StudyPlan(study_id, design, study.corpora, runs, [*study.cells, *cells], time.time())
