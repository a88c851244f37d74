"""Sentence boundaries: found once at import, and joined wherever a studied mention crosses one."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

import sentencex

from bioshift.corpora import lines
from bioshift.corpora.model import Span
from bioshift.corpora.words import INVISIBLE, UNSEEN

LINE = re.compile(r"[^\r\n]+")
# The splitter slows on very long lines, so they are cut first, at a full stop if there is one.
PIECE = re.compile(r".{1,20000}\Z|.{10000,20000}\. |.{1,20000}", re.DOTALL)
# What the splitter must not see, since it depends on how the text was laid out.
LAYOUT = re.compile(rf"{UNSEEN.pattern}|[ \t]*+[\r\n]\s*|[ \t]{{2,}}")
MAY_BE_LAYOUT = re.compile(rf"[{INVISIBLE}\t\r\n]")  # far quicker to look for
LIST_ITEM = re.compile(r"\W*\w{1,4}[.)]\s|[^\w\s]\s")


def split_sentences(text: str, breaks: Sequence[int] = (), wrapped: bool = True) -> list[Span]:
    """Sentences without their outer white space.

    None crosses one of `breaks`, or a line end other than where `wrapped` prose runs on.
    """
    sentences = []
    for passage in pairwise([0, *breaks, len(text)]):
        each_line = (line.span() for line in LINE.finditer(text, *passage))
        for low, high in lines.unwrapped(text, *passage) if wrapped else each_line:
            for start, end in pairwise(low + cut for cut in _cuts(text[low:high])):
                if core := (piece := text[start:end]).strip():
                    start += len(piece) - len(piece.lstrip())
                    sentences.append((start, start + len(core)))
    return sentences


def _cuts(line: str) -> list[int]:
    """Where the line's sentences begin and end, found with its layout taken out."""
    places, removed = [0], [0]

    def plain(layout: re.Match[str]) -> str:
        kept = "" if UNSEEN.fullmatch(layout[0]) else " "
        removed.append(removed[-1] + len(layout[0]) - len(kept))
        places.append(layout.end() - removed[-1])
        return kept

    cuts = {0}
    has_layout = "  " in line or MAY_BE_LAYOUT.search(line)
    for piece in PIECE.finditer(LAYOUT.sub(plain, line) if has_layout else line):
        cuts.update(piece.start() + end for end in _ends(piece[0]))
    inner = (cut + removed[bisect_right(places, cut) - 1] for cut in sorted(cuts)[1:-1])
    return [0, *inner, len(line)]


def _ends(text: str) -> list[int]:
    """The splitter takes all that follows an item of a list for a part of it, so we ask again."""
    found = sentencex.get_sentence_boundaries("en", text)
    ends = sorted({len(text), *(sentence["end_index"] for sentence in found)})
    if len(ends) == 1:
        return ends
    return [
        start + inner
        for start, end in pairwise([0, *ends])
        for inner in (_ends(text[start:end]) if LIST_ITEM.match(text, start) else [end - start])
    ]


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
