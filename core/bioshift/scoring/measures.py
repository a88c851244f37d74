"""Measures the cells of one column, each against the target's own model."""

from dataclasses import dataclass, field
from functools import cached_property

from bioshift.scoring.columns import Column
from bioshift.studies.runs import Cell
from bioshift.tasks.scorer import Measured, Row


@dataclass(frozen=True, eq=False)
class Measures:
    column: Column
    _in_corpus: dict[Cell, Measured] = field(default_factory=dict)

    def of(self, cell: Cell) -> Measured | None:
        """The task's metrics, and "own_f1" where that is known. None if the cell is empty."""
        if self.column.why_empty(cell):
            return None
        if cell in self._in_corpus:
            return self._in_corpus[cell]
        scorer = self.column.study.task.scorer
        measured = scorer.measured(self.column.evaluation(cell))
        if cell.source == cell.target:
            measured.tallies["own_f1"] = measured.tallies["f1"]
            self._in_corpus[cell] = measured
        elif (own := self._own_cells.get((cell.model, cell.seed))) and (reference := self.of(own)):
            measured.tallies["own_f1"] = scorer.reference(measured, reference)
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
