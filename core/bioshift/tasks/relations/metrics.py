"""The scores of binary relations: on the candidate pairs, and against all annotated relations."""

from functools import cache

import numpy as np
import pandas as pd

from bioshift.corpora.model import Corpus
from bioshift.tasks.count_scores import mean_f1, ratio
from bioshift.tasks.relations import pairing


def by_class(counts: np.ndarray) -> dict[str, np.ndarray]:
    return {"unrelated": counts[..., [3, 2, 1]], "related": counts[..., :3]}


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """The mean F1 of the classes that are annotated or predicted, as in scikit-learn."""
    return mean_f1(np.stack(list(by_class(counts).values()), axis=-2))


def two_class_f1(counts: np.ndarray) -> np.ndarray:
    """Macro-F1, but none where a class is never annotated: one answer for all would score 100."""
    has_both = (counts[..., 0] + counts[..., 2] > 0) & (counts[..., 1] + counts[..., 3] > 0)
    return np.where(has_both, macro_f1(counts), np.nan)


def always_unrelated(related: float, unrelated: float) -> float:
    return float(two_class_f1(np.array([0, 0, related, unrelated])))


def random_baseline(related: float, unrelated: float) -> float:
    """The macro-F1 of the counts expected from saying "related" at random, at the class rate."""
    return float(two_class_f1(np.outer([related, unrelated], [related, unrelated]).ravel()))


def placements(pairs: pd.DataFrame, documents: np.ndarray) -> np.ndarray:
    """For each document, sums from which `auc` follows, also on a resample of the documents.

    A pair's placement is the share of the other class that it is rightly ranked against; a tie
    counts half. Each class's mean placement is the AUC (DeLong et al. 1988; Obuchowski 1997).
    """
    gold, scores = pairs.gold.to_numpy(bool), pairs.score.to_numpy()
    places, columns = np.searchsorted(documents, pairs.document), []
    for own, sign in ((gold, 1), (~gold, -1)):
        ours, others = sign * scores[own], np.sort(sign * scores[~own])
        beaten = np.searchsorted(others, ours) + np.searchsorted(others, ours, "right")
        shares = ratio(beaten / 2, len(others))
        centred = shares - ratio(shares.sum(), len(shares)) / 2
        columns += [np.bincount(places[own], w, len(documents)) for w in (centred, None)]
    return np.column_stack(columns)


def auc(sums: np.ndarray) -> np.ndarray:
    """The chance that a related pair outscores an unrelated one, from `placements`."""
    return (ratio(sums[..., 0], sums[..., 1]) + ratio(sums[..., 2], sums[..., 3])).clip(0, 1)


class AnnotatedRelations:
    """All the annotated relations of some documents, whether or not a candidate stands for them."""

    def __init__(self, corpus: Corpus, documents: np.ndarray) -> None:
        schema = corpus.info.schema
        self._documents = {
            i: pairing.merged(corpus.documents[i], schema) for i in documents.tolist()
        }
        self._keys = {i: pairing.annotated(d, schema) for i, d in self._documents.items()}
        self._originals = {i: pairing.originals(d, schema) for i, d in self._documents.items()}
        self._has_duplicates = any(len(set(o)) < len(o) for o in self._originals.values())
        self._claims = cache(self._claimed)  # many cells call the same pairs related
        self.by_concept = any(
            relation.type in schema.relation_types
            for document in corpus.documents
            for relation in document.concept_relations
        )

    def counts(self, pairs: pd.DataFrame, column: str) -> np.ndarray:
        """For each document: hits, false alarms and misses of the pairs related in `column`.

        Where the corpus relates concepts, a pair of concepts counts once in a document, however
        many of its mention pairs are called related.
        """
        chosen = pairs[column].to_numpy(bool)
        documents, hits = (pairs[name].to_numpy(np.int64)[chosen] for name in ("document", "gold"))
        if self.by_concept or self._has_duplicates:  # several pairs can then make one claim
            mentions = (pairs[name].to_numpy()[chosen].tolist() for name in ("head", "tail"))
            distinct = set().union(*map(self._claims, documents.tolist(), *mentions))
            rows = [(index, key in self._keys[index]) for index, key in distinct]
            documents, hits = np.array(rows, np.int64).reshape(-1, 2).T
        places = 2 * np.searchsorted(list(self._keys), documents) + 1 - hits
        counts = np.bincount(places, minlength=2 * len(self._keys)).reshape(-1, 2)
        return np.column_stack([counts, list(map(len, self._keys.values())) - counts[:, 0]])

    def _claimed(self, index: int, head: int, tail: int) -> set[tuple[int, pairing.RelationKey]]:
        if min(head, tail) < 0:  # an external prediction's own mention
            return {(index, frozenset((head, tail)))}
        head, tail = (self._originals[index][end] for end in (head, tail))
        keys: set[pairing.RelationKey] = {frozenset((head, tail))}
        if self.by_concept:
            keys &= self._keys[index]
            keys |= pairing.concept_pairs(self._documents[index], head, tail)
        return {(index, key) for key in keys}
