"""Which model to use, and which differences are real."""

import streamlit as st

from bioshift.dashboard.compare import choices as choose
from bioshift.dashboard.compare import content as show
from bioshift.reporting.compare.comparison import DEFAULT_T_TEST, compare
from bioshift.reporting.published import published_entities

with st.container():
    source = choose.heading("Compare models")
lead = st.container()
with choose.row():
    choose.uploader()
    scores = choose.scores_of(source)
    scores = scores.without(choose.left_out(scores))
    margin = choose.margin()
table = st.container()

reference, t_test = None, DEFAULT_T_TEST
if len(scores.models) > 1:
    st.subheader("Which differences are real?")
    with choose.row():
        reference = choose.reference(scores)
        t_test = choose.t_test() if scores.has_folds else t_test
comparison = compare(scores, reference, margin, t_test)

with lead:
    show.advice(comparison)
if scores.models:
    with table:
        show.scores(comparison)
if len(scores.models) > 1:
    show.differences(comparison)
    show.ranks(comparison)
    show.adaptation(comparison)
if source is published_entities.results():
    show.printed_values()
