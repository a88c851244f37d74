"""Whether a document lies within other text, however that text was joined, wrapped or cut up."""

import re
from collections.abc import Container, Iterable

from bioshift.corpora import overlap

# A copy keeps its lines, or its full stops, or both.
CUTS = tuple(map(re.compile, (r"[\r\n]+", r"[.!?]", r"[.!?\r\n]")))
COPIED_SHARE = 0.5  # of a document's letters; stock phrases alone do not make a copy


def keys(texts: Iterable[str]) -> set[str]:
    """Hashes of the texts' lines and sentences."""
    passages = {passage for text in texts for cut in CUTS for passage in cut.split(text)}
    return {overlap.text_key(letters) for letters in map(overlap.letters, passages) if letters}


def is_copied(text: str, known: Container[str]) -> bool:
    whole = overlap.letters(text)
    for passages in ([whole], *(map(overlap.letters, cut.split(text)) for cut in CUTS)):
        found = sum(len(letters) for letters in passages if overlap.text_key(letters) in known)
        if found and found >= COPIED_SHARE * len(whole):
            return True
    return False
