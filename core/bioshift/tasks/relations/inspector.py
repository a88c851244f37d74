"""A relation model's errors. An example is a pair, and is one item."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bioshift.tasks.count_scores import THRESHOLD
from bioshift.tasks.examples import Examples
from bioshift.tasks.inspector import (
    CORRECT,
    EXAMPLE_COLUMNS,
    MISTAKES,
    OUTCOMES,
    Inspector,
    MarkedSpan,
)
from bioshift.tasks.relations.pairing import PAIR_OFFSETS, ROLES
from bioshift.tasks.scorer import Evaluation


class PairInspector(Inspector):
    roles = ROLES
    buckets: Mapping[str, str] = {
        "distance": "Words between the mentions",
        "length": "Words in the sentence",
        "types": "Types",
        "seen": "Mentions seen in training",
    }
    seen_names = ("neither seen", "one seen", "both seen")
    labels = ("unrelated", "related")
    has_negatives = True

    def items(self, evaluation: Evaluation) -> pd.DataFrame:
        pairs = evaluation.read("predictions")
        outcome = np.array(OUTCOMES)[2 * (1 - pairs.predicted) + 1 - pairs.gold]
        return pairs.assign(example=pairs.index, outcome=outcome)

    def examples(self, items: pd.DataFrame) -> pd.DataFrame:
        """The most confident first."""
        order = np.argsort(-abs(items.score.to_numpy() - THRESHOLD), kind="stable")
        return items.iloc[order][EXAMPLE_COLUMNS]

    def marked(self, items: pd.DataFrame) -> tuple[list[MarkedSpan], str]:
        pair = items.iloc[0]
        label = f"labelled {self.labels[pair.gold]}, scored {pair.score:.2f}"
        return pair_marks(pair, pair.outcome), f"{pair.outcome.capitalize()}: {label}"

    def marked_gold(self, examples: Examples, row: pd.Series) -> tuple[list[MarkedSpan], str]:
        return pair_marks(row, ""), f"Labelled {self.labels[row.gold]}"

    def mentions(self, examples: Examples) -> pd.DataFrame:
        ends = [examples.table[[f"{role}_first", f"{role}_stop"]].to_numpy() for role in ROLES]
        return pd.DataFrame(np.concatenate(ends), columns=["first", "stop"]).drop_duplicates()

    def focus(self, rows: Any, lower: str, upper: str) -> tuple[Any, Any]:
        """From the first mention to the second."""
        return rows[f"head_{lower}"], np.maximum(rows[f"head_{upper}"], rows[f"tail_{upper}"])

    def labelled(self, evaluation: Evaluation, points: pd.DataFrame) -> pd.DataFrame:
        pairs = self.items(evaluation).loc[points.example]
        return points.assign(
            label=np.array(self.labels)[pairs.gold],
            outcome=np.where(pairs.outcome.isin(MISTAKES), pairs.outcome, CORRECT),
            **{name: pairs[name].to_numpy() for name in PAIR_OFFSETS},
        )


def pair_marks(pair: pd.Series, outcome: str) -> list[MarkedSpan]:
    ends = (pair[[f"{role}_start", f"{role}_end", f"{role}_type"]] for role in ROLES)
    return [MarkedSpan(a - pair.start, b - pair.start, kind, outcome) for a, b, kind in ends]
