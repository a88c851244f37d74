"""Pieces that the pages of results share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from bioshift.dashboard.show import show_figure, show_table
from bioshift.dashboard.text import finding, plain
from bioshift.dashboard.view import choice
from bioshift.reporting import caveats
from bioshift.reporting.figures.matrix import matrix_figure, matrix_key
from bioshift.reporting.sections.matrices import Matrix
from bioshift.scoring.results import Results

Shown = TypeVar("Shown")


def controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def named_choice(label: str, names: Mapping[str, str], key: str, **options: Any) -> str:
    return choice(label, names, key, format_func=names.__getitem__, **options)


def show_view(
    views: Mapping[str, tuple[str, Callable[[Shown], None]]], key: str, subject: Shown
) -> None:
    """A row of the views' titles, and the chosen one. `?key=` holds its name."""
    titles = {name: title for name, (title, _) in views.items()}
    _, show = views[named_choice("View", titles, key, buttons=True, label_visibility="collapsed")]
    show(subject)


def pick_model(results: Results, models: Iterable[str], default: str | None = None) -> str:
    names = {name: name + " (baseline)" * (name == results.about.baseline) for name in models}
    return named_choice("Model", names, "model", default=default, width=260)


def show_matrix(matrix: Matrix, model: str) -> None:
    show_figure(matrix_figure(matrix), f"{model} {matrix.name}")
    st.caption(plain(matrix_key(matrix)))


def table_on_demand(
    title: str, make: Callable[[], pd.DataFrame], note: str = "", **options: Any
) -> None:
    """The table is made only while its expander is open."""
    expander = st.expander(title, key=f"open:{title}", on_change="rerun")
    if expander.open:
        with expander:
            show_table(make(), title, **options)
            if note:
                st.caption(plain(note))


def show_printed(results: Results) -> None:
    from bioshift.reporting.blocks import printed

    if blocks := printed(results):
        said, table = blocks
        finding(*said)
        show_table(table.rows, table.name, formats=table.formats, height="content")


def show_warnings(results: Results, model: str | None = None) -> None:
    warn(caveats.warnings(results, model))


def warn(warnings: list[str]) -> None:
    if warnings:
        st.warning("  \n".join(map(plain, warnings)), icon=":material/warning:")


def show_notes(results: Results) -> None:
    if found := caveats.notes(results):
        st.caption(plain(" ".join(found)))
