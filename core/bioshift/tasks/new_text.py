"""What a task needs in order to apply a stored model to new text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

import pandas as pd

from bioshift.corpora.model import Document, Schema
from bioshift.tasks.examples import Examples

if TYPE_CHECKING:
    from bioshift.models.base import Prediction

Readings = Mapping[str, list[str]]  # a mention's type -> the model's types that it can stand for


class Predictor(Protocol):
    """A stored model, with the schema that it trained on."""

    @property
    def schema(self) -> Schema: ...

    def examples(self, documents: list[Document], schema: Schema) -> Examples: ...

    def predict(self, examples: Examples) -> tuple[pd.DataFrame, "Prediction"]: ...


def mention_table(rows: list[tuple[Document, int, int, str, float]]) -> pd.DataFrame:
    """The table of `Found.mentions`, from each mention's document, start, end, type and score."""
    cells = [(d.id, start, end, kind, d.text[start:end], p) for d, start, end, kind, p in rows]
    kinds = {"document": "str", "start": int, "end": int, "type": "str", "text": "str"}
    return pd.DataFrame(cells, columns=[*kinds, "score"]).astype(kinds | {"score": float})
