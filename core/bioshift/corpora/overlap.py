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
    letters = NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", document.text).casefold())
    facts = [f"text {letters}"] if letters else []
    if document.pubmed_id:
        facts.append(f"pubmed {document.pubmed_id}")
    return frozenset(hashlib.sha256(fact.encode()).hexdigest()[:20] for fact in facts)


@lru_cache(maxsize=32)
def corpus_keys(corpus_id: str) -> tuple[frozenset[str], ...]:
    """The keys of each of a stored corpus's documents, in order."""
    return tuple(map(keys, store.load(corpus_id).documents))
