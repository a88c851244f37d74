"""Scores predicted pairs."""

from functools import lru_cache

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.corpora.draft import UNTYPED_RELATION
from bioshift.tasks.count_scores import confusion, f1, precision, recall
from bioshift.tasks.relations import end_to_end, metrics
from bioshift.tasks.relations.end_to_end import RelationScorer
from bioshift.tasks.relations.matching import NONE
from bioshift.tasks.relations.pairing import PAIR_OFFSETS
from bioshift.tasks.scorer import (
    Evaluation,
    Measured,
    Metric,
    Row,
    Tally,
    class_row,
    is_never_predicted,
)

PAIR = ["document", "head", "tail", "gold", "predicted", "score"]
OF_COUNTS = {
    "f1": metrics.two_class_f1,
    "positive_f1": f1,
    "precision": precision,
    "recall": recall,
}
RANDOM, CO_OCCURRENCE = "random baseline", "co-occurrence baseline"


class PairScorer(RelationScorer):
    method = "macro-F1 over the positive and negative classes"
    metrics = {
        "f1": Metric("macro-F1", floor=40, option="macro"),
        "positive_f1": Metric("positive-class F1", option="positive"),
        "auc": Metric("AUC", floor=40, option="auc"),
        "precision": Metric("precision"),
        "recall": Metric("recall"),
        "annotated_precision": Metric(),
        "annotated_recall": Metric(),
        "annotated_f1": Metric("F1 against all annotated relations"),
    } | end_to_end.METRICS
    target_facts = (
        dict.fromkeys(("always_unrelated", "guessing"), float)
        | dict.fromkeys(("related", "unrelated", "annotated", "left_out"), int)
        | {"by_concept": bool}
    )
    prediction_columns = (*PAIR_OFFSETS, "gold", "predicted", "score")
    companion = "positive_f1"

    def f1(self, counts: np.ndarray) -> np.ndarray:
        return metrics.macro_f1(counts)

    def measured(self, evaluation: Evaluation) -> Measured:
        pairs = evaluation.read("predictions", PAIR)
        counts = confusion(pairs, evaluation.documents)
        # External predictions may also find annotated pairs that are no candidates.
        beyond = [evaluation.read("beyond", PAIR)] if evaluation.has("beyond") else []
        on_all = _annotated(evaluation).counts(pd.concat([pairs, *beyond]), "predicted")
        tallies = {name: Tally(score, counts) for name, score in OF_COUNTS.items()} | {
            "auc": Tally(metrics.auc, metrics.placements(pairs, evaluation.documents)),
            "annotated_precision": Tally(precision, on_all),
            "annotated_recall": Tally(recall, on_all),
            "annotated_f1": Tally(f1, on_all),
        }
        classes = metrics.by_class(counts.sum(axis=0))
        used = [name for name, one in classes.items() if not is_never_predicted(one)]
        facts = {"one_class": used[0] if len(used) == 1 else ""}
        return Measured(tallies, facts, [class_row(*one) for one in classes.items()])

    def trivial(self, targets: pd.DataFrame, metric: str) -> dict[str, pd.Series]:
        # Random answers at the class rate give 0.5, whatever that rate is.
        found = {RANDOM: pd.Series(0.5, targets.index)} if metric in ("f1", "auc") else {}
        if "related" not in targets or metric not in OF_COUNTS:
            return found
        counts = targets[["related", "unrelated"]].to_numpy(float)
        all_related = np.column_stack([counts, 0 * counts])
        if metric == "f1":
            found = {"always unrelated": targets.always_unrelated, RANDOM: targets.guessing}
        return found | {CO_OCCURRENCE: pd.Series(OF_COUNTS[metric](all_related), targets.index)}

    def linked(self, evaluation: Evaluation, raw: Evaluation, relaxed: bool) -> pd.DataFrame:
        pairs = evaluation.read("predictions", ["document", *PAIR_OFFSETS, "predicted", "score"])
        labels = pd.array(np.where(pairs.predicted, UNTYPED_RELATION, NONE), "str")
        pairs = pairs.assign(label=labels, direction=0, candidate=1)
        return end_to_end.outcomes(raw, raw.read("gold"), pairs, False, relaxed)

    def written(self, evaluation: Evaluation, rows: pd.DataFrame) -> pd.DataFrame:
        sides = {side: (rows[side] != NONE).astype(int) for side in ("gold", "predicted")}
        return rows.assign(**sides)[["document", *self.prediction_columns]]

    def describe_target(self, evaluation: Evaluation) -> Row:
        pairs, annotated = evaluation.read("predictions", PAIR), _annotated(evaluation)
        related = int(pairs.gold.sum())
        unrelated = len(pairs) - related
        reached, _, left_out = annotated.counts(pairs, "gold").sum(axis=0)
        return {
            "related": related,
            "unrelated": unrelated,
            "always_unrelated": metrics.always_unrelated(related, unrelated),
            "guessing": metrics.random_baseline(related, unrelated),
            "annotated": reached + left_out,
            "left_out": left_out,
            "by_concept": annotated.by_concept,
        }

    def why_unscored(self, totals: np.ndarray) -> str:
        positives = totals[0] + totals[2]
        if 0 < positives < totals.sum():
            return ""
        lacking = "unrelated" if positives else "related" if totals.any() else "candidate"
        return f"no {lacking} pair in the test documents"

    def rows(self, evaluation: Evaluation) -> pd.DataFrame:
        return super().rows(evaluation).astype({"gold": int, "predicted": int})


def _annotated(evaluation: Evaluation) -> metrics.AnnotatedRelations:
    return _of_documents(evaluation.subset.corpus, tuple(evaluation.documents.tolist()))


@lru_cache(maxsize=2)  # a target's cells are scored one after another
def _of_documents(corpus_id: str, documents: tuple[int, ...]) -> metrics.AnnotatedRelations:
    return metrics.AnnotatedRelations(library.load(corpus_id), np.array(documents, np.int64))
