"""How a task lists what a model got right and wrong. An item is one thing that is counted."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from bioshift.tasks.examples import Examples
from bioshift.tasks.scorer import Evaluation

# In the order of the counts that scores are made from.
OUTCOMES = FOUND, FALSE_ALARM, MISSED, REJECTED = "found", "false alarm", "missed", "true negative"
MISTAKES = (MISSED, FALSE_ALARM)
CORRECT, NOT_SCORED = "correct", "not scored"  # of a point on a map, beside the mistakes
EXAMPLE_COLUMNS = ["example", "document", "start", "end"]


class MarkedSpan(NamedTuple):
    start: int  # in the example's text
    end: int
    label: str
    outcome: str = ""  # "" for a mention that is only shown


class Inspector(ABC):
    roles: tuple[str, ...]  # an item has `ROLE_start`, `ROLE_end` and `ROLE_type` for each
    buckets: Mapping[str, str]  # ways in `inspection.buckets` to sort items -> their titles
    seen_names: tuple[str, ...]  # by how many of an item's mentions were seen in training
    labels: tuple[str, str]  # of a negative and a positive example on a map
    slips: Mapping[str, str] = {}  # the kinds of miss in an item's `slip` -> what befell those
    has_negatives = False  # true negatives are scored too, and a threshold on `score` decides

    @abstractmethod
    def items(self, evaluation: Evaluation) -> pd.DataFrame:
        """Each item's `EXAMPLE_COLUMNS`, its mentions and its `outcome`."""

    @abstractmethod
    def examples(self, items: pd.DataFrame) -> pd.DataFrame:
        """The `EXAMPLE_COLUMNS` of the examples that hold these items, in the order to show."""

    def located(self, evaluation: Evaluation, sample: pd.DataFrame) -> pd.DataFrame:
        """Rows of a sample of context vectors, with `example` numbered as in `items`."""
        return sample

    @abstractmethod
    def marked(self, items: pd.DataFrame) -> tuple[list[MarkedSpan], str]:
        """From one example's items: its marks, and a line on them that holds no corpus text."""

    @abstractmethod
    def marked_gold(self, examples: Examples, row: pd.Series) -> tuple[list[MarkedSpan], str]:
        """The same for a row of training examples."""

    @abstractmethod
    def mentions(self, examples: Examples) -> pd.DataFrame:
        """The `first` and `stop` word of each mention in the examples."""

    def focus(self, rows: Any, lower: str, upper: str) -> tuple[Any, Any]:
        """The range that stands for a row, or for each of a table's: in characters by "start" and
        "end", or in words by "first" and "stop"."""
        return rows[lower], rows[upper]

    @abstractmethod
    def labelled(self, evaluation: Evaluation, points: pd.DataFrame) -> pd.DataFrame:
        """A map's points with `label`, `outcome`, and any `ROLE_start` and `ROLE_end` to stress."""
