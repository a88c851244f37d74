"""Scores predicted spans."""

import numpy as np
import pandas as pd

from bioshift.tasks.count_scores import f1, precision, recall
from bioshift.tasks.entities.matching import Matching, matching_of
from bioshift.tasks.scorer import (
    OF_TYPE,
    Evaluation,
    Measured,
    Metric,
    Scorer,
    Tally,
    is_never_predicted,
    type_rows,
)


class SpanScorer(Scorer):
    method = "strict span micro-F1 against all gold mentions"
    metrics = {
        "f1": Metric("strict span F1", option="strict"),
        "precision": Metric("strict precision"),
        "recall": Metric("strict recall"),
        "overlap_f1": Metric("overlap F1", option="overlap"),
        "subword_f1": Metric(
            "subword F1",
            option="subword",
            caveat="Subword F1 counts each tokenizer's own subwords, so models with different "
            "vocabularies are not scored on the same units.",
        ),
        "seen_recall": Metric("recall on seen mentions"),
        "unseen_recall": Metric("recall on unseen mentions"),
    }
    facts = {"mentions": int, "unseen": int, "inexpressible": int, "types": str}
    prediction_columns = ("start", "end", "type")
    no_skill = "almost no entity"

    def measured(self, evaluation: Evaluation) -> Measured:
        spans = matching_of(evaluation)
        strict = spans.strict().sum(axis=1)
        seen, unseen = (spans.among("seen", value).sum(axis=1) for value in (True, False))
        tallies = {score.__name__: Tally(score, strict) for score in (f1, precision, recall)}
        tallies |= {"seen_recall": Tally(recall, seen), "unseen_recall": Tally(recall, unseen)}
        tallies["overlap_f1"] = Tally(f1, spans.overlap().sum(axis=1))
        if evaluation.has("subwords"):
            tallies["subword_f1"] = Tally(
                f1, spans.subword(evaluation.read("subwords")).sum(axis=1)
            )
        facts = {
            "mentions": seen.sum() + unseen.sum(),
            "unseen": unseen.sum(),
            "inexpressible": spans.among("expressible", False).sum(),
            "types": ", ".join(spans.types),
            "one_class": "no entity" if is_never_predicted(strict.sum(axis=0)) else "",
        }
        own, shared = {}, _by_type(spans)
        if evaluation.is_in_corpus:  # folds have no cross-corpus cell to set against shared types
            own = shared
            shared = {} if evaluation.subset.folds else _by_type(matching_of(evaluation, True))
        tallies |= {OF_TYPE + name: Tally(f1, counts) for name, counts in shared.items()}
        return Measured(tallies, facts, type_rows(own, False) + type_rows(shared, True))

    def why_unscored(self, totals: np.ndarray) -> str:
        return "" if totals[0] + totals[2] else "no mention of these types in the test documents"

    def rows(self, evaluation: Evaluation) -> pd.DataFrame:
        rows = super().rows(evaluation)
        if evaluation.on_own_types:
            return rows
        shared = list(evaluation.gold_types.values())
        return rows[rows["type"].map(evaluation.predicted_types).isin(shared)]


def _by_type(spans: Matching) -> dict[str, np.ndarray]:
    return dict(zip(spans.types, spans.strict().swapaxes(0, 1), strict=True))
