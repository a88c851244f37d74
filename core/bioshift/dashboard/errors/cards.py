"""Examples on the Errors page. All of that page's corpus text is drawn here, or on the map."""

import math
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from bioshift.dashboard.text import Highlight, marked_up, plain
from bioshift.dashboard.view import text_hidden
from bioshift.inspection import cases, neighbours
from bioshift.inspection.cases import Case, Passage
from bioshift.reporting.figures.theme import ACCENT, CONTRAST, MUTED, PALETTE

PAGE_SIZE = 8
COLOURS = {cases.FOUND: PALETTE[2], cases.MISSED: CONTRAST, cases.FALSE_ALARM: PALETTE[0]}
COLOURS |= {cases.REJECTED: MUTED, "": ACCENT}
Listed = tuple[Case, pd.Series, Passage]


def show_examples(case: Case, examples: pd.DataFrame, name: str) -> None:
    """A page of them at a time. `name` differs between lists, so that a new one starts afresh."""
    page = page_of(examples, f"{case.cell.evaluation}:{name}", case.task)
    show_cards(listed(case, page), name)


def listed(case: Case, examples: pd.DataFrame) -> list[Listed]:
    rows = examples[cases.PLACE].iterrows()
    both = zip(rows, cases.passages(case, examples), strict=True)
    return [(case, row, passage) for (_, row), passage in both]


def page_of(examples: pd.DataFrame, key: str, task: str) -> pd.DataFrame:
    pages, page = math.ceil(len(examples) / PAGE_SIZE), 1
    noun = ("pair" if task == "relations" else "sentence") + "s" * (len(examples) != 1)
    hidden = " Their text is hidden by the switch in the sidebar." * text_hidden()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{len(examples):,} {noun}.{hidden}")
        if pages > 1:
            st.caption(f"Page (of {pages:,})", width="content")
            page = st.number_input(
                "Page", 1, pages, key=f"page:{key}:{pages}", label_visibility="collapsed", width=130
            )
    return examples[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]


def show_cards(cards: Sequence[Listed], name: str) -> None:
    for case, example, passage in cards:
        with st.container(border=True, gap="xsmall"):
            show_passage(passage, case.task)
            key = f"near:{name}:{case.cell.evaluation}:{example.example}"
            near = st.expander("Nearest in the source", key=key, on_change="rerun", type="compact")
            if near.open:
                with near, st.spinner("Reading the source"):
                    _neighbours(case, example)


def show_passage(passage: Passage, task: str, heading: str = "") -> None:
    place = [heading, passage.verdict, passage.corpus, "" if text_hidden() else passage.document]
    st.caption(plain(" · ".join(filter(None, place))))
    if text_hidden():
        return
    highlights = [
        Highlight(
            mark.start,
            mark.end,
            f"{mark.type}, {mark.outcome}" if _is_wrong_span(mark, task) else mark.type,
            COLOURS[mark.outcome],
            dashed=mark.outcome == cases.MISSED,
        )
        for mark in passage.marks
    ]
    st.html(marked_up(passage.text, highlights))


def _is_wrong_span(mark: cases.Highlighted, task: str) -> bool:
    return task == "entities" and mark.outcome in cases.MISTAKES


def _neighbours(case: Case, example: pd.Series) -> None:
    found = {"Training examples with the most similar words": neighbours.by_words(case, example)}
    if nearest := neighbours.by_vectors(case, example):
        found["The source's test examples with the nearest context vectors"] = nearest
    for column, (title, passages) in zip(st.columns(len(found)), found.items(), strict=True):
        with column, st.container(gap="xsmall"):
            st.markdown(f"**{title}**")
            for passage in passages:
                show_passage(passage, case.task)
            if not passages:
                st.caption("No training example shares a word with this one.")
