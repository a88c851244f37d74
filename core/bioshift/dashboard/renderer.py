"""Draws blocks with Streamlit."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bioshift.dashboard.show import show_figure, show_table
from bioshift.dashboard.text import finding, plain
from bioshift.dashboard.view import arrow_link, controls, named_choice, recall
from bioshift.reporting import caveats, sections
from bioshift.reporting.blocks import (
    Block,
    Card,
    Caution,
    Chart,
    Choice,
    Columns,
    Details,
    Finding,
    Heading,
    Note,
    PageLink,
    Table,
    Widget,
)
from bioshift.scoring.results import Results
from bioshift.wording import sentences

MOST_ROWS_IN_FULL = 120  # a longer table scrolls
# By name, what a page does for a `Widget`. It draws, or gives blocks to take its place.
Widgets = Mapping[str, Callable[..., Iterable[Block] | None]]


def draw(blocks: Iterable[Block], widgets: Widgets = MappingProxyType({})) -> None:
    for block in _expanded(blocks, widgets):
        _draw(block, widgets)


def _expanded(blocks: Iterable[Block], widgets: Widgets) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Widget):
            yield from widgets[block.name](*block.arguments) or ()
        else:
            yield block


def _draw(block: Block, widgets: Widgets) -> None:
    match block:
        case Finding(sentence, detail):
            finding(sentence, detail)
        case Heading(text):
            st.subheader(plain(text))
        case Note(text) if text:
            st.caption(plain(text))
        case Caution(lines) if lines:
            st.warning("  \n".join(map(plain, lines)), icon=":material/warning:")
        case Chart(name, figure, caption):
            show_figure(figure(), name)
            _draw(Note(caption), widgets)
        case Table(folded=True):
            _draw(Details(block.name, [block._replace(folded=False)]), widgets)
        case Table(name, rows, caption, formats):
            table = rows()
            height = "content" if len(table) <= MOST_ROWS_IN_FULL else "auto"
            show_table(table, name, formats=formats, height=height)
            _draw(Note(caption), widgets)
        case Details(title, inner):
            expander = st.expander(plain(title), key=f"open:{title}", on_change="rerun")
            if expander.open:
                with expander:
                    draw(inner, widgets)
        case PageLink(label, page, section):
            view = {"study": recall("study") or ""} | ({} if page == section else {"view": section})
            arrow_link(label, page, view)
        case Card(question, answer, link):
            with st.container(border=True, height="stretch", gap="xsmall"):
                st.markdown(f"**{plain(question)}**")
                st.markdown(plain(answer.sentence))
                st.caption(plain(answer.detail))
                st.space("stretch")
                _draw(link, widgets)
        case Columns(inner):
            for first in range(0, len(inner), 2):
                for column, each in zip(st.columns(2), inner[first : first + 2], strict=False):
                    with column:
                        _draw(each, widgets)
        case Choice():
            _choice(block, widgets, st.container(), controls())


def _choice(block: Choice, widgets: Widgets, lead: DeltaGenerator, row: DeltaGenerator) -> None:
    with row:
        look: dict[str, Any] = {"buttons": True} if block.buttons else {"width": 280}
        chosen = named_choice(block.label, block.options, block.key, default=block.default, **look)
    inner = block.show(chosen)
    if block.waiting:
        with lead, st.spinner(block.waiting):
            inner = list(inner)
    rest = _expanded(inner, widgets)
    if isinstance(first := next(rest, Note("")), Choice):
        _choice(first, widgets, lead, row)
    else:
        with lead if isinstance(first, Finding) else st.container():
            _draw(first, widgets)
    draw(rest, widgets)


def draw_page(results: Results, page: str, widgets: Widgets) -> None:
    """The page's sections, one at a time under a row of their titles, and the study's limits."""
    offered = sections.of_page(results, page)
    titles, name = {name: section.title for name, section in offered.items()}, next(iter(offered))
    if len(offered) > 1:
        name = named_choice("View", titles, "view", buttons=True, label_visibility="collapsed")
    draw([*offered[name].blocks(results), Note(sentences(*caveats.notes(results)))], widgets)
