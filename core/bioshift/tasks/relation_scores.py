"""Predicted pairs -> counts for each document -> scores.

`documents` are the sorted places in the corpus of all that are scored, and `pairs` holds no other.
"""

import numpy as np
import pandas as pd

from bioshift.corpora.model import Corpus
from bioshift.tasks import relations
from bioshift.tasks.count_scores import f1, ratio


def counts(pairs: pd.DataFrame, documents: np.ndarray) -> np.ndarray:
    """For each document: true positives, false positives, false negatives, true negatives."""
    gold, predicted = pairs.gold.to_numpy(np.int64), pairs.predicted.to_numpy(np.int64)
    places = 4 * np.searchsorted(documents, pairs.document) + 2 * (1 - predicted) + (1 - gold)
    return np.bincount(places, minlength=4 * len(documents)).reshape(-1, 4)


def by_class(counts: np.ndarray) -> dict[str, np.ndarray]:
    return {"unrelated": counts[..., [3, 2, 1]], "related": counts[..., :3]}


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """As in scikit-learn, a class that is neither annotated nor predicted is left out."""
    scores = np.stack([f1(one) for one in by_class(counts).values()])
    return ratio(np.nansum(scores, axis=0), np.isfinite(scores).sum(axis=0))


def always_unrelated(related: float, unrelated: float) -> float:
    return float(macro_f1(np.array([0, 0, related, unrelated])))


def guessing(related: float, unrelated: float) -> float:
    """The macro-F1 of the counts expected from saying "related" at random, at the class rate."""
    return float(macro_f1(np.outer([related, unrelated], [related, unrelated]).ravel()))


def auc(pairs: pd.DataFrame) -> float:
    """The chance that a related pair outscores an unrelated one; a tie counts half."""
    gold, scores = pairs.gold.to_numpy(bool), pairs.score.to_numpy()
    related, unrelated = scores[gold], np.sort(scores[~gold])
    beaten = np.searchsorted(unrelated, related) + np.searchsorted(unrelated, related, "right")
    return float(ratio(beaten.sum() / 2, len(related) * len(unrelated)))


def relates_concepts(corpus: Corpus) -> bool:
    studied = corpus.info.schema.relation_types
    return any(r.type in studied for d in corpus.documents for r in d.concept_relations)


def annotated_relations(
    corpus: Corpus, documents: np.ndarray
) -> dict[int, set[relations.RelationKey]]:
    schema = corpus.info.schema
    return {i: relations.annotated(corpus.documents[i], schema) for i in documents.tolist()}


def against_annotated(
    related: pd.DataFrame, corpus: Corpus, annotated: dict[int, set[relations.RelationKey]]
) -> np.ndarray:
    """Hits, false alarms and misses of the pairs called `related`, among all annotated relations.

    One that no candidate stands for is a miss. Where the corpus relates concepts, a pair of
    concepts counts once in a document, however many of its mention pairs are called related.
    """
    if relates_concepts(corpus):
        claims: set[tuple[int, relations.RelationKey]] = set()
        for index, head, tail in related[["document", "head", "tail"]].to_numpy().tolist():
            keys = relations.concept_pairs(corpus.documents[index], head, tail)
            keys |= {frozenset((head, tail))} & annotated[index]
            claims.update((index, key) for key in keys)
        hits, claimed = sum(key in annotated[index] for index, key in claims), len(claims)
    else:
        hits, claimed = int(related.gold.sum()), len(related)
    return np.array([hits, claimed - hits, sum(map(len, annotated.values())) - hits])
