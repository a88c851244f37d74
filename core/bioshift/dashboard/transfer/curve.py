"""A learning curve on the Transfer page."""

import streamlit as st

from bioshift.dashboard.controls import pick_model, show_warnings, table_on_demand
from bioshift.dashboard.errors.cell_picker import link_to_examples
from bioshift.dashboard.show import show_figure
from bioshift.dashboard.text import finding
from bioshift.reporting.figures.curve import curve_figure
from bioshift.reporting.sections import curve
from bioshift.scoring.results import Results


def show_curve(results: Results) -> None:
    lead = st.container()
    model = pick_model(results, results.models, curve.leading_model(results))
    with lead:
        finding(*curve.meeting(results, model))
    show_figure(curve_figure(results, model), f"{model} learning curve")
    st.caption(
        "Bars are 95% intervals from resampling the test documents, which all points share. "
        "The number of documents is on a log scale."
    )
    show_warnings(results, model)
    table_on_demand("Every point in full", lambda: curve.points_table(results, model))
    link_to_examples(results, model)
