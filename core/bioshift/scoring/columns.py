"""A study's cells by column: the documents that they are scored on, and their predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bioshift.errors import UserError
from bioshift.scoring import derived
from bioshift.storage import store
from bioshift.studies import leakage, type_mapping
from bioshift.studies.kinds.base import TypeMappings
from bioshift.studies.runs import Cell
from bioshift.studies.study import StudyPlan
from bioshift.tasks.scorer import Evaluation

UNFINISHED = "not finished"
NO_DOCUMENTS = "every test document was trained on"


@dataclass(frozen=True, eq=False)
class Column:
    """All the cells of one target, and in cross-validation of one fold."""

    study: StudyPlan
    cells: list[Cell]
    finished: dict[str, int]  # evaluations, with their versions
    mappings: TypeMappings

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
        """The places of the scored documents. Unless the design keeps the overlap, no run of the
        column, done or not, trains on one."""
        return self.offered if self.study.design.keep_overlap else self.offered[~self.is_seen]

    @cached_property
    def is_seen(self) -> np.ndarray:
        return self.trained_on(self.cells)

    @property
    def dropped(self) -> int:
        return len(self.offered) - len(self.documents)

    def trained_on(self, cells: list[Cell]) -> np.ndarray:
        if not len(self.offered):
            return np.zeros(0, bool)
        used = {(part.run, cell.is_cross_validated) for cell in cells for part in cell.parts()}
        # A fold never scores what it trained on, though its encoder may have read that.
        runs = (
            replace(self.study.runs[run], sources=()) if in_folds else self.study.runs[run]
            for run, in_folds in used
        )
        return leakage.is_trained_on(self.corpus_id, self.offered, runs)

    def why_empty(self, cell: Cell) -> str:
        """Why the cell has no predictions to score, or "" if it has."""
        if self.study.task.maps_types and not cell.on_own_types:
            shared = set(self.mappings[cell.target].values())
            if shared.isdisjoint(self.predicted_types(cell).values()):
                return f"no shared {type_mapping.for_labels(self.study.task).noun}"
        if any(part.evaluation not in self.finished for part in cell.parts()):
            return UNFINISHED
        return "" if len(self.documents) else NO_DOCUMENTS

    def evaluation(self, cell: Cell) -> Evaluation:
        """The predictions of a cell that is not empty. Raises `UserError` if they are damaged."""
        if not all(store.record(part.evaluation, verify=True) for part in cell.parts()):
            raise UserError(
                f"The predictions of {cell.model} on {cell.target} are damaged. "
                f"`bioshift resume {self.study.id}` makes them again."
            )
        return Evaluation(
            store.path(cell.evaluation),
            cell.subset,
            self.documents,
            has_unscored=self.dropped > 0,
            is_in_corpus=cell.source == cell.target,
            gold_types=self.mappings[cell.target],
            predicted_types=self.predicted_types(cell),
            on_own_types=cell.on_own_types,
            directed=self._directed(cell),
            folds=tuple(store.path(fold.evaluation) for fold in cell.folds),
            offered=self.offered,
        )

    def _directed(self, cell: Cell) -> frozenset[str]:
        shared, undirected = self.mappings[cell.target], set()
        sources = self.study.runs[cell.run].sources
        sides = [(s, dict(s.renamed) or self.predicted_types(cell)) for s in sources]
        for subset, types in (*sides, (cell.subset, shared)):
            undirected |= {name for own, name in types.items() if own not in subset.directed}
        return frozenset(shared.values()) - undirected

    def from_raw_text(self, cell: Cell, on_gold: Evaluation) -> Evaluation | None:
        """Any evaluation of the cell on found mentions, scored as that on gold ones is."""
        folders = [store.path(part.raw.evaluation) for part in cell.parts() if part.raw]
        if not folders:
            return None
        return replace(on_gold, folder=folders[0], folds=tuple(folders) if cell.folds else ())

    def predicted_types(self, cell: Cell) -> dict[str, str]:
        """What the cell's model predicts -> shared types. A pool predicts shared types already."""
        sources = self.study.runs[cell.run].sources
        if any(subset.renamed for subset in sources):
            return {shared: shared for subset in sources for _, shared in subset.renamed}
        return self.mappings.get(cell.source, {})


def columns(study: StudyPlan) -> Iterator[Column]:
    """The study's cells, grouped by target and fold."""
    grouped: dict[tuple[str, int | None], list[Cell]] = {}
    for cell in study.cells:
        grouped.setdefault((cell.target, cell.fold), []).append(cell)
    finished = derived.finished(study)
    mappings = {
        name: type_mapping.for_labels(study.task).of(corpus)
        for name, corpus in study.corpora.items()
    }
    mappings = study.kind.type_mappings(study.design, mappings)
    return (Column(study, cells, finished, mappings) for cells in grouped.values())
