"""Words on a page. Whatever these functions are given stays text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import NamedTuple

import streamlit as st

from bioshift.errors import as_user_error
from bioshift.reporting.figures.theme import ACCENT

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit looks for :emoji: after it has undone the backslashes.
_SHORTCODE = re.compile(r":(?=(material/)?[\w+-]+:)")
_COMMAND = re.compile(r"(?<!`)(`bioshift [\w .=-]+`)(?!`)")


def plain(text: object) -> str:
    """Escape for whatever Streamlit reads as Markdown: captions, labels, alerts, radio options."""
    return _escaped(" ".join(str(text).split()))


def message(text: str) -> str:
    """As `plain`, but a `command` is set as code, in which Markdown reads nothing."""
    parts = _COMMAND.split(" ".join(text.split()))
    return "".join(part if number % 2 else _escaped(part) for number, part in enumerate(parts))


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _SHORTCODE.sub(":\N{WORD JOINER}", text))


def finding(sentence: str, detail: str = "") -> None:
    """What a page or a section found, in a plain sentence, with a quieter line under it."""
    quieter = f"<small>{escape(detail)}</small>" if detail else ""
    st.html(f'<p class="finding">{escape(sentence)}{quieter}</p>')


def show_user_error(error: Exception) -> bool:
    """Show a user's mistake as a message. False for any other error."""
    if mendable := as_user_error(error):
        st.error("  \n".join(map(message, str(mendable).splitlines())), icon=":material/error:")
    return mendable is not None


@contextmanager
def user_errors() -> Iterator[None]:
    """Show a user's mistake here and go on. Without this, it is shown and the page ends."""
    try:
        yield
    except Exception as error:
        if not show_user_error(error):
            raise


class Highlight(NamedTuple):
    start: int
    end: int
    label: str = ""  # printed small after the words
    colour: str = ACCENT
    dashed: bool = False  # an outline with no fill, as for a mention that was missed


def marked_up(text: str, highlights: Iterable[Highlight]) -> str:
    """HTML for `st.html`. Highlights may nest; one that crosses another's end is cut in two."""
    marks = sorted((h for h in highlights if h.start < h.end), key=lambda h: (h.start, -h.end))
    marks.reverse()
    cuts = sorted({0, len(text), *(edge for mark in marks for edge in mark[:2])})
    parts: list[str] = []
    inside: list[Highlight] = []
    for cut, next_cut in zip(cuts, [*cuts[1:], None], strict=True):
        opening: list[Highlight] = []
        while any(mark.end == cut for mark in inside):
            mark = inside.pop()
            if mark.end != cut:
                opening.insert(0, mark)
            elif mark.label:
                parts.append(f"<small>{escape(mark.label)}</small>")
            parts.append("</mark>")
        while marks and marks[-1].start == cut:
            opening.append(marks.pop())
        for mark in opening:
            kind = ' class="dashed"' if mark.dashed else ""
            parts.append(f'<mark{kind} style="--colour:{escape(mark.colour)}">')
        inside += opening
        parts.append(escape(text[cut:next_cut]))
    return f'<div class="marked-up">{"".join(parts)}</div>'
