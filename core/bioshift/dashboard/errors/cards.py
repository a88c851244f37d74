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
from bioshift.tasks.base import Task
from bioshift.tasks.inspector import EXAMPLE_COLUMNS, FALSE_ALARM, FOUND, MISSED, REJECTED
from bioshift.wording import counted, sentences

PAGE_SIZE = 8
COLOURS = {FOUND: PALETTE[2], MISSED: CONTRAST, FALSE_ALARM: PALETTE[0]}
COLOURS |= {REJECTED: MUTED, "": ACCENT}
ExampleCard = tuple[Case, pd.Series, Passage]


def show_examples(case: Case, examples: pd.DataFrame, name: str) -> None:
    """A page of them at a time. `name` differs between lists, so that a new one starts afresh."""
    page = page_of(examples, f"{case.cell.evaluation}:{name}", case.task)
    show_cards(cards_of(case, page), name)


def cards_of(case: Case, examples: pd.DataFrame) -> list[ExampleCard]:
    rows = examples[EXAMPLE_COLUMNS].iterrows()
    both = zip(rows, cases.passages(case, examples), strict=True)
    return [(case, row, passage) for (_, row), passage in both]


def page_of(examples: pd.DataFrame, key: str, task: Task) -> pd.DataFrame:
    pages, page = math.ceil(len(examples) / PAGE_SIZE), 1
    hidden = text_hidden() and "Their text is hidden by the switch in the sidebar."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(sentences(f"{counted(len(examples), task.example)}.", hidden))
        if pages > 1:
            st.caption(f"Page (of {pages:,})", width="content")
            page = st.number_input(
                "Page", 1, pages, key=f"page:{key}:{pages}", label_visibility="collapsed", width=130
            )
    return examples[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]


def show_cards(cards: Sequence[ExampleCard], name: str) -> None:
    for case, example, passage in cards:
        with st.container(border=True, gap="xsmall"):
            show_passage(passage)
            key = f"near:{name}:{case.cell.evaluation}:{example.example}"
            near = st.expander("Nearest in the source", key=key, on_change="rerun", type="compact")
            if near.open:
                with near, st.spinner("Reading the source"):
                    _neighbours(case, example)


def show_passage(passage: Passage, heading: str = "") -> None:
    place = [heading, passage.verdict, passage.corpus, "" if text_hidden() else passage.document]
    st.caption(plain(" · ".join(filter(None, place))))
    if text_hidden():
        return
    highlights = [
        Highlight(
            mark.start,
            mark.end,
            mark.label,
            COLOURS[mark.outcome],
            dashed=mark.outcome == MISSED,
        )
        for mark in passage.marks
    ]
    st.html(marked_up(passage.text, highlights))


def _neighbours(case: Case, example: pd.Series) -> None:
    found = {"Training examples with the most similar words": neighbours.by_words(case, example)}
    if nearest := neighbours.by_vectors(case, example):
        found["The source's test examples with the nearest context vectors"] = nearest
    for column, (title, passages) in zip(st.columns(len(found)), found.items(), strict=True):
        with column, st.container(gap="xsmall"):
            st.markdown(f"**{title}**")
            for passage in passages:
                show_passage(passage)
            if not passages:
                st.caption("No training example shares a word with this one.")
