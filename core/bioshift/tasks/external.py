"""How a task reads the predictions of a system that was trained elsewhere."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from bioshift.errors import UserError
from bioshift.tasks.scorer import Evaluation


class ExternalFormat(ABC):
    offsets: tuple[str, ...]  # columns that hold a start, an end, a start ...
    names: tuple[str, ...] = ()  # columns of text that say what a row is about
    copied: tuple[str, ...] = ()  # tables that are the same as in our own evaluation

    @abstractmethod
    def answer_column(self, table: pd.DataFrame) -> str:
        """The column that the user's table must have beside `offsets`."""

    @abstractmethod
    def answers(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        """The task's own columns, parsed from the user's table of text."""

    @abstractmethod
    def tables(
        self, rows: pd.DataFrame, ours: Evaluation, types: Sequence[str], notes: Counter[str]
    ) -> dict[str, pd.DataFrame]:
        """One cell's rows as an evaluation's tables, by name.

        `ours` is a model's evaluation in the same cell, and `types` are what that model predicts.
        `notes` counts what the user must be told, by sentences with a place for the count.
        """


def parsed(
    table: pd.DataFrame, column: str, parse: Callable[[str], object], wanted: str
) -> pd.Series:
    """The column through `parse`, whose None is an error that asks for what is `wanted`."""
    values = table[column].map({text: parse(text) for text in table[column].unique()})
    if values.isna().any():
        place = values.index[values.isna()][0]
        raise UserError(f"{place} has {table[column][place]!r} as its {column}. Give {wanted}.")
    return values


def named(table: pd.DataFrame, column: str, names: Iterable[str], wanted: str = "") -> pd.Series:
    """The column as one of `names`, in any letter case and with or without a leading apostrophe."""
    exact = {name: name for name in names}
    folded = {name.casefold(): name for name in exact}

    def find(text: str) -> str | None:
        return exact.get(text) or folded.get(text.strip().removeprefix("'").casefold())

    return parsed(table, column, find, wanted or f"one of {', '.join(exact)}")
