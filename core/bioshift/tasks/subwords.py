"""Words -> the subwords that an encoder's own tokenizer gives for their sentence.

Tokenizers never join across white space. So each distinct chunk between spaces is tokenised once,
and sentences are put together from those.
"""

import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bioshift.tasks.words import Words, ranges

MOST_BY_WORD = 16  # subwords of a word that is tokenised alone
CASED_SHARE = 0.01  # of a vocabulary, above which its capitals are no accident
BETWEEN_WORDS, BETWEEN_CHUNKS = "\0", "\1"  # no visible word holds either
LEAD = "a"  # a word before a space, since some tokenizers treat a text's start as a space too

Encoding = tuple[list[int], list[tuple[int, int]]]  # ids, and each one's span in the text
Encode = Callable[[list[str]], list[Encoding]]
Chunk = tuple[list[int], list[int], list[bool]]  # the fields of `Subwords`


class Subwords(NamedTuple):
    ids: np.ndarray
    counts: np.ndarray  # for each word, the subwords that begin in it; it may have none
    joined: np.ndarray  # for each word, whether it begins inside an earlier word's subword

    def at_most(self, most: int) -> "Subwords":
        """The same, with each word cut to its first `most` subwords."""
        starts, kept = np.cumsum(self.counts) - self.counts, np.minimum(self.counts, most)
        return Subwords(self.ids[ranges(starts, starts + kept)], kept, self.joined)


class Splitter:
    def __init__(self, encode: Encode, unknown: int) -> None:
        self._encode, self.unknown = encode, unknown
        self._words: dict[str, Chunk] = {}
        self._chunks: dict[str, Chunk] = {}

    def alone(self, words: Sequence[str]) -> Subwords:
        """Each word by itself. One that gives no subword becomes the unknown one."""
        if new := list(set(words).difference(self._words)):
            for word, (ids, _) in zip(new, self._encode(new), strict=True):
                kept = ids[:MOST_BY_WORD] or [self.unknown]
                self._words[word] = kept, [len(kept)], [False]
        return _gathered([self._words[word] for word in words], np.arange(len(words)))

    def split(self, words: Words, first: np.ndarray, stop: np.ndarray, by_word: bool) -> Subwords:
        """The subwords of these ranges of words, one after another. Each is read as a text."""
        codes = words.codes[ranges(first, stop)]
        if by_word:
            codes, used = pd.factorize(codes)
            ids, counts, joined = self.alone([words.vocabulary[code] for code in used])
            return Subwords(_rows(ids, counts, codes), counts[codes], joined[codes])
        marked = [
            (BETWEEN_CHUNKS if word[0] == " " else BETWEEN_WORDS) + word
            for word in words.vocabulary
        ]
        text = np.array(marked, object)[codes]
        sizes = stop - first
        opening = (np.cumsum(sizes) - sizes)[sizes > 0]
        text[opening] = [BETWEEN_CHUNKS + word[1:].lstrip() for word in text[opening]]
        order, chunks = pd.factorize(np.array("".join(text).split(BETWEEN_CHUNKS)[1:], object))
        self._learn([chunk for chunk in chunks if chunk not in self._chunks])
        return _gathered([self._chunks[chunk] for chunk in chunks], order)

    def _learn(self, chunks: list[str]) -> None:
        texts = [LEAD + chunk if chunk[0] == " " else chunk for chunk in chunks]
        (lead, _), *found = self._encode([LEAD, *(t.replace(BETWEEN_WORDS, "") for t in texts)])
        for chunk, text, (ids, spans) in zip(chunks, texts, found, strict=True):
            skipped = len(lead) if chunk[0] == " " else 0
            ends = list(accumulate(map(len, text.split(BETWEEN_WORDS))))
            counts, joined = [0] * len(ends), [False] * len(ends)
            for start, end in spans[skipped:]:
                word = min(bisect_right(ends, start), len(ends) - 1)
                counts[word] += 1
                for later in range(word + 1, min(bisect_right(ends, end - 1) + 1, len(ends))):
                    joined[later] = True
            self._chunks[chunk] = ids[skipped:], counts, joined


def _gathered(chunks: list[Chunk], order: np.ndarray) -> Subwords:
    def field(number: int, kind: type) -> np.ndarray:
        rows: list[Any] = [chunk[number] for chunk in chunks]
        values: np.ndarray = np.fromiter(chain.from_iterable(rows), kind)
        return _rows(values, np.fromiter(map(len, rows), np.int64), order)

    return Subwords(field(0, np.int64), field(1, np.int64), field(2, bool))


def _rows(values: np.ndarray, sizes: np.ndarray, order: np.ndarray) -> np.ndarray:
    ends = np.cumsum(sizes)
    return values[ranges((ends - sizes)[order], ends[order])]


def plain_tokenizer(folder: Path) -> Any:
    """The folder's tokenizer, or None if only `transformers` can load it.

    Importing that takes seconds, and it lower-cases when settings are missing.
    """
    import tokenizers

    loaded: Any
    if (folder / "bpe.codes").exists():
        return None
    if (folder / "tokenizer.json").exists():
        loaded = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    elif (folder / "vocab.txt").exists():
        entries = (folder / "vocab.txt").read_text(encoding="utf-8").split("\n")
        capitalised = sum(entry != entry.lower() for entry in entries if not entry.startswith("["))
        settings_file = folder / "tokenizer_config.json"
        settings = json.loads(settings_file.read_bytes()) if settings_file.exists() else {}
        lowercase = settings.get("do_lower_case", capitalised < CASED_SHARE * len(entries))
        loaded = tokenizers.BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase)
    else:
        return None
    loaded.no_padding()
    loaded.no_truncation()
    return loaded


def encoder_of(plain: Any) -> Encode:
    def encode(texts: list[str]) -> list[Encoding]:
        found = plain.encode_batch(texts, add_special_tokens=False)
        return [(one.ids, one.offsets) for one in found]

    return encode


def depend_on_context(folder: Path, words: Words, first: np.ndarray, stop: np.ndarray) -> bool:
    """Whether the folder's tokenizer splits these sentences otherwise than their words alone."""
    if (plain := plain_tokenizer(folder)) is None:
        return True
    splitter = Splitter(encoder_of(plain), unknown=-1)
    # A difference is likeliest at a symbol or a long word, so those sentences go first.
    is_odd = np.array([len(word) > MOST_BY_WORD or not word.isascii() for word in words.vocabulary])
    before = np.append(0, np.cumsum(is_odd[words.codes]))
    order = np.argsort(before[first] - before[stop], kind="stable")
    for rows in filter(len, np.split(order, [50, 1000])):
        both = (splitter.split(words, first[rows], stop[rows], way) for way in (True, False))
        if not all(map(np.array_equal, *both)):
            return True
    return False
