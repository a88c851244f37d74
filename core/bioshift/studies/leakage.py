"""No model is scored on a document that it trained on, and a column's cells share their documents.

A column is all the cells of one target, and in cross-validation of one fold.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from bioshift.corpora import overlap
from bioshift.studies.study import Run
from bioshift.tasks import parts
from bioshift.tasks.parts import Part


def trained_keys(run: Run) -> frozenset[str]:
    """The overlap keys of every document that the run can have learned from.

    That includes those which a limit on examples passed over, so the scored documents do not
    change with the seed. Folds that shuffle sentences share documents by design and give no keys.
    """
    return frozenset().union(*(_keys(part) for part in run.sources if not part.by_sentence))


@lru_cache(maxsize=256)
def _keys(part: Part) -> frozenset[str]:
    keys = overlap.corpus_keys(part.corpus)
    return frozenset().union(*(keys[index] for index in parts.documents(part)))


def is_trained_on(corpus_id: str, documents: np.ndarray, runs: Iterable[Run]) -> np.ndarray:
    """For each of these documents of the corpus, whether any of the runs trained on a copy."""
    trained: set[str] = set()
    for run in runs:
        trained |= trained_keys(run)
    keys = overlap.corpus_keys(corpus_id)
    return np.array([not trained.isdisjoint(keys[index]) for index in documents], bool)
