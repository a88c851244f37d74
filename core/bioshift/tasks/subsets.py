"""Which documents of a corpus a model trains on or is scored on: splits, folds and samples."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bioshift.corpora import library, overlap
from bioshift.errors import UserError

FOLD_SEED = 0
DEV_SHARE = 1 / 8  # of what a fold does not test on: with five folds, 70/10/20

# Corrections made since format 1. `studies.corrections` says when each applies.
DISTINCT_PAIRS = "distinct-pairs"
VISIBLE_WORDS = "visible-words"
FOLD_SAMPLE = "fold-sample"
POOL_COPIES = "pool-copies"
OWN_SUBWORDS = "own-subwords"
PRECISE_DICTIONARY = "precise-dictionary"
OF_EXAMPLES = (DISTINCT_PAIRS, VISIBLE_WORDS)  # these change the examples themselves


class Tagged(NamedTuple):
    """Mentions that an entity model found, and how a relation model reads them."""

    evaluation: str
    types: tuple[tuple[str, str], ...]  # the entity model's -> the relation model's
    pairs: tuple[tuple[str, str], ...]  # of the latter


@dataclass(frozen=True)
class Subset:
    """Which examples of a corpus to use. It names no document, so planning need read none."""

    corpus: str
    splits: tuple[str, ...]  # the corpus's own, or the fold's when `folds` is set
    folds: int = 0
    fold: int = 0
    by_sentence: bool = False  # folds shuffle sentences, as the entity paper's do
    rule: str = "sentence"
    all_related: bool = False  # the rule limits only unrelated pairs, as in the relations paper
    unmerged: bool = False  # entity types are the files' own, not the schema's merged ones
    renamed: tuple[tuple[str, str], ...] = ()  # own type -> shared type; others are left out
    max_documents: int | None = None
    max_examples: int | None = None
    whole_documents: bool = False  # `max_examples` never cuts a document
    seed: int = 0
    corrections: tuple[str, ...] = ()  # only those that change what a run makes of this subset
    directed: tuple[str, ...] = ()  # the relation types whose direction is learnt and scored
    tagged: Tagged | None = None  # the mentions to pair, where they are not the gold ones

    @property
    def settings(self) -> "Subset":
        """Only what decides how the corpus's examples are made, and not which are chosen."""
        corrections = tuple(name for name in self.corrections if name in OF_EXAMPLES)
        made = Subset(self.corpus, (), rule=self.rule, corrections=corrections)
        return replace(
            made, all_related=self.all_related, unmerged=self.unmerged, directed=self.directed
        )


def documents(subset: Subset) -> np.ndarray:
    """Places in the corpus of the subset's documents, before any limit on examples."""
    corpus = library.load(subset.corpus)
    if subset.by_sentence:
        return np.arange(len(corpus.documents))
    if subset.folds:
        splits = fold_splits(groups(subset.corpus), subset.folds, subset.fold)
    else:
        splits = np.array([document.split for document in corpus.documents])
    chosen = np.flatnonzero(np.isin(splits, subset.splits))
    return np.sort(np.random.default_rng(subset.seed).permutation(chosen)[: subset.max_documents])


def fold_splits(units: np.ndarray, folds: int, fold: int) -> np.ndarray:
    """The split of each item in one fold. Items of one unit stay together."""
    _, unit_of, sizes = np.unique(units, return_inverse=True, return_counts=True)
    if len(sizes) < max(folds, 4):
        raise UserError(
            f"A corpus with {len(sizes)} groups of documents is too small for {folds} folds. "
            "Ask for fewer folds, or add documents."
        )
    shuffled = np.random.default_rng(FOLD_SEED).permutation(len(sizes))
    # Largest first into the emptiest fold, so that a few big patients cannot unbalance them.
    fold_of, filled = np.zeros(len(sizes), int), np.zeros(folds, int)
    for unit in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[unit] = filled.argmin()
        filled[fold_of[unit]] += sizes[unit]
    rest = np.random.default_rng([FOLD_SEED, fold]).permutation(np.flatnonzero(fold_of != fold))
    splits = np.where(fold_of == fold, "test", "train")
    splits[rest[1:][: max(1, round(len(rest) * DEV_SHARE))]] = "dev"
    return splits[unit_of]


@lru_cache(maxsize=32)
def groups(corpus_id: str) -> np.ndarray:
    """A number for each document. Documents of one group, and copies of one document, share it."""
    corpus = library.load(corpus_id)
    leader = list(range(len(corpus.documents)))

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    first_with: dict[object, int] = {}
    for index, keys in enumerate(overlap.corpus_keys(corpus_id)):
        for key in (("group", corpus.documents[index].group), *keys):
            low, high = sorted((find(index), find(first_with.setdefault(key, index))))
            leader[high] = low
    return np.array([find(index) for index in range(len(leader))])
