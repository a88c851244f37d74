"""Which line ends lie inside prose that was wrapped, and which end a title or a list's item.

The answer depends on one paragraph alone, and is the same at whatever width it was wrapped.
"""

import re
from collections.abc import Iterator
from itertools import compress, groupby, pairwise
from typing import NamedTuple

from bioshift.corpora.model import Span

LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
NARROWEST = 30  # characters; narrower lines of like length are a list
SLACK = 0.8  # of the width, since letters in a PDF differ in size
HEADING = re.compile(r"[A-Z][\w/ ]{0,30}:")
ITEM = re.compile(rf"[-*•–·▪#]+\s|\(?(\d{{1,2}}|[a-z])[.)]\s|{HEADING.pattern}(\s|$)")
UNFINISHED = re.compile(
    r"(?i)(,|\w-|\b(an?|the|of|in|on|at|to|by|for|from|with|and|or|than|that|is|was|are|were"
    r"|after|before|between|during))$"
)
FINISHED = re.compile(r"""[.!?]["'’”)\]]*$""")


class LineEnd(NamedTuple):
    is_full: bool  # the next word would not have fitted
    runs_on: bool  # the words on either side say that a sentence goes on


def unwrapped(text: str, start: int, end: int) -> Iterator[Span]:
    """The lines of `text[start:end]`, with those of wrapped prose joined."""
    lines = (line.span(1) for line in LINE.finditer(text, start, end))
    for is_filled, found in groupby(lines, lambda line: bool(text[line[0] : line[1]].strip())):
        if is_filled:
            spans = list(found)
            paragraph = [text[low:high].rstrip() for low, high in spans]
            for first, last in _joined(paragraph) if spans[1:] else [(0, 0)]:
                yield spans[first][0], spans[last][1]


def _joined(lines: list[str]) -> Iterator[Span]:
    """The first and last line of each run of a paragraph that reads as one line."""
    first, ends = 0, _line_ends(lines)
    for last, following in enumerate([*lines[1:], ""]):
        # In prose, a number or a dash begins a line only by chance.
        is_item = ITEM.match(following.lstrip()) and (
            not ends[last].is_full or _continues_list(lines[first : last + 1], following)
        )
        goes_on = following.lstrip()[:1].islower()  # as a title does after its colon
        is_heading = first == last and not goes_on and HEADING.fullmatch(lines[last].lstrip())
        if following and any(ends[last]) and not (is_item or is_heading):
            continue
        if _is_prose(ends[first:last], lines[first], lines[last]) or (
            len(lines) == 2 and ends[0].runs_on
        ):
            yield first, last
        else:
            yield from ((number, number) for number in range(first, last + 1))
        first = last + 1


def _line_ends(lines: list[str]) -> list[LineEnd]:
    runs_on = [_runs_on(*pair) for pair in pairwise(lines)]
    # A title or a table may be far wider than the prose beside it, and so may one long word.
    sizes = [len(line) * (" " in line.lstrip()) for line in lines]
    running = max(compress(sizes, runs_on), default=0)
    width = max(size for size in sizes if running < NARROWEST or SLACK * size <= running + 20)
    wanted = [len(a) + 1 + len(b.lstrip().partition(" ")[0]) for a, b in pairwise(lines)]
    is_evenly_filled = min(wanted, default=0) > width and FINISHED.search(lines[-1][-5:])
    if width < NARROWEST and not (is_evenly_filled and any(runs_on)):
        return [LineEnd(False, one) for one in runs_on]
    enough = SLACK * width if running else width
    return [
        LineEnd(size <= width and room > enough, one)
        for size, room, one in zip(sizes, wanted, runs_on, strict=False)
    ]


def _runs_on(line: str, following: str) -> bool:
    if line.endswith((":", ";")) or FINISHED.search(line[-5:]):
        return False
    return following.lstrip()[:1].islower() or bool(UNFINISHED.search(line[-10:]))


def _continues_list(run: list[str], following: str) -> bool:
    """Whether both begin with a bullet or a number, or with a heading that is no sentence's."""
    opening, item = (ITEM.match(line.lstrip()) for line in (run[0], following))
    if not (opening and item) or (":" in opening[0]) != (":" in item[0]):
        return False
    return ":" not in item[0] or not any(". " in f"{line} " for line in run)


def _is_prose(ends: list[LineEnd], first_line: str, last_line: str) -> bool:
    """A list's lines can be of like length, or in lower case, but are seldom both."""
    full, running = (sum(end[field] for end in ends) for field in (0, 1))
    if FINISHED.search(last_line[-5:]):
        is_shaped = full >= len(ends) / 2 or not first_line.lstrip()[0].islower()
        # Capitals give no sign that a sentence runs on.
        return len(ends) == 1 or (is_shaped and running > 0) or last_line.isupper()
    return full >= SLACK * len(ends) and running >= len(ends) / 3
