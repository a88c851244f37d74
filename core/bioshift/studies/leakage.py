"""No model is scored on a document that it trained on, and a column's cells share their documents.

A column is all the cells of one target, and in cross-validation of one fold.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from bioshift.corpora import library, overlap, passages
from bioshift.corpora.catalogue import entry_of
from bioshift.studies import training_text
from bioshift.studies.runs import Run
from bioshift.studies.training_text import TrainingText
from bioshift.tasks import subsets
from bioshift.tasks.subsets import Subset


def trained_keys(run: Run) -> frozenset[str]:
    """The overlap keys of every document that the run trained on, for a record of its text."""
    return frozenset(
        key
        for subset in run.sources
        for index in _documents(subset)
        for key in overlap.corpus_keys(subset.corpus)[index]
    )


@lru_cache(maxsize=256)
def _documents(subset: Subset) -> np.ndarray:
    """Those that a limit on examples passed over count too, so that seeds share their documents.

    Folds that shuffle sentences share documents by design, and give none.
    """
    return np.zeros(0, np.int64) if subset.by_sentence else subsets.documents(subset)


def is_trained_on(corpus_id: str, documents: np.ndarray, runs: Iterable[Run]) -> np.ndarray:
    """For each of these documents of the corpus, whether any of the runs trained on a copy."""
    runs, trained = list(runs), defaultdict(list)
    for subset in {subset for run in runs for subset in run.sources}:
        trained[subset.corpus].append(_documents(subset))
    found = np.zeros(len(documents), bool)
    for source, places in trained.items():
        found |= overlap.is_copy(corpus_id, documents, source, np.unique(np.concatenate(places)))
    for revision in {run.checkpoint.revision for run in runs if run.checkpoint}:
        found |= np.isin(documents, _read_before(corpus_id, training_text.of(revision)))
    return found


@lru_cache(maxsize=32)
def _read_before(corpus_id: str, text: TrainingText | None) -> list[int]:
    """A plain file that an encoder was adapted on may hold many documents, or parts of them."""
    if text is None:
        return []
    corpus = library.load(corpus_id)
    # A record has no text to confirm an id by, but the catalogue's ids are known to be PubMed's.
    keys = overlap.corpus_keys(corpus_id, by_any_id=bool(entry_of(corpus.info)))
    return [
        index
        for index, document in enumerate(corpus.documents)
        if not text.documents.isdisjoint(keys[index])
        or (text.passages and passages.is_copied(document.text, text.passages))
    ]
