"""How a task scores stored predictions: as counts for each document, which add up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from bioshift.tasks.count_scores import f1, precision, recall
from bioshift.tasks.subsets import Subset

Row = dict[str, Any]
LEAD = "lead"  # a second name for the metric that leads a study
OF_TYPE = "type:"  # begins the name of one shared type's F1
NEARLY_NEVER = 0.01  # a class that is predicted for under this share of its true number


class Metric(NamedTuple):
    name: str = ""  # on pages; one with no name is stored, but not offered
    floor: int = 0  # in percent, where its colour scale starts
    option: str = ""  # its name in `compare --score`, if models can be compared by it
    caveat: str = ""  # for such a comparison
    needs_entities: bool = False  # only a study that also scores from raw text has it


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
    tallies: dict[str, Tally]  # by metric
    facts: Row  # what is not a score from counts
    classes: list[Row]  # from `class_row`
    confusions: Sequence[Row] = ()  # `gold`, `predicted` and their `count`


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
    directed: frozenset[str] = frozenset()  # the shared types that both give a direction
    # Where a cross-validation is pooled: its folds' folders, and the documents of the whole.
    folds: tuple[Path, ...] = ()
    offered: np.ndarray | None = None

    @property
    def shared_types(self) -> frozenset[str]:
        return frozenset(self.gold_types.values()).intersection(self.predicted_types.values())

    def has(self, table: str) -> bool:
        return all((folder / f"{table}.parquet").exists() for folder in self.folds or [self.folder])

    def read(self, table: str, columns: list[str] | None = None) -> pd.DataFrame:
        """The rows in scored documents, indexed by their places in the file.

        Pooled folds are indexed as one model's file for the same documents would be.
        """
        if self.folds:
            rows = pd.concat([_read(folder, table, columns) for folder in self.folds])
            rows = rows[rows["document"].isin(self.offered)]
            rows = rows.sort_values("document", kind="stable", ignore_index=True)
        else:
            rows = _read(self.folder, table, columns)
        return rows[np.isin(rows["document"], self.documents)] if self.has_unscored else rows


def _read(folder: Path, table: str, columns: list[str] | None) -> pd.DataFrame:
    with pq.ParquetFile(folder / f"{table}.parquet") as file:
        return file.read(columns, use_threads=False).to_pandas(use_threads=False)


class Scorer(ABC):
    """Its column names are part of the pack format, in this order."""

    method: str  # completes "We report ..."
    metrics: Mapping[str, Metric]  # the columns of `Results.cells` that are fractions
    facts: Mapping[str, type] = {}  # its others: int or str
    target_facts: Mapping[str, type] = {}  # of `Results.targets`; also float, bool
    prediction_columns: tuple[str, ...]  # that `bioshift predictions` writes after `document`
    by_concept = False  # it counts pairs of concepts, and not of mentions
    companion = ""  # a metric that is shown beside the others, since they can hide a failure
    no_skill = "nearly always one class"  # what a cell with `one_class` predicts

    @property
    def measure(self) -> str:
        """The name of the task's usual score."""
        return self.metrics["f1"].name

    def metrics_for(self, has_entities: bool) -> dict[str, Metric]:
        """Those of a study that scores from raw text too, or does not."""
        return {k: m for k, m in self.metrics.items() if has_entities or not m.needs_entities}

    def f1(self, counts: np.ndarray) -> np.ndarray:
        """The usual score, from true and false positives, then false and true negatives."""
        return f1(counts)

    @abstractmethod
    def measured(self, evaluation: Evaluation) -> Measured:
        """Every metric and fact of one cell."""

    def trivial(self, targets: pd.DataFrame, metric: str) -> dict[str, pd.Series]:
        """By name, the scores of answers that need no model. `targets` has any `target_facts`."""
        return {}

    def from_raw_text(self, raw: Evaluation, on_gold: Evaluation) -> dict[str, Tally]:
        """The metrics that need entities, from a model's evaluations on found and gold mentions."""
        return {}

    def raw_rows(self, raw: Evaluation) -> pd.DataFrame:
        """As `rows`, of the strict score from raw text."""
        raise NotImplementedError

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


def type_rows(by_type: Mapping[str, np.ndarray], shared: bool) -> list[Row]:
    """Rows of `Results.classes`, from each type's counts by document."""
    rows = (class_row(name, counts.sum(axis=0), shared) for name, counts in by_type.items())
    # A type that the documents never have gets no score, whatever is predicted.
    return [row if row["support"] else row | {"f1": np.nan} for row in rows]


def is_never_predicted(counts: np.ndarray) -> bool:
    return bool(counts[0] + counts[1] <= NEARLY_NEVER * (counts[0] + counts[2]))
