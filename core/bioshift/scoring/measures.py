"""Everything that is measured in one column of a study, for either task."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.scoring.columns import Column
from bioshift.storage import store
from bioshift.studies.study import Cell
from bioshift.tasks.count_scores import f1, precision, recall
from bioshift.tasks.entities.matching import Matching
from bioshift.tasks.relations import relation_scores

Row = dict[str, Any]
ALL_BUT_NEVER = 0.01  # a class that is predicted for under this share of its true number
OF_TYPE = "type:"  # begins the name of one shared type's F1
PAIR = ["document", "head", "tail", "gold", "predicted", "score"]
SCORES = {
    "relations": (
        *("auc", "precision", "recall", "related_f1"),
        *("annotated_precision", "annotated_recall", "annotated_f1"),
    ),
    "entities": (
        *("precision", "recall", "overlap_f1", "subword_f1", "seen_recall", "unseen_recall"),
        *("mentions", "unseen", "inexpressible"),
    ),
}


class Tally(NamedTuple):
    """A score that can be taken again on any resample of the documents."""

    score: Callable[[np.ndarray], np.ndarray]
    counts: np.ndarray  # a row for each scored document

    def total(self) -> float:
        return float(self.score(self.counts.sum(axis=0)))


class Measured(NamedTuple):
    tallies: dict[str, Tally]  # by the score's name
    facts: Row  # what is not a score from counts
    classes: list[Row]


@dataclass(frozen=True, eq=False)
class Measures:
    """Measures a column's cells as they are asked for."""

    column: Column
    _at_home: dict[Cell, Measured] = field(default_factory=dict)

    def of(self, cell: Cell) -> Measured | None:
        """None if the cell has no predictions."""
        if self.column.why_empty(cell):
            return None
        task = self._relations if self.column.study.design.task == "relations" else self._entities
        if cell.source != cell.target:
            own = self._own_cells.get((cell.model, cell.seed))
            return task(cell, self.of(own) if own else None)
        if cell not in self._at_home:  # the others are set against these
            self._at_home[cell] = task(cell, None)
        return self._at_home[cell]

    def target(self) -> Row:
        """What is known of the column's target."""
        cell = next((cell for cell in self.column.cells if not self.column.why_empty(cell)), None)
        if not cell or self.column.study.design.task != "relations":
            return {}
        return _candidates(self.column.read(cell, "predictions", PAIR), self._annotated)

    @cached_property
    def _own_cells(self) -> dict[tuple[str, int], Cell]:
        scored = (c for c in self.column.cells if not self.column.why_empty(c))
        return {(cell.model, cell.seed): cell for cell in scored if cell.source == cell.target}

    @cached_property
    def _annotated(self) -> relation_scores.Annotated:
        return relation_scores.Annotated(library.load(self.column.corpus_id), self.column.documents)

    def _relations(self, cell: Cell, own: Measured | None) -> Measured:
        pairs = self.column.read(cell, "predictions", PAIR)
        counts = relation_scores.counts(pairs, self.column.documents)
        claims = [pairs]
        if (store.path(cell.evaluation) / "beyond.parquet").exists():
            claims.append(self.column.read(cell, "beyond", PAIR))
        on_all = self._annotated.counts(pd.concat(claims), "predicted")
        tallies = {
            "f1": Tally(relation_scores.two_class_f1, counts),
            "precision": Tally(precision, counts),
            "recall": Tally(recall, counts),
            "related_f1": Tally(f1, counts),
            "annotated_precision": Tally(precision, on_all),
            "annotated_recall": Tally(recall, on_all),
            "annotated_f1": Tally(f1, on_all),
        }
        if own or cell.source == cell.target:
            tallies["own_f1"] = (own.tallies if own else tallies)["f1"]
        classes = relation_scores.by_class(counts.sum(axis=0))
        used = [name for name, one in classes.items() if not _is_never_predicted(one)]
        facts = {"auc": relation_scores.auc(pairs), "one_class": used[0] if len(used) == 1 else ""}
        return Measured(tallies, facts, [_class(*one) for one in classes.items()])

    def _entities(self, cell: Cell, own: Measured | None) -> Measured:
        matching = self.column.matching(cell)
        tallies, facts = _spans(self.column, cell, matching)
        shared, classes = _by_type(matching), []
        if cell.source == cell.target:
            classes, tallies["own_f1"] = _types(shared, False), tallies["f1"]
            shared = _by_type(self.column.matching(cell, shared=True)) if cell.fold is None else {}
        elif own:
            counts = [own.tallies[OF_TYPE + name].counts for name in shared]
            tallies["own_f1"] = Tally(f1, np.sum(counts, axis=0))
        tallies |= {OF_TYPE + name: Tally(f1, counts) for name, counts in shared.items()}
        return Measured(tallies, facts, classes + _types(shared, True))


def _class(label: str, counts: np.ndarray, shared: bool = False) -> Row:
    scores = {score.__name__: float(score(counts)) for score in (precision, recall, f1)}
    return {"label": label, "shared": shared, **scores, "support": counts[0] + counts[2]}


def _is_never_predicted(counts: np.ndarray) -> bool:
    return bool(counts[0] + counts[1] <= ALL_BUT_NEVER * (counts[0] + counts[2]))


def _candidates(pairs: pd.DataFrame, annotated: relation_scores.Annotated) -> Row:
    related = int(pairs.gold.sum())
    unrelated = len(pairs) - related
    reached, _, left_out = annotated.counts(pairs, "gold").sum(axis=0)
    return {
        "related": related,
        "unrelated": unrelated,
        "always_unrelated": relation_scores.always_unrelated(related, unrelated),
        "guessing": relation_scores.guessing(related, unrelated),
        "annotated": reached + left_out,
        "left_out": left_out,
        "by_concept": annotated.by_concept,
    }


def _by_type(matching: Matching) -> dict[str, np.ndarray]:
    return dict(zip(matching.types, matching.strict().swapaxes(0, 1), strict=True))


def _types(by_type: dict[str, np.ndarray], shared: bool) -> list[Row]:
    rows = (_class(name, counts.sum(axis=0), shared) for name, counts in by_type.items())
    # A type that the documents never mention has no score, whatever is predicted.
    return [row if row["support"] else row | {"f1": np.nan} for row in rows]


def _spans(column: Column, cell: Cell, matching: Matching) -> tuple[dict[str, Tally], Row]:
    strict = matching.strict().sum(axis=1)
    seen, unseen = (matching.among("seen", value).sum(axis=1) for value in (True, False))
    tallies = {score.__name__: Tally(score, strict) for score in (f1, precision, recall)}
    tallies |= {"seen_recall": Tally(recall, seen), "unseen_recall": Tally(recall, unseen)}
    tallies["overlap_f1"] = Tally(f1, matching.overlap().sum(axis=1))
    if (store.path(cell.evaluation) / "subwords.parquet").exists():
        pieces = matching.subword(column.read(cell, "subwords"))
        tallies["subword_f1"] = Tally(f1, pieces.sum(axis=1))
    return tallies, {
        "mentions": seen.sum() + unseen.sum(),
        "unseen": unseen.sum(),
        "inexpressible": matching.among("expressible", False).sum(),
        "types": ", ".join(matching.types),
        "one_class": "no entity" if _is_never_predicted(strict.sum(axis=0)) else "",
    }
