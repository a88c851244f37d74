"""The map of context vectors. Another process lays it out, while the page shows its progress."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import pandas as pd
import streamlit as st

from bioshift.dashboard.text import show_user_error
from bioshift.dashboard.view import text_hidden
from bioshift.errors import UserError
from bioshift.inspection import points, projection
from bioshift.inspection.projection import METHODS, Projection
from bioshift.reporting.blocks import Block
from bioshift.scoring.results import Results
from bioshift.studies import study as studies
from bioshift.worker import maps

FAILURE = "projection-failure"


def without_hidden_text(results: Results) -> Results:
    """A pack may carry its points' text."""
    if results.about.has_text and text_hidden():
        return replace(results, points=results.points.drop(columns="text"))
    return results


def live_map(
    results: Results,
    model: str,
    source: str,
    method: str,
    show: Callable[[pd.DataFrame], Iterable[Block]],
) -> Iterable[Block]:
    """What `show` makes of the map's points, or nothing while they are computed."""
    table = stored_points(projection.plan(studies.load(results.about.id), model, source, method))
    if table is None or table.empty:
        return ()
    return show(table[points.SHAREABLE] if text_hidden() else table)


def stored_points(planned: Projection) -> pd.DataFrame | None:
    if planned.file.exists():
        return points.of_projection(planned)
    if failure := st.session_state.pop(FAILURE, None):
        show_user_error(failure)
        st.button("Try again")
    else:
        _wait(planned)
    return None


@st.fragment(run_every=1)
def _wait(planned: Projection) -> None:
    try:
        done = maps.progress(planned)
    except UserError as error:
        st.session_state[FAILURE], done = error, None
    if done is None:
        st.rerun()
    st.progress(done, f"Computing {METHODS[planned.method]}. This is done once, and then kept.")
