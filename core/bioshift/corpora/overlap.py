"""When two documents are the same: they share their text, or a PubMed id that can be trusted.

A document's own id may only look like PubMed's, as a hospital's note numbers do. Between corpora,
such an id counts only if the two texts agree.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from functools import lru_cache

import numpy as np

from bioshift.corpora import store
from bioshift.corpora.model import Document

NOT_A_LETTER = re.compile(r"[\W_]+")
RUN = 8  # words
AGREEMENT = 0.8  # the share of the shorter text's runs of words that the other has too


def keys(document: Document, by_any_id: bool = True) -> frozenset[str]:
    """Hashes of the text, whatever its case, spacing and punctuation, and of the PubMed id.

    Unless `by_any_id`, a PubMed id that merely repeats the document's own id is left out.
    """
    found = [text_key(own)] if (own := letters(document.text)) else []
    if document.pubmed_id and (by_any_id or document.pubmed_id != _own_id(document)):
        found.append(_hashed(f"pubmed {document.pubmed_id}"))
    return frozenset(found)


def letters(text: str) -> str:
    return NOT_A_LETTER.sub("", _folded(text))


def text_key(letters: str) -> str:
    return _hashed(f"text {letters}")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _hashed(fact: str) -> str:
    return hashlib.sha256(fact.encode()).hexdigest()[:20]


def _own_id(document: Document) -> str:
    return document.id.partition("#")[0]


@lru_cache(maxsize=64)
def corpus_keys(corpus_id: str, by_any_id: bool = True) -> tuple[frozenset[str], ...]:
    """The keys of each of a stored corpus's documents, in order."""
    return tuple(keys(document, by_any_id) for document in store.load(corpus_id).documents)


def is_copy(
    corpus_id: str,
    documents: np.ndarray,
    other_id: str,
    others: np.ndarray,
    by_any_id: bool = False,
) -> np.ndarray:
    """For each of these places in one corpus, whether those in the other hold the same document."""
    by_any_id = by_any_id or corpus_id == other_id  # within a corpus, one id is one document
    own, theirs = corpus_keys(corpus_id, by_any_id), corpus_keys(other_id, by_any_id)
    known = frozenset().union(*(theirs[index] for index in others))
    found = np.array([not known.isdisjoint(own[index]) for index in documents], bool)
    if by_any_id:
        return found
    ours, partners = _confirmed(corpus_id, other_id)
    return found | np.isin(documents, ours[np.isin(partners, others)])


def shared(corpus_id: str, other_id: str, by_any_id: bool = False) -> np.ndarray:
    """For each document of the first corpus, whether the second has it too."""
    own, others = (np.arange(len(store.load(each).documents)) for each in (corpus_id, other_id))
    return is_copy(corpus_id, own, other_id, others, by_any_id)


@lru_cache(maxsize=256)
def _confirmed(corpus_id: str, other_id: str) -> np.ndarray:
    """The places, in each corpus, of documents with one number whose texts agree."""
    others, numbered = store.load(other_id).documents, defaultdict(list)
    for index, other in enumerate(others):
        numbered[other.pubmed_id or other.id].append(index)
    pairs = [
        (index, place)
        for index, document in enumerate(store.load(corpus_id).documents)
        if (number := document.pubmed_id or document.id).isdecimal()
        for place in numbered.get(number, ())
        if _agree(document.text, others[place].text)
    ]
    return np.array(pairs, np.int64).reshape(-1, 2).T


def _agree(*texts: str) -> bool:
    spelled = (NOT_A_LETTER.sub(" ", _folded(text)).split() for text in texts)
    first, second = (set(zip(*(w[i:] for i in range(RUN)), strict=False)) for w in spelled)
    return len(first & second) >= AGREEMENT * max(1, min(len(first), len(second)))
