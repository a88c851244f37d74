"""Figures and tables, each with its downloads. `name` is unique on a page and names the file."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import streamlit as st

from bioshift.reporting.figures.theme import file_stem

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

PLOTLY_CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage", "autoScale2d"]}


def show_figure(figure: "go.Figure", name: str, *, select: Sequence[str] = ()) -> list[Any]:
    """Draw a figure with SVG and PNG buttons, and return the points that the user has selected.

    `select` is any of "points", "box" and "lasso". A point is a dict with `x`, `y`, `customdata`,
    `curve_number` and `point_index`. Scatter points can be selected; a heatmap's cells cannot.
    """
    selecting: dict[str, Any] = {"on_select": "rerun", "selection_mode": select} if select else {}
    with st.container(gap=None):
        event = st.plotly_chart(figure, key=f"figure:{name}", config=PLOTLY_CONFIG, **selecting)
        buttons = "".join(  # page.js answers them
            f'<button data-image="{kind}" data-name="{file_stem(name)}">{kind.upper()}</button>'
            for kind in ("svg", "png")
        )
        st.html(f'<div class="downloads">Download {buttons}</div>')
    return event["selection"]["points"] if select else []


def show_table(
    table: "pd.DataFrame", name: str, *, formats: Mapping[str, str] | None = None, **options: Any
) -> Any:
    """Draw a table with CSV and LaTeX buttons, and return what `st.dataframe(**options)` does.

    Fractions show one decimal unless `formats` gives their column another, such as "%.3f".
    """
    from bioshift.reporting import tables

    table = tables.flat(table)
    columns = {
        column: st.column_config.NumberColumn(format=pattern)
        for column, pattern in tables.number_formats(table, formats).items()
    } | options.pop("column_config", {})
    options = {"hide_index": True, "placeholder": "–", "key": f"table:{name}", **options}
    files: dict[str, Any] = {
        "CSV": ("csv", lambda: tables.to_csv(table)),
        "LaTeX": ("tex", lambda: tables.to_latex(table, formats)),
    }
    with st.container(gap=None):
        event = st.dataframe(table, column_config=columns, **options)
        with st.container(
            key=f"downloads-{name}", horizontal=True, horizontal_alignment="right", gap=None
        ):
            st.html('<div class="downloads">Download</div>', width="content")
            for label, (suffix, content) in files.items():
                st.download_button(
                    label,
                    content,
                    f"{file_stem(name)}.{suffix}",
                    key=f"{suffix}:{name}",
                    on_click="ignore",
                    type="tertiary",
                )
    return event
