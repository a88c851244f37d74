"""Scores typed relations against all that are annotated."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.corpora.draft import UNTYPED_RELATION
from bioshift.tasks.count_scores import f1, mean_f1, precision, recall
from bioshift.tasks.relations import end_to_end, matching
from bioshift.tasks.relations.end_to_end import RelationScorer
from bioshift.tasks.relations.matching import NONE
from bioshift.tasks.relations.pairing import PAIR_OFFSETS, ROLES
from bioshift.tasks.scorer import (
    OF_TYPE,
    Evaluation,
    Measured,
    Metric,
    Row,
    Tally,
    is_never_predicted,
    type_rows,
)

ENDS = [f"{role}_{name}" for role in ROLES for name in ("key", "type", "start", "end")]
SCORED = ["document", "start", "end", "distance", *ENDS, "label", "direction"]


class TypedScorer(RelationScorer):
    method = "micro-F1 over the relation types, against all annotated relations"
    metrics = {
        "f1": Metric("micro-F1", option="micro"),
        "precision": Metric("precision"),
        "recall": Metric("recall"),
        "macro_f1": Metric("macro-F1 over types", option="macro"),
        "positive_f1": Metric("untyped F1", option="untyped"),
    } | end_to_end.METRICS
    facts = {"types": str}
    target_facts = dict.fromkeys(("pairs", "annotated", "left_out"), int) | {"by_concept": bool}
    prediction_columns: tuple[str, ...] = (*PAIR_OFFSETS, "gold", "predicted", "score", "candidate")
    no_skill = "almost no relation"

    def predicted(self, evaluation: Evaluation) -> pd.DataFrame:
        """A row for each pair, or for each label of one that an external system gave several."""
        return evaluation.read("predictions", [*SCORED, "score", "candidate"])

    def tables(self, evaluation: Evaluation) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The annotated and the predicted relations, under the types that are scored."""
        both = evaluation.read("gold", SCORED), self.predicted(evaluation)
        if evaluation.on_own_types:
            return both
        return matching.on_shared_types(*both, evaluation)

    def outcomes(self, evaluation: Evaluation) -> pd.DataFrame:
        """See `matching.outcomes`."""
        return matching.outcomes(*self.tables(evaluation))

    def measured(self, evaluation: Evaluation) -> Measured:
        tables = self.tables(evaluation)
        rows = matching.outcomes(*tables)
        by_type = _by_type(rows, evaluation)
        counts = np.stack(list(by_type.values()), axis=1)
        micro = counts.sum(axis=1)
        tallies = {score.__name__: Tally(score, micro) for score in (f1, precision, recall)}
        tallies["macro_f1"] = Tally(_macro_f1, counts.reshape(len(counts), -1))
        tallies["positive_f1"] = Tally(f1, matching.untyped_counts(*tables, evaluation.documents))
        own, shared = {}, by_type
        if evaluation.on_own_types:  # folds have no cross-corpus cell to set against shared types
            mapped = replace(evaluation, on_own_types=False)
            own, shared = (
                by_type,
                {} if evaluation.subset.folds else _by_type(self.outcomes(mapped), mapped),
            )
        tallies |= {OF_TYPE + name: Tally(f1, one) for name, one in shared.items()}
        is_silent = is_never_predicted(micro.sum(axis=0))
        confusions = rows.value_counts(["gold", "predicted"], sort=False).reset_index()
        own = {name: one for name, one in own.items() if one.any()}
        return Measured(
            tallies,
            {"types": ", ".join(by_type), "one_class": "no relation" if is_silent else ""},
            type_rows(own, False) + type_rows(shared, True),
            confusions.to_dict("records"),
        )

    def linked(self, evaluation: Evaluation, raw: Evaluation, relaxed: bool) -> pd.DataFrame:
        return end_to_end.outcomes(raw, *self.tables(evaluation), self.by_concept, relaxed)

    def describe_target(self, evaluation: Evaluation) -> Row:
        gold, pairs = self.tables(replace(evaluation, on_own_types=True))
        pairs = pairs[pairs.candidate == 1].assign(label=NONE, direction=0)
        rows = matching.outcomes(gold, pairs)
        return {
            "pairs": int(rows.candidate.sum()),
            "annotated": int((rows.gold != NONE).sum()),
            "left_out": int((rows.candidate == 0).sum()),
            "by_concept": self.by_concept,
        }

    def why_unscored(self, totals: np.ndarray) -> str:
        return "" if totals[0] + totals[2] else "no relation of these types in the test documents"

    def rows(self, evaluation: Evaluation) -> pd.DataFrame:
        return self.written(evaluation, self.outcomes(evaluation))

    def written(self, evaluation: Evaluation, rows: pd.DataFrame) -> pd.DataFrame:
        return matching.head_first(rows)[["document", *self.prediction_columns]]


def _by_type(rows: pd.DataFrame, evaluation: Evaluation) -> dict[str, np.ndarray]:
    types = set(evaluation.shared_types)
    if evaluation.on_own_types:
        types = set(library.load(evaluation.subset.corpus).info.schema.relation_types)
    names = sorted(types) or [UNTYPED_RELATION]
    counts = matching.counts(rows, evaluation.documents, names)
    return dict(zip(names, counts.swapaxes(0, 1), strict=True))


def _macro_f1(counts: np.ndarray) -> np.ndarray:
    """The mean F1 of the types that are annotated or predicted, as in scikit-learn."""
    return mean_f1(counts.reshape(*counts.shape[:-1], -1, 3))
