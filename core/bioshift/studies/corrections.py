"""Corrections to the method, each recorded only on the parts whose results it changes.

A part's corrections enter the ids of its run or evaluation. So results that a correction leaves as
they were keep their ids, and a stored study says by itself how it was computed.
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
from bioshift.studies.study import Run
from bioshift.tasks import examples, parts, relations, subwords
from bioshift.tasks.parts import Part


class Correction(NamedTuple):
    fault: str  # what a result that lacks it suffers from
    applies: Callable[[Run, Part], bool]


def due(run: Run, part: Part) -> tuple[str, ...]:
    """The corrections that change what the run makes of one of its sources or targets."""
    return tuple(name for name, correction in CORRECTIONS.items() if correction.applies(run, part))


def corrected(run: Run, part: Part) -> Part:
    return replace(part, corrections=due(run, part))


def lacking(run: Run, part: Part) -> set[str]:
    """The corrections that were made after this part was planned."""
    return set(due(run, part)).difference(part.corrections)


def for_corpus(task: str, corpus_id: str) -> Part:
    """A part that makes a corpus's examples as a new study would."""
    return corrected(Run(task, "", ()), Part(corpus_id, ()))


@lru_cache(maxsize=4096)
def _fact(compute: Callable[..., bool], *of: str) -> bool:
    return workspace.remembered("corpus-facts", [compute.__name__, *of], lambda: compute(*of))


def _has_duplicate_mentions(corpus_id: str) -> bool:
    from bioshift.corpora.formats import DEFINING_PAIRS

    if DEFINING_PAIRS.intersection(store.snapshot(corpus_id).formats):
        return False  # published scores count every pair that the format defines
    corpus = store.load(corpus_id)
    schema = corpus.info.schema
    return any(relations.merged(document, schema) is not document for document in corpus.documents)


def _has_invisible_characters(corpus_id: str) -> bool:
    return any(UNSEEN.search(document.text) for document in store.load(corpus_id).documents)


def _share_only_ids(first: str, second: str) -> bool:
    return not np.array_equal(overlap.shared(first, second, True), overlap.shared(first, second))


def _pools_namesakes(run: Run, part: Part) -> bool:
    pairs = combinations((source.corpus for source in run.sources), 2)
    return part in run.sources and any(_fact(_share_only_ids, *pair) for pair in pairs)


def _splits_in_context(run: Run, part: Part) -> bool:
    if run.architecture != "encoder" or not run.checkpoint:
        return False
    try:
        return _subwords_differ(run.checkpoint, part.corpus)
    except _NotHereError:
        return False
    except Exception:  # a tokenizer that does not load fails its runs, which say why
        return True


class _NotHereError(Exception):
    """Planning fetches a checkpoint's config. Opening a study fetches nothing."""


@lru_cache(maxsize=1024)
def _subwords_differ(checkpoint: Checkpoint, corpus_id: str) -> bool:
    def compare() -> bool:
        if not checkpoints.config(checkpoint):
            raise _NotHereError
        whole = examples.of_whole("entities", for_corpus("entities", corpus_id))
        first, stop = (whole.table[edge].to_numpy() for edge in ("first", "stop"))
        folder = checkpoints.small_files(checkpoint)
        return subwords.depend_on_context(folder, whole.words, first, stop)

    key = ["subwords", checkpoint.revision, corpus_id]
    return workspace.remembered("corpus-facts", key, compare)


CORRECTIONS = {
    parts.DISTINCT_PAIRS: Correction(
        "duplicate mentions gave duplicate pairs",
        lambda run, part: run.task == "relations" and _fact(_has_duplicate_mentions, part.corpus),
    ),
    parts.VISIBLE_WORDS: Correction(
        "invisible characters were read as words",
        lambda run, part: _fact(_has_invisible_characters, part.corpus),
    ),
    parts.FOLD_SAMPLE: Correction(
        "folds were scored on too few sentences",
        lambda run, part: part.by_sentence and part.whole_documents,
    ),
    parts.POOL_COPIES: Correction(
        "a pool lost documents that only shared a number", _pools_namesakes
    ),
    parts.OWN_SUBWORDS: Correction(
        "an encoder was given other subwords than its tokenizer's", _splits_in_context
    ),
    parts.PRECISE_DICTIONARY: Correction(
        "the dictionary baseline was too weak",
        lambda run, part: run.architecture == "dictionary",
    ),
}
