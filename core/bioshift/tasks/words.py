"""All the words of a corpus in flat arrays, so that examples are ranges and not copies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from bioshift.corpora.words import INVISIBLE, UNSEEN, WORD

# Each word with the gap before it. A match without a word is the gap at the end.
SPACED_WORD = re.compile(rf"[\s{INVISIBLE}]*+(?:{WORD.pattern})?")
GAP = re.compile(rf"[\s{INVISIBLE}]*")
# Runs without the correction `VISIBLE_WORDS` take an invisible character for a word.
ANY_SPACED_WORD = re.compile(r"\s*+(?:[^\W_](?:[^\W_]|[\u0300-\u036f])*|\S)?")


@dataclass(frozen=True, eq=False)
class Words:
    vocabulary: list[str]  # a word after white space starts with " ", which RoBERTa tells apart
    codes: np.ndarray  # each word's place in the vocabulary
    starts: np.ndarray  # offsets into the documents' texts, laid end to end
    ends: np.ndarray
    document_starts: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], only_visible: bool = True) -> "Words":
        pattern = SPACED_WORD if only_visible else ANY_SPACED_WORD
        found = pattern.findall("".join(f"\n{text}" for text in texts))
        bare = partial(GAP.sub, "", count=1) if only_visible else str.lstrip
        while found and not bare(found[-1]):
            found.pop()
        seen: dict[str, int] = {}
        codes = np.fromiter((seen.setdefault(word, len(seen)) for word in found), np.int64)
        ends = np.cumsum(np.fromiter(map(len, seen), np.int64)[codes])
        visible = [_as_seen(word) for word in seen] if only_visible else seen
        sizes = np.array([len(text) + 1 for text in texts], np.int64)
        return cls(
            vocabulary=[f" {word.lstrip()}" if word[0].isspace() else word for word in visible],
            codes=codes,
            starts=ends - np.fromiter((len(bare(word)) for word in seen), np.int64)[codes],
            ends=ends,
            document_starts=np.cumsum(sizes) - sizes + 1,
        )

    def locate(
        self, documents: ArrayLike, starts: ArrayLike, ends: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each span, the first word that it touches and the one after the last."""
        base = self.document_starts[np.asarray(documents, np.int64)]
        first = np.searchsorted(self.ends, base + np.asarray(starts), side="right")
        return first, np.searchsorted(self.starts, base + np.asarray(ends))

    def offsets(
        self, documents: ArrayLike, first: ArrayLike, stop: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """The spans of ranges of words, none of them empty."""
        base = self.document_starts[np.asarray(documents, np.int64)]
        return self.starts[np.asarray(first)] - base, self.ends[np.asarray(stop) - 1] - base

    def lowered(self) -> list[str]:
        return [word.lstrip().lower() for word in self.vocabulary]


def _as_seen(spaced_word: str) -> str:
    word = GAP.sub("", spaced_word, count=1)
    follows_space = any(map(str.isspace, spaced_word[: -len(word)]))
    return (" " if follows_space else "") + UNSEEN.sub("", word)


def ranges(starts: ArrayLike, stops: ArrayLike) -> np.ndarray:
    """The numbers of several ranges, one range after another."""
    first = np.asarray(starts, np.int64)
    sizes = np.asarray(stops, np.int64) - first
    return np.arange(sizes.sum()) + np.repeat(first - np.cumsum(sizes) + sizes, sizes)
