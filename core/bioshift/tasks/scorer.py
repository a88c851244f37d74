"""How a task scores stored predictions: as counts for each document, which add up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from bioshift.tasks.count_scores import f1, precision, recall
from bioshift.tasks.subsets import Subset

Row = dict[str, Any]
OF_TYPE = "type:"  # begins the name of one shared type's F1
NEARLY_NEVER = 0.01  # a class that is predicted for under this share of its true number


class Metric(NamedTuple):
    name: str = ""  # on pages; one with no name is stored, but not offered
    floor: int = 0  # in percent, where its colour scale starts
    option: str = ""  # its name in `compare --score`, if models can be compared by it
    caveat: str = ""  # for such a comparison


class Tally(NamedTuple):
    """A score that can be taken again on any resample of the documents."""

    score: Callable[[np.ndarray], np.ndarray]
    counts: np.ndarray  # a row for each scored document

    def total(self) -> float:
        return float(self.score(self.counts.sum(axis=0)))

    def resampled(self, weights: np.ndarray) -> np.ndarray:
        """The score under each row of resample x document weights."""
        return self.score(weights @ self.counts.astype(np.float32))


class Measured(NamedTuple):
    tallies: dict[str, Tally]  # by metric; "f1" is the one that leads
    facts: Row  # what is not a score from counts
    classes: list[Row]  # from `class_row`


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model's stored predictions for one target."""

    folder: Path
    subset: Subset
    documents: np.ndarray  # the sorted places in the corpus of those that are scored
    has_unscored: bool  # its tables also hold documents that a model trained on
    is_in_corpus: bool
    # For a task that maps types: own type -> shared type, of the target and of the model.
    gold_types: Mapping[str, str]
    predicted_types: Mapping[str, str]
    on_own_types: bool

    def has(self, table: str) -> bool:
        return (self.folder / f"{table}.parquet").exists()

    def read(self, table: str, columns: list[str] | None = None) -> pd.DataFrame:
        """The rows in scored documents, indexed by their places in the file."""
        with pq.ParquetFile(self.folder / f"{table}.parquet") as file:
            rows = file.read(columns, use_threads=False).to_pandas(use_threads=False)
        return rows[np.isin(rows["document"], self.documents)] if self.has_unscored else rows


class Scorer(ABC):
    """Its column names are part of the pack format, in this order."""

    method: str  # completes "We report ..."
    metrics: Mapping[str, Metric]  # the columns of `Results.cells` that are fractions
    facts: Mapping[str, type] = {}  # its others: int or str
    target_facts: Mapping[str, type] = {}  # of `Results.targets`; also float, bool
    prediction_columns: tuple[str, ...]  # that `bioshift predictions` writes after `document`
    chance: float | None = None  # the F1 of random answers, if that is the same for every corpus
    trivial: Mapping[str, str] = {}  # target facts that are baselines -> names
    no_skill = "nearly always one class"  # what a cell with `one_class` predicts

    @property
    def measure(self) -> str:
        """The name of the score that leads."""
        return self.metrics["f1"].name

    def f1(self, counts: np.ndarray) -> np.ndarray:
        """The score that leads, from true and false positives, then false and true negatives."""
        return f1(counts)

    @abstractmethod
    def measured(self, evaluation: Evaluation) -> Measured:
        """Every metric and fact of one cell."""

    def reference(self, cell: Measured, in_corpus: Measured) -> Tally:
        """The score of the target's own model that a cross-corpus cell is set against."""
        return in_corpus.tallies["f1"]

    def describe_target(self, evaluation: Evaluation) -> Row:
        """The `target_facts`, from any one evaluation of the target."""
        return {}

    def why_unscored(self, totals: np.ndarray) -> str:
        """Why a cell whose "f1" tally has these totals has no score, or "" if it has one."""
        return "" if totals[0] + totals[2] else "nothing to find in the test documents"

    def rows(self, evaluation: Evaluation) -> pd.DataFrame:
        """`document` and the `prediction_columns` of what was scored."""
        return evaluation.read("predictions", ["document", *self.prediction_columns])


def class_row(label: str, counts: np.ndarray, shared: bool = False) -> Row:
    """A row of `Results.classes`, from one class's total counts."""
    scores = {score.__name__: float(score(counts)) for score in (precision, recall, f1)}
    return {"label": label, "shared": shared, **scores, "support": counts[0] + counts[2]}


def is_never_predicted(counts: np.ndarray) -> bool:
    return bool(counts[0] + counts[1] <= NEARLY_NEVER * (counts[0] + counts[2]))
