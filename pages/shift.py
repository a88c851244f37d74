"""Why scores fall: how far apart a model puts the corpora."""

import streamlit as st

from bioshift.dashboard.controls import pick_model, show_notes, table_on_demand
from bioshift.dashboard.shift.maps import show_projection
from bioshift.dashboard.shift.sources import show_sources
from bioshift.dashboard.show import show_figure
from bioshift.dashboard.study_picker import pick_study
from bioshift.dashboard.text import finding
from bioshift.reporting.figures.shift import correlation_figure, distances_figure
from bioshift.reporting.sections import shift, transfer

results = pick_study("Domain shift", prefer="transfer", only=True)
models = shift.models_with_vectors(results)
if not models:
    finding(
        "No finished model of this study has context vectors, so there is no distance to measure.",
        "The neural models have them: an encoder such as bert-tiny, or lstm-ca and cnn-a.",
    )
    show_sources(results, transfer.leading_model(results))
    st.stop()

lead = st.container()
model = pick_model(results, models)
with lead:
    finding(*shift.distance_and_score(results, model))
scatter, distances = (
    st.columns(2, gap="large") if len(results.corpora) <= 6 else (st.container(),) * 2
)
with scatter:
    show_figure(correlation_figure(results, model), f"{model} F1 and distance")
    st.caption("Each dot is a cell. Open dots are in-domain.")
with distances:
    show_figure(distances_figure(results, model), f"{model} distances")
    st.caption("Each row is measured in the space of the model trained on it.")
formats = {name: "%.3f" for name in shift.CORRELATION_COLUMNS if name[0] in "ρp"}
table_on_demand(
    "Every model's correlations", lambda: shift.correlation_table(results), formats=formats
)
show_projection(results, model)
show_sources(results, model)
show_notes(results)
