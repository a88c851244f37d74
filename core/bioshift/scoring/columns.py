"""A study's cells by column: the documents that they are scored on, and their predictions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from bioshift.errors import UserError
from bioshift.scoring import derived
from bioshift.storage import store
from bioshift.studies import leakage
from bioshift.studies.study import Cell, StudyPlan
from bioshift.studies.type_mapping import shared_types
from bioshift.tasks.entities.matching import Matching

UNFINISHED = "not finished"
NO_SHARED_TYPE = "no shared entity type"
NO_DOCUMENTS = "every test document was trained on"


@dataclass(frozen=True, eq=False)
class Column:
    """All the cells of one target, and in cross-validation of one fold."""

    study: StudyPlan
    cells: list[Cell]
    finished: dict[str, int]  # evaluations, with their versions
    mappings: dict[str, dict[str, str]]  # for each corpus, its own types -> shared types

    @property
    def corpus_id(self) -> str:
        return self.cells[0].subset.corpus

    @cached_property
    def offered(self) -> np.ndarray:
        """The places in the corpus of the documents that were predicted; none before any was."""
        done = (cell.evaluation for cell in self.cells if cell.evaluation in self.finished)
        record = next(filter(None, map(store.record, done)), None)
        return np.unique(np.array(record["documents"] if record else [], np.int64))

    @cached_property
    def documents(self) -> np.ndarray:
        """Those that are scored: no run of the column, finished or not, trains on them."""
        return self.offered[~self.trained_on(self.cells)]

    @property
    def dropped(self) -> int:
        return len(self.offered) - len(self.documents)

    def trained_on(self, cells: list[Cell]) -> np.ndarray:
        if not len(self.offered):
            return np.zeros(0, bool)
        runs = (self.study.runs[run] for run in {cell.run for cell in cells})
        return leakage.is_trained_on(self.corpus_id, self.offered, runs)

    def why_empty(self, cell: Cell) -> str:
        """Why the cell has no predictions to score, or "" if it has."""
        if self.study.design.task == "entities" and not cell.on_own_types:
            shared = set(self.mappings[cell.target].values())
            if shared.isdisjoint(self.predicted_types(cell).values()):
                return NO_SHARED_TYPE
        if cell.evaluation not in self.finished:
            return UNFINISHED
        return "" if len(self.documents) else NO_DOCUMENTS

    def read(self, cell: Cell, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        """The rows of one of the evaluation's tables that lie in scored documents."""
        if not store.verified(cell.evaluation):
            raise UserError(
                f"The predictions of {cell.model} on {cell.target} are damaged. "
                f"`bioshift resume {self.study.id}` makes them again."
            )
        with pq.ParquetFile(store.path(cell.evaluation) / f"{name}.parquet") as file:
            table = file.read(columns, use_threads=False).to_pandas(use_threads=False)
        if not self.dropped:
            return table
        return table[np.isin(table["document"], self.documents)]

    def predicted_types(self, cell: Cell) -> dict[str, str]:
        """What the cell's model predicts -> shared types. A pool predicts shared types already."""
        sources = self.study.runs[cell.run].sources
        if any(subset.renamed for subset in sources):
            return {shared: shared for subset in sources for _, shared in subset.renamed}
        return self.mappings[cell.source]

    def matching(self, cell: Cell, shared: bool = False) -> Matching:
        """An entity cell's spans: on the corpus's own types in-domain, unless `shared` is asked."""
        facts = ["document", "start", "end", "type", "contiguous", "expressible", "seen"]
        gold, predicted = self.read(cell, "gold", facts), self.read(cell, "predictions")
        if shared or not cell.on_own_types:
            mappings = self.mappings[cell.target], self.predicted_types(cell)
            return Matching(gold, predicted, self.documents, *mappings)
        own = {name: name for table in (gold, predicted) for name in table["type"].unique()}
        return Matching(gold, predicted, self.documents, own, own)


def columns(study: StudyPlan) -> Iterator[Column]:
    grouped: dict[tuple[str, int | None], list[Cell]] = {}
    for cell in study.cells:
        grouped.setdefault((cell.target, cell.fold), []).append(cell)
    finished = derived.finished(study)
    mappings = {name: shared_types(corpus) for name, corpus in study.corpora.items()}
    if study.design.kind == "curve":  # both curves are scored on the same types
        source, target = study.design.corpora
        shared = mappings[source].values()
        mappings[target] = {own: name for own, name in mappings[target].items() if name in shared}
    return (Column(study, cells, finished, mappings) for cells in grouped.values())
