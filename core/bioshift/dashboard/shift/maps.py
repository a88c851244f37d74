"""The map of context vectors. Another process lays it out, while the page shows its progress."""

import pandas as pd
import streamlit as st

from bioshift.dashboard.controls import controls, named_choice
from bioshift.dashboard.show import show_figure
from bioshift.dashboard.text import finding, plain, show_user_error
from bioshift.dashboard.view import choice, text_hidden
from bioshift.errors import UserError
from bioshift.inspection import points, projection
from bioshift.inspection.projection import METHODS, Projection
from bioshift.reporting.figures.shift import COLOURINGS, projection_figure
from bioshift.scoring.results import Results
from bioshift.studies import study as studies

FAILURE = "projection-failure"
OTHER_MAPS = "Any map can be drawn in the workspace where a study was run."


def show_projection(results: Results, model: str) -> None:
    is_live, packed = results.about.origin == "live", results.points
    measured = results.means[results.means.distance.notna()]
    spaces = measured if is_live else packed
    if spaces.empty or not (sources := list(spaces.source[spaces.model == model].unique())):
        if results.about.origin == "published":
            st.caption("This study holds distances but no vectors, so it has no map of them.")
        else:
            st.info(plain(f"No map of {model} was included in this study. {OTHER_MAPS}"))
        return
    st.subheader("Map of the context vectors")
    lead = st.container()
    with controls():
        source = choice("Trained on", sources, "source", width=260)
        methods = {
            key: name for key, name in METHODS.items() if is_live or key in set(packed.method)
        }
        method = named_choice("Method", methods, "method", buttons=True)
        colour_by = named_choice("Colour by", COLOURINGS, "colour", buttons=True)
    if is_live:
        table = stored_points(
            projection.plan(studies.load(results.about.id), model, source, method)
        )
    else:
        table = packed[
            (packed.model == model) & (packed.source == source) & (packed.method == method)
        ]
        if table.empty:
            st.info(f"This map was not included in the study. {OTHER_MAPS}")
        elif absent := sorted(set(measured.source[measured.model == model]) - set(sources)):
            st.caption(plain(f"Not included: the maps from {', '.join(absent)}. {OTHER_MAPS}"))
    if table is None or table.empty:
        return
    with lead:
        finding(*points.separation(table, model, source))
    shown = table[points.SHAREABLE] if text_hidden() else table
    figure = projection_figure(shown, results.corpora, colour_by)
    show_figure(figure, f"{METHODS[method]} of {model} from {source}")
    example = "pair of mentions" if results.task == "relations" else "sentence"
    st.caption(f"{len(table):,} points, each a {example} from a corpus's scored documents.")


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
        done = projection.progress(planned)
    except UserError as error:
        st.session_state[FAILURE], done = error, None
    if done is None:
        st.rerun()
    st.progress(done, f"Computing {METHODS[planned.method]}. This is done once, and then kept.")
