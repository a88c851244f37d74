"""Corrections to the method, each recorded only on the subsets whose results it changes.

A subset's corrections enter the ids of its run or evaluation. So results that a correction leaves
as they were keep their ids, and a stored study says by itself how it was computed.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bioshift import workspace
from bioshift.corpora import overlap, store
from bioshift.corpora.words import UNSEEN
from bioshift.studies import checkpoints
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.runs import Run
from bioshift.tasks import TASKS, examples, subsets, subwords
from bioshift.tasks.base import Task
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.relations import pairing
from bioshift.tasks.subsets import Subset


class Correction(NamedTuple):
    fault: str  # what a result that lacks it suffers from
    applies: Callable[[Run, Subset], bool]


class _UnknownError(Exception):
    """The checkpoint's tokenizer is not at hand, or does not load."""


def corrected(run: Run, subset: Subset) -> Subset:
    """The subset, with the corrections that change or may change what the run makes of it."""
    return replace(subset, corrections=_due(run, subset, if_unknown=True))


def lacking(run: Run, subset: Subset) -> set[str]:
    """The corrections that were made after this subset was planned, and are known to change it."""
    return set(_due(run, subset, if_unknown=False)).difference(subset.corrections)


def _due(run: Run, subset: Subset, if_unknown: bool) -> tuple[str, ...]:
    def applies(correction: Correction) -> bool:
        try:
            return correction.applies(run, subset)
        except _UnknownError:
            return if_unknown

    return tuple(name for name, correction in CORRECTIONS.items() if applies(correction))


def for_corpus(task: Task, corpus_id: str) -> Subset:
    """A subset that makes a corpus's examples as a new study would."""
    return corrected(Run(task.name, task.baseline, ()), Subset(corpus_id, ()))


@lru_cache(maxsize=4096)
def _fact(compute: Callable[..., bool], *of: str) -> bool:
    return workspace.remembered("corpus-facts", [compute.__name__, *of], lambda: compute(*of))


def _has_duplicate_mentions(corpus_id: str) -> bool:
    from bioshift.corpora.formats import DEFINING_PAIRS

    if DEFINING_PAIRS.intersection(store.snapshot(corpus_id).formats):
        return False  # published scores count every pair that the format defines
    corpus = store.load(corpus_id)
    schema = corpus.info.schema
    return any(pairing.merged(document, schema) is not document for document in corpus.documents)


def _has_invisible_characters(corpus_id: str) -> bool:
    return any(UNSEEN.search(document.text) for document in store.load(corpus_id).documents)


def _share_only_ids(first: str, second: str) -> bool:
    return not np.array_equal(overlap.shared(first, second, True), overlap.shared(first, second))


def _pools_namesakes(run: Run, subset: Subset) -> bool:
    pairs = combinations((source.corpus for source in run.sources), 2)
    return subset in run.sources and any(_fact(_share_only_ids, *pair) for pair in pairs)


def _splits_in_context(run: Run, subset: Subset) -> bool:
    encoder = run.checkpoint if subsets.OWN_SUBWORDS in run.spec.corrections else None
    return encoder is not None and _subwords_differ(encoder, subset.corpus)


@lru_cache(maxsize=1024)
def _subwords_differ(checkpoint: Checkpoint, corpus_id: str) -> bool:
    def compare() -> bool:
        if not checkpoints.config(checkpoint):  # planning fetches it; opening a study must not
            raise _UnknownError
        whole = examples.of_whole(ENTITIES, for_corpus(ENTITIES, corpus_id))
        first, stop = (whole.table[edge].to_numpy() for edge in ("first", "stop"))
        try:
            folder = checkpoints.small_files(checkpoint)
            return subwords.depend_on_context(folder, whole.words, first, stop)
        except Exception as error:  # its runs fail too, and say why
            raise _UnknownError from error

    key = ["subwords", checkpoint.revision, corpus_id]
    return workspace.remembered("corpus-facts", key, compare)


CORRECTIONS = {
    subsets.DISTINCT_PAIRS: Correction(
        "duplicate mentions gave duplicate pairs",
        lambda run, subset: (
            subsets.DISTINCT_PAIRS in TASKS[run.task].corrections
            and _fact(_has_duplicate_mentions, subset.corpus)
        ),
    ),
    subsets.VISIBLE_WORDS: Correction(
        "invisible characters were read as words",
        lambda run, subset: _fact(_has_invisible_characters, subset.corpus),
    ),
    subsets.FOLD_SAMPLE: Correction(
        "folds were scored on too few sentences",
        lambda run, subset: subset.by_sentence and subset.whole_documents,
    ),
    subsets.POOL_COPIES: Correction(
        "a pool lost documents that only shared a number", _pools_namesakes
    ),
    subsets.OWN_SUBWORDS: Correction(
        "an encoder was given other subwords than its tokenizer's", _splits_in_context
    ),
    subsets.PRECISE_DICTIONARY: Correction(
        "the dictionary baseline was too weak",
        lambda run, subset: subsets.PRECISE_DICTIONARY in run.spec.corrections,
    ),
}
