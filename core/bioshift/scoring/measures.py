"""Measures the cells of one column, each against the target's own model."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from bioshift.scoring.columns import Column
from bioshift.studies.runs import Cell
from bioshift.tasks.scorer import LEAD, Evaluation, Measured, Row, Tally


@dataclass(frozen=True, eq=False)
class Measures:
    column: Column
    # By cell, and by the shared types and directions that it was narrowed to.
    _in_corpus: dict[tuple[object, ...], Measured] = field(default_factory=dict)

    def of(self, cell: Cell) -> Measured | None:
        """The task's metrics, the `LEAD`, and where it is known "own_f1": the lead of the target's
        own model on the same types. None if the cell is empty."""
        if self.column.why_empty(cell):
            return None
        if cell.source == cell.target:
            measured = self._own(cell, None)
            return measured._replace(tallies=measured.tallies | _as_own(measured))
        evaluation = self.column.evaluation(cell)
        measured = self._measured(cell, evaluation)
        if own := self._own_cells.get((cell.model, cell.seed)):
            maps_types = self.column.study.task.maps_types
            measured.tallies.update(_as_own(self._own(own, evaluation if maps_types else None)))
        return measured

    def _own(self, cell: Cell, like: Evaluation | None) -> Measured:
        key = cell, like and (like.shared_types, like.directed)
        if key not in self._in_corpus:
            evaluation = self.column.evaluation(cell)
            if like:
                kept = {k: v for k, v in evaluation.gold_types.items() if v in like.shared_types}
                evaluation = replace(evaluation, gold_types=kept, directed=like.directed)
                evaluation = replace(evaluation, on_own_types=False, is_in_corpus=False)
            self._in_corpus[key] = self._measured(cell, evaluation)
        return self._in_corpus[key]

    def _measured(self, cell: Cell, evaluation: Evaluation) -> Measured:
        study = self.column.study
        measured = study.task.scorer.measured(evaluation)
        if raw := self.column.from_raw_text(cell, evaluation):
            measured.tallies.update(study.task.scorer.from_raw_text(raw, evaluation))
        if lead := measured.tallies.get(study.design.lead):
            measured.tallies[LEAD] = lead
        return measured

    def target(self) -> Row:
        """What the task knows of the column's target."""
        cell = next((cell for cell in self.column.cells if not self.column.why_empty(cell)), None)
        scorer = self.column.study.task.scorer
        return scorer.describe_target(self.column.evaluation(cell)) if cell else {}

    @cached_property
    def _own_cells(self) -> dict[tuple[str, int], Cell]:
        scored = (c for c in self.column.cells if not self.column.why_empty(c))
        return {(cell.model, cell.seed): cell for cell in scored if cell.source == cell.target}


def _as_own(measured: Measured) -> dict[str, Tally]:
    return {"own_f1": measured.tallies[LEAD]} if LEAD in measured.tallies else {}
