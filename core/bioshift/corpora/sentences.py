"""Sentence boundaries: found once at import, and joined wherever a studied mention crosses one."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

import sentencex

from bioshift.corpora.model import Span

LINE = re.compile(r"[^\r\n]+")
# The splitter slows on very long lines, so they are cut first, at a full stop if there is one.
PIECE = re.compile(r"[^\r\n]{1,20000}(?=[\r\n]|\Z)|[^\r\n]{10000,20000}\. |[^\r\n]{1,20000}")
WRAPPED_WIDTH = 100
# The end of a long line that has no full stop, before a line that starts in lower case.
WRAPPED_END = re.compile(r"\r?\n(?<=[^\n]{50}\n)(?<![.!?:]\n)(?<![.!?:]\r\n)(?= *[a-z])")


def is_hard_wrapped(texts: Iterable[str]) -> bool:
    """Whether lines end at a fixed width, as in many clinical systems, and not at sentences."""
    lines = [line for text in texts for line in LINE.findall(text)]
    if not lines or sum(len(line) > WRAPPED_WIDTH for line in lines) > len(lines) / 100:
        return False
    return len(WRAPPED_END.findall("\n".join(lines))) > len(lines) / 10


def split_sentences(text: str, breaks: Sequence[int] = (), wrapped: bool = False) -> list[Span]:
    """Sentences without their outer white space. None crosses one of `breaks`, or a line end
    other than where `wrapped` text runs on."""
    if wrapped:
        text = WRAPPED_END.sub(lambda end: " " * len(end[0]), text)
    sentences = []
    for passage in pairwise([0, *breaks, len(text)]):
        for line in PIECE.finditer(text, *passage):
            found = sentencex.get_sentence_boundaries("en", line[0])
            cuts = sorted({0, len(line[0]), *(sentence["end_index"] for sentence in found)})
            for start, end in pairwise(cuts):
                piece = line[0][start:end]
                if core := piece.strip():
                    start += line.start() + len(piece) - len(piece.lstrip())
                    sentences.append((start, start + len(core)))
    return sentences


def enclosing(sentences: list[Span], mentions: Iterable[Span]) -> list[Span]:
    """The sentences, joined or widened so that each mention lies inside one."""
    starts = [start for start, _ in sentences]
    crossing = []
    for start, end in mentions:
        index = bisect_right(starts, start) - 1
        if index < 0 or end > sentences[index][1]:
            crossing.append((start, end))
    if not crossing:
        return sentences
    joined: list[Span] = []
    for start, end in sorted(sentences + crossing):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
