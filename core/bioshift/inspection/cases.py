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
from bioshift.reporting.findings import Finding, percent
from bioshift.scoring import derived
from bioshift.scoring.cells import F1
from bioshift.scoring.columns import Column, columns
from bioshift.studies import study as studies
from bioshift.studies.study import POOL, Cell, Run, StudyPlan
from bioshift.tasks.entities.matching import OFFSETS

# In the order of the counts that scores are made from.
OUTCOMES = FOUND, FALSE_ALARM, MISSED, REJECTED = "found", "false alarm", "missed", "true negative"
MISTAKES = (MISSED, FALSE_ALARM)
PLACE = ["example", "document", "start", "end"]


class Highlighted(NamedTuple):
    start: int  # in the passage
    end: int
    type: str
    outcome: str  # "" for a mention that is only shown


class Passage(NamedTuple):
    corpus: str
    document: str  # the file's own id
    text: str
    marks: list[Highlighted]
    verdict: str  # a line that holds no corpus text


@dataclass(frozen=True, eq=False)
class Case:
    """One cell, opened. An example is a pair of mentions, or for entities a sentence."""

    column: Column
    cell: Cell

    @property
    def study(self) -> StudyPlan:
        return self.column.study

    @property
    def task(self) -> str:
        return self.study.design.task

    @property
    def run(self) -> Run:
        return self.study.runs[self.cell.run]

    @property
    def measure(self) -> str:
        return "macro-F1" if self.task == "relations" else "strict span F1"

    @cached_property
    def documents(self) -> list[Document]:
        return library.load(self.column.corpus_id).documents

    @cached_property
    def items(self) -> pd.DataFrame:
        """What is counted, in scored documents only: the `PLACE` of its example and its `outcome`.

        A pair has the columns of the stored predictions. A span has `span_start`, `span_end`,
        `type`, and a `slip` ("wrong type" or "wrong boundary") where it meets a contrary mistake.
        """
        return _pairs(self) if self.task == "relations" else _spans(self)

    def counts(self, groups: np.ndarray | None = None, size: int = 1) -> np.ndarray:
        """A row for each of `size` groups of items, and a column for each of `OUTCOMES`."""
        places = pd.Index(OUTCOMES).get_indexer(self.items.outcome)
        places = places if groups is None else places + 4 * np.asarray(groups, np.int64)
        return np.bincount(places, minlength=4 * size).reshape(size, 4)

    def score(self, counts: np.ndarray) -> np.ndarray:
        return F1[self.task](counts)


def open_case(study: StudyPlan, cell: Cell) -> Case:
    """Its tables are shared between callers, who must not change them."""
    return _remembered(str(workspace.home()), study.id, cell, derived.state(study))


@lru_cache(maxsize=16)
def _remembered(_home: str, study_id: str, cell: Cell, _state: str) -> Case:
    return Case(next(c for c in columns(studies.load(study_id)) if cell in c.cells), cell)


def _pairs(case: Case) -> pd.DataFrame:
    pairs = case.column.read(case.cell, "predictions")
    outcome = np.array(OUTCOMES)[2 * (1 - pairs.predicted) + 1 - pairs.gold]
    return pairs.assign(example=pairs.index, outcome=outcome)


def _spans(case: Case) -> pd.DataFrame:
    spans = case.column.matching(case.cell).outcomes()
    spans = spans.rename(columns={"start": "span_start", "end": "span_end"})
    edges = [(i, *edge) for i in case.column.documents for edge in case.documents[i].sentences]
    document, start, end = np.array(edges, np.int64).reshape(-1, 3).T
    keys = document * OFFSETS + start
    home = (np.searchsorted(keys, spans.document * OFFSETS + spans.span_start, "right") - 1).clip(0)
    spans = spans.assign(example=keys[home], start=start[home], end=end[home])
    spans["outcome"] = spans.outcome.replace("spurious", FALSE_ALARM)
    spans = spans.sort_values(["example", "span_start"], ignore_index=True)
    return spans.assign(slip=_slips(spans))


def _slips(spans: pd.DataFrame) -> np.ndarray:
    missed, extra = (spans[spans.outcome == outcome].reset_index() for outcome in MISTAKES)
    met = missed.merge(extra, on="example")
    met = met[(met.span_start_x < met.span_end_y) & (met.span_start_y < met.span_end_x)]
    same_words = (met.span_start_x == met.span_start_y) & (met.span_end_x == met.span_end_y)
    slips = np.full(len(spans), "", object)
    for name, rows in (
        ("wrong boundary", met[met.type_x == met.type_y]),
        ("wrong type", met[same_words & (met.type_x != met.type_y)]),
    ):
        slips[np.append(rows.index_x, rows.index_y).astype(np.int64)] = name
    return slips


def examples_of(case: Case, items: pd.DataFrame) -> pd.DataFrame:
    """The examples that hold these items: the surest pairs first, sentences in a seeded order."""
    if case.task == "relations":
        return items.iloc[np.argsort(-abs(items.score.to_numpy() - 0.5), kind="stable")][PLACE]
    return items[PLACE].drop_duplicates("example").sample(frac=1, random_state=0)


def located(case: Case, places: pd.DataFrame) -> pd.DataFrame:
    """Rows of a vector sample or a projection as examples. Those not scored are left out."""
    places = places[np.isin(places.document, case.column.documents)]
    if case.task == "entities":
        return places.assign(example=places.document * OFFSETS + places.start)
    return places


def passages(case: Case, examples: pd.DataFrame) -> Iterator[Passage]:
    shown = case.items[case.items.example.isin(examples.example)]
    for example, index, start, end in examples[PLACE].itertuples(index=False):
        items, document = shown[shown.example == example], case.documents[index]
        if case.task == "relations":
            pair = items.iloc[0]
            marks = pair_marks(pair, pair.outcome)
            truth = "related" if pair.gold else "unrelated"
            verdict = f"{pair.outcome.capitalize()}: labelled {truth}, scored {pair.score:.2f}"
        else:
            spans = items[["span_start", "span_end", "type", "outcome"]].itertuples(index=False)
            marks = [
                Highlighted(a - start, min(b, end) - start, kind, how) for a, b, kind, how in spans
            ]
            verdict = _tally(items).capitalize() or "No mention, and none predicted"
        yield Passage(case.cell.target, document.id, document.text[start:end], marks, verdict)


def pair_marks(pair: pd.Series, outcome: str = "") -> list[Highlighted]:
    ends = (pair[[f"{role}_start", f"{role}_end", f"{role}_type"]] for role in ("head", "tail"))
    return [
        Highlighted(start - pair.start, end - pair.start, kind, outcome)
        for start, end, kind in ends
    ]


def _tally(spans: pd.DataFrame) -> str:
    counts = spans.outcome.value_counts()
    return ", ".join(
        f"{counts[name]} {name}{'s' * (name == FALSE_ALARM and int(counts[name]) > 1)}"
        for name in OUTCOMES
        if name in counts
    )


def trained_on(case: Case) -> str:
    cell = case.cell
    if cell.labelled:
        sample = f"{cell.labelled:,} documents of {cell.target}"
        return sample if cell.source == cell.target else f"{cell.source} and {sample}"
    is_pool = cell.source == POOL and case.study.design.pooled
    return "all the other corpora" if is_pool else cell.source


def summary(case: Case) -> Finding:
    (counts,), cell = case.counts(), case.cell
    found, false_alarms, missed, rejected = counts.tolist()
    opening = f"Trained on {trained_on(case)}, {cell.model} misses {missed:,} of {found + missed:,}"
    score = (
        f"That gives {percent(float(case.score(counts)))} {case.measure} on "
        f"{len(case.column.documents):,} scored documents."
    )
    if case.task == "relations":
        return Finding(
            f"{opening} related pairs in {cell.target}, and calls {false_alarms:,} of "
            f"{false_alarms + rejected:,} unrelated pairs related.",
            score,
        )
    slips = case.items.slip[case.items.outcome == MISSED].value_counts()
    return Finding(
        f"{opening} mentions in {cell.target}, and raises {false_alarms:,} false alarms.",
        f"{score} Of the misses, {slips.get('wrong boundary', 0):,} were marked with the wrong "
        f"boundary and {slips.get('wrong type', 0):,} with the wrong type.",
    )
