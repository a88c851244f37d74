"""Scores relations between concepts, each once in a document."""

from collections.abc import Sequence

import pandas as pd

from bioshift.corpora import library
from bioshift.corpora.model import Document
from bioshift.tasks.relations import gold, matching
from bioshift.tasks.relations.pairing import ROLES
from bioshift.tasks.scorer import Evaluation
from bioshift.tasks.typed_relations.scorer import SCORED, TypedScorer

CONCEPTS = ("head_concept", "tail_concept")


class ConceptScorer(TypedScorer):
    method = "micro-F1 over the relation types, against all annotated pairs of concepts"
    prediction_columns = (*CONCEPTS, "gold", "predicted", "score", "candidate")
    by_concept = True

    def predicted(self, evaluation: Evaluation) -> pd.DataFrame:
        pairs = evaluation.read("predictions")
        return (best_evidence(pairs) if "evidence" in pairs else pairs)[
            [*SCORED, "score", "candidate"]
        ]

    def written(self, evaluation: Evaluation, rows: pd.DataFrame) -> pd.DataFrame:
        rows = matching.head_first(rows)
        names = concept_names(rows, library.load(evaluation.subset.corpus).documents)
        return rows.join(names)[["document", *self.prediction_columns]]


def best_evidence(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each pair of concepts, the row whose own mentions scored highest."""
    units = matching.with_units(pairs).sort_values("evidence", ascending=False, kind="stable")
    return pairs.loc[units.drop_duplicates("example").index.sort_values()]


def concept_names(rows: pd.DataFrame, documents: Sequence[Document]) -> pd.DataFrame:
    """The ids that the rows' keys stand for. A key below 0 is no concept of the document."""
    known = {index: gold.concepts(documents[index]) for index in rows.document.unique()}
    names = {
        column: [
            known[index][key] if key >= 0 else f"unknown {-key}"
            for index, key in zip(rows.document, rows[f"{role}_key"], strict=True)
        ]
        for role, column in zip(ROLES, CONCEPTS, strict=True)
    }
    return pd.DataFrame(names, rows.index, dtype="str")
