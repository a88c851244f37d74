"""External predictions of entities. Their spans may overlap."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from bioshift.tasks.entities.tagging import SPAN
from bioshift.tasks.external import ExternalFormat, named
from bioshift.tasks.scorer import Evaluation


class SpanFormat(ExternalFormat):
    offsets = ("start", "end")
    copied = ("gold",)

    def answer_column(self, table: pd.DataFrame) -> str:
        return "type"

    def answers(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        return {"type": table["type"]}

    def tables(
        self, rows: pd.DataFrame, ours: Evaluation, types: Sequence[str], notes: Counter[str]
    ) -> dict[str, pd.DataFrame]:
        spans = rows.assign(type=named(rows, "type", types))[SPAN]
        return {"predictions": spans.drop_duplicates().sort_values(SPAN, ignore_index=True)}
