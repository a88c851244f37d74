"""All the words of a corpus in flat arrays, so that examples are ranges and not copies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bioshift.corpora.words import WORD

SPACED_WORD = re.compile(rf"\s*(?:{WORD.pattern})")


@dataclass(frozen=True, eq=False)
class Words:
    vocabulary: list[str]  # a word after white space starts with " ", which RoBERTa tells apart
    codes: np.ndarray  # each word's place in the vocabulary
    starts: np.ndarray  # offsets into the documents' texts, laid end to end
    ends: np.ndarray
    document_starts: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Words":
        seen: dict[str, int] = {}
        codes = np.fromiter(
            (
                seen.setdefault(word, len(seen))
                for word in SPACED_WORD.findall("".join(f"\n{text}" for text in texts).rstrip())
            ),
            np.int64,
        )
        bare = [word.lstrip() for word in seen]
        ends = np.cumsum(np.fromiter(map(len, seen), np.int64)[codes])
        sizes = np.array([len(text) + 1 for text in texts], np.int64)
        return cls(
            vocabulary=[
                w if w == spaced else f" {w}" for w, spaced in zip(bare, seen, strict=True)
            ],
            codes=codes,
            starts=ends - np.fromiter(map(len, bare), np.int64)[codes],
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


def ranges(starts: ArrayLike, stops: ArrayLike) -> np.ndarray:
    """The numbers of several ranges, one range after another."""
    first = np.asarray(starts, np.int64)
    sizes = np.asarray(stops, np.int64) - first
    return np.arange(sizes.sum()) + np.repeat(first - np.cumsum(sizes) + sizes, sizes)
