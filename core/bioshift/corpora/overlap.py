"""When two documents are the same: they share their text or their PubMed id."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from bioshift.corpora import store
from bioshift.corpora.model import Document

NOT_A_LETTER = re.compile(r"[\W_]+")


def keys(document: Document) -> frozenset[str]:
    """Two documents are the same when they share a key. Case, spacing and punctuation aside."""
    found = [text_key(own)] if (own := letters(document.text)) else []
    if document.pubmed_id:
        found.append(_hashed(f"pubmed {document.pubmed_id}"))
    return frozenset(found)


def letters(text: str) -> str:
    return NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def text_key(letters: str) -> str:
    return _hashed(f"text {letters}")


def _hashed(fact: str) -> str:
    return hashlib.sha256(fact.encode()).hexdigest()[:20]


@lru_cache(maxsize=32)
def corpus_keys(corpus_id: str) -> tuple[frozenset[str], ...]:
    """The keys of each of a stored corpus's documents, in order."""
    return tuple(map(keys, store.load(corpus_id).documents))
