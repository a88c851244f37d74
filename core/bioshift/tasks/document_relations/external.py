"""External predictions of relations between concepts, which are named by their ids."""

import pandas as pd

from bioshift.corpora import library
from bioshift.tasks.document_relations.scorer import CONCEPTS
from bioshift.tasks.external import parsed
from bioshift.tasks.relations import gold
from bioshift.tasks.scorer import Evaluation
from bioshift.tasks.typed_relations.external import TypedFormat


class ConceptFormat(TypedFormat):
    offsets, names = (), CONCEPTS
    unknown = (
        "{:,} of those name ids that their document lacks or does not pair, and are false alarms. "
        "Give one id in a cell."
    )
    hint = "Name concepts by the corpus's own ids, as `bioshift predictions` does."

    def ends(self, rows: pd.DataFrame, ours: Evaluation) -> tuple[pd.Series, pd.Series]:
        if "head_key" in rows:
            return rows.head_key, rows.tail_key
        documents = library.load(ours.subset.corpus).documents
        keys = {
            (index, concept.casefold()): key
            for index in rows.document.unique()
            for key, concept in enumerate(gold.concepts(documents[index]))
        }

        def keys_of(column: str) -> pd.Series:
            ids = parsed(rows, column, _id, "one concept id")
            places = zip(rows.document, ids, strict=True)
            return pd.Series([keys.setdefault(place, -len(keys)) for place in places], rows.index)

        return keys_of("head_concept"), keys_of("tail_concept")


def _id(text: str) -> str | None:
    return text.strip().removeprefix("'").casefold() or None
