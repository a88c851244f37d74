"""No model is scored on a document that it trained on, and a column's cells share their documents.

A column is all the cells of one target, and in cross-validation of one fold.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from bioshift.corpora import library, overlap, passages
from bioshift.studies import adapted
from bioshift.studies.study import Run
from bioshift.tasks import parts
from bioshift.tasks.parts import Part


def trained_keys(run: Run) -> frozenset[str]:
    """The overlap keys of every document that the run can have learned from.

    That includes those which a limit on examples passed over, so the scored documents do not
    change with the seed. Folds that shuffle sentences share documents by design and give no keys.
    An adapted encoder brings the keys of its own text.
    """
    read = adapted.seen(run.checkpoint.revision if run.checkpoint else "").documents
    return read.union(*(_keys(part) for part in run.sources if not part.by_sentence))


@lru_cache(maxsize=256)
def _keys(part: Part) -> frozenset[str]:
    keys = overlap.corpus_keys(part.corpus)
    return frozenset().union(*(keys[index] for index in parts.documents(part)))


def is_trained_on(corpus_id: str, documents: np.ndarray, runs: Iterable[Run]) -> np.ndarray:
    """For each of these documents of the corpus, whether any of the runs trained on a copy."""
    trained: set[str] = set()
    copied: set[int] = set()
    for run in {(run.sources, run.checkpoint): run for run in runs}.values():
        trained |= trained_keys(run)
        if run.checkpoint and (known := adapted.seen(run.checkpoint.revision).passages):
            copied |= _copied(corpus_id, known)
    keys = overlap.corpus_keys(corpus_id)
    return np.array([i in copied or not trained.isdisjoint(keys[i]) for i in documents], bool)


@lru_cache(maxsize=32)
def _copied(corpus_id: str, known: frozenset[str]) -> frozenset[int]:
    """A plain file that an encoder was adapted on may hold many documents, or parts of them."""
    documents = enumerate(library.load(corpus_id).documents)
    return frozenset(i for i, document in documents if passages.is_copied(document.text, known))
