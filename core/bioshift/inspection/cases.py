"""The examples behind a cell: what the model said of each, and the passages that they lie in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.corpora import library
from bioshift.corpora.model import Document
from bioshift.errors import UserError
from bioshift.scoring import derived
from bioshift.scoring.columns import Column, columns
from bioshift.storage import store
from bioshift.studies import study as studies
from bioshift.studies.runs import Cell, Run
from bioshift.studies.study import StudyPlan
from bioshift.tasks.base import Task
from bioshift.tasks.inspector import EXAMPLE_COLUMNS, OUTCOMES, Inspector, MarkedSpan


class Passage(NamedTuple):
    corpus: str
    document: str  # the file's own id
    text: str
    marks: list[MarkedSpan]
    verdict: str  # a line that holds no corpus text


@dataclass(frozen=True, eq=False)
class Case:
    """One cell, with the items that its score counts."""

    column: Column
    cell: Cell

    @property
    def study(self) -> StudyPlan:
        return self.column.study

    @property
    def task(self) -> Task:
        return self.study.task

    @property
    def inspector(self) -> Inspector:
        if not self.task.inspector:
            raise UserError(f"The task {self.task.name} does not list its examples.")
        return self.task.inspector

    @cached_property
    def runs(self) -> dict[int, Run]:
        """By document, the run that predicted it."""
        return {
            document: self.study.runs[cell.run]
            for cell in self.cell.folds or [self.cell]
            for document in (store.record(cell.evaluation) or {})["documents"]
        }

    @property
    def measure(self) -> str:
        return self.task.scorer.measure

    @cached_property
    def documents(self) -> list[Document]:
        return library.load(self.column.corpus_id).documents

    @cached_property
    def items(self) -> pd.DataFrame:
        """What is counted, in scored documents only; see `Inspector.items`."""
        return self.inspector.items(self.column.evaluation(self.cell))

    def counts(self, groups: np.ndarray | None = None, size: int = 1) -> np.ndarray:
        """A row for each of `size` groups of items, and a column for each of `OUTCOMES`."""
        places = pd.Index(OUTCOMES).get_indexer(self.items.outcome)
        places = places if groups is None else places + 4 * np.asarray(groups, np.int64)
        return np.bincount(places, minlength=4 * size).reshape(size, 4)

    def score(self, counts: np.ndarray) -> np.ndarray:
        return self.task.scorer.f1(counts)


def open_case(study: StudyPlan, cell: Cell) -> Case:
    """The case of a scored cell. Its tables are shared between callers: do not change them."""
    return _remembered(str(workspace.home()), study.id, cell, derived.state(study))


@lru_cache(maxsize=16)
def _remembered(_home: str, study_id: str, cell: Cell, _state: str) -> Case:
    return Case(next(c for c in columns(studies.load(study_id)) if cell in c.cells), cell)


def located(case: Case, places: pd.DataFrame) -> pd.DataFrame:
    """Rows of a vector sample or a projection as examples. Those not scored are left out."""
    scored = places[np.isin(places.document, case.column.documents)]
    return case.inspector.located(case.column.evaluation(case.cell), scored)


def passages(case: Case, examples: pd.DataFrame) -> Iterator[Passage]:
    """The text, marks and verdict of each of these examples."""
    shown = case.items[case.items.example.isin(examples.example)]
    for example, index, start, end in examples[EXAMPLE_COLUMNS].itertuples(index=False):
        document = case.documents[index]
        marks, verdict = case.inspector.marked(shown[shown.example == example])
        yield Passage(case.cell.target, document.id, document.text[start:end], marks, verdict)
