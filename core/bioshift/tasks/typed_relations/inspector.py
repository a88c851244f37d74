"""A typed model's errors. An example is a pair; a wrong type is both a miss and a false alarm."""

import numpy as np
import pandas as pd

from bioshift.tasks.examples import Examples
from bioshift.tasks.inspector import (
    CORRECT,
    EXAMPLE_COLUMNS,
    FALSE_ALARM,
    FOUND,
    MISSED,
    MISTAKES,
    REJECTED,
    MarkedSpan,
)
from bioshift.tasks.relations import matching
from bioshift.tasks.relations.inspector import PairInspector, pair_marks
from bioshift.tasks.relations.matching import NONE
from bioshift.tasks.relations.pairing import PAIR_OFFSETS
from bioshift.tasks.scorer import Evaluation
from bioshift.tasks.typed_relations.scorer import SCORED, TypedScorer
from bioshift.wording import all_listed

WRONG_TYPE, WRONG_DIRECTION, NO_CANDIDATE = "wrong type", "wrong direction", "no candidate"


class TypedInspector(PairInspector):
    buckets = {"relation": "Relation type", **PairInspector.buckets}
    slips = {
        WRONG_TYPE: "were given another type",
        WRONG_DIRECTION: "were predicted backwards",
        NO_CANDIDATE: "were no candidate, or a pair's second label",
    }
    has_negatives = False

    def __init__(self, scorer: TypedScorer) -> None:
        self.scorer = scorer

    def items(self, evaluation: Evaluation) -> pd.DataFrame:
        """An item's `relation` is the type that it counts for."""
        rows = self.scorer.outcomes(evaluation)
        is_right, has_gold = rows.gold == rows.predicted, rows.gold != NONE
        has_answer = rows.predicted != NONE
        claims = pd.MultiIndex.from_frame(rows[["example", "predicted"]])
        is_backwards = pd.MultiIndex.from_frame(rows[["example", "gold"]]).isin(claims[has_answer])
        causes = [is_right | ~has_gold, has_answer, is_backwards, rows.candidate == 0]
        rows["slip"] = np.select(causes, ["", WRONG_TYPE, WRONG_DIRECTION, NO_CANDIDATE], "")
        outcome = np.where(is_right, np.where(has_gold, FOUND, REJECTED), MISSED)
        of_gold = rows.assign(outcome=outcome, relation=rows.gold)[is_right | has_gold]
        alarms = rows.assign(outcome=FALSE_ALARM, relation=rows.predicted)[has_answer & ~is_right]
        return pd.concat([of_gold, alarms]).sort_index(kind="stable").reset_index(drop=True)

    def examples(self, items: pd.DataFrame) -> pd.DataFrame:
        """The most confident first, and those that no model could find last."""
        ordered = super().examples(items[items.candidate == 1])
        rest = items.loc[items.candidate == 0, EXAMPLE_COLUMNS]
        return pd.concat([ordered, rest]).drop_duplicates("example")

    def located(self, evaluation: Evaluation, sample: pd.DataFrame) -> pd.DataFrame:
        pairs = matching.with_units(evaluation.read("predictions", SCORED))
        return sample.assign(example=pairs.example.loc[sample.example].to_numpy())

    def marked(self, items: pd.DataFrame) -> tuple[list[MarkedSpan], str]:
        mistakes = items[items.outcome.isin(MISTAKES)]
        pair, seen = (mistakes if len(mistakes) else items).iloc[0], items[items.candidate == 1]
        gold, predicted = (
            all_listed([name for name in items[side].unique() if name != NONE]) or NONE
            for side in ("gold", "predicted")
        )
        slip = next(filter(None, items.slip), "")
        verdict = f"{(slip or pair.outcome).capitalize()}: labelled {gold}"
        if len(seen):
            verdict += f", predicted {predicted}, scored {seen.score.iloc[0]:.2f}"
        return pair_marks(pair, pair.outcome), verdict

    def marked_gold(self, examples: Examples, row: pd.Series) -> tuple[list[MarkedSpan], str]:
        return pair_marks(row, ""), f"Labelled {row.gold_class}"

    def labelled(self, evaluation: Evaluation, points: pd.DataFrame) -> pd.DataFrame:
        items, examples = self.items(evaluation), self.located(evaluation, points).example
        pairs = evaluation.read("predictions", SCORED).loc[points.example]

        def has(*outcomes: str) -> np.ndarray:
            return examples.isin(items.example[items.outcome.isin(outcomes)]).to_numpy()

        return points.assign(
            label=np.array(self.labels)[has(FOUND, MISSED).astype(int)],
            outcome=np.select([has(mistake) for mistake in MISTAKES], MISTAKES, CORRECT),
            **{name: pairs[name].to_numpy() for name in PAIR_OFFSETS},
        )
