"""Documents that are the same, or nearly so, within a corpus and between corpora."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
import pandas as pd

from bioshift.corpora import library, overlap, store
from bioshift.corpora.model import CorpusInfo
from bioshift.tasks.words import Words

NEAR = 0.8  # the share of their three-word runs that near-duplicates have in common
FEWEST_WORDS = 10
BANDS, HASHES_PER_BAND = 12, 3  # a pair at the threshold shares a band 99.98% of the time
MIX = np.uint64(0x9E3779B97F4A7C15)


def repeats(corpus_id: str) -> list[tuple[int, int]]:
    """Each repeated document's place, after that of its first copy."""
    first: dict[str, int] = {}
    pairs = []
    for index, keys in enumerate(overlap.corpus_keys(corpus_id)):
        if (earliest := min((first.setdefault(key, index) for key in keys), default=index)) < index:
            pairs.append((earliest, index))
    return pairs


def near_duplicates(corpus_id: str, words: Words) -> list[tuple[int, int, float]]:
    """Pairs that are not repeats, with their Jaccard similarity. MinHash keeps this linear."""
    keys = overlap.corpus_keys(corpus_id)
    runs = _three_word_runs(words)
    edges = np.append(np.searchsorted(words.starts, words.document_starts), len(words.codes))
    long = np.flatnonzero(np.diff(edges) >= FEWEST_WORDS)
    pairs = []
    for a, b in sorted(set(_alike(runs, edges, long))):
        first, second = (set(runs[edges[i] : edges[i + 1] - 2].tolist()) for i in (a, b))
        similarity = len(first & second) / len(first | second)
        if similarity >= NEAR and keys[a].isdisjoint(keys[b]):
            pairs.append((a, b, similarity))
    return pairs


def _three_word_runs(words: Words) -> np.ndarray:
    lowered = pd.factorize(np.array(words.lowered(), object))[0]
    codes = np.append(lowered[words.codes], [0, 0]).astype(np.uint64)
    runs = ((codes[:-2] * MIX + codes[1:-1]) * MIX + codes[2:]) * MIX
    return runs ^ (runs >> np.uint64(29))


def _alike(runs: np.ndarray, edges: np.ndarray, documents: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each document with the first whose smallest hashes agree with its own in some band."""
    if not len(documents):
        return
    bounds = np.column_stack([edges[documents], edges[documents + 1] - 2]).ravel()
    for band in np.random.default_rng(0).integers(
        2**63, size=(BANDS, HASHES_PER_BAND), dtype=np.uint64
    ):
        signature = np.zeros(len(documents), np.uint64)
        for salt in band:
            signature = signature * MIX + np.minimum.reduceat((runs ^ salt) * MIX, bounds)[::2]
        _, first, bucket = np.unique(signature, return_index=True, return_inverse=True)
        leaders = documents[first[bucket]]
        follows = leaders < documents
        yield from zip(leaders[follows].tolist(), documents[follows].tolist(), strict=True)


def shared_with_others(info: CorpusInfo) -> pd.DataFrame:
    """How many of the corpus's documents each other stored corpus has too."""
    own, rows = library.load(info.id).documents, []
    for other in (record.info for record in store.records()):
        if other.name != info.name:
            shared = list(compress(own, overlap.shared(info.id, other.id)))
            in_test = sum(document.split == "test" for document in shared)
            rows += [(other.name, len(shared), in_test)] if shared else []
    table = pd.DataFrame(rows, columns=["Corpus", "Shared documents", "Of them in this test set"])
    return table.sort_values("Shared documents", ascending=False, ignore_index=True)
