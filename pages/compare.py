"""Which model to use, and which differences are real."""

import streamlit as st

from bioshift.dashboard.compare import choices
from bioshift.dashboard.renderer import draw
from bioshift.dashboard.view import controls
from bioshift.reporting.blocks import Heading
from bioshift.reporting.compare.comparison import DEFAULT_T_TEST, compare
from bioshift.reporting.sections import compare as section
from bioshift.reporting.sections import of_page, printed
from bioshift.scoring.results import Results

with st.container():
    source = choices.heading("Compare models")
lead = st.container()
with controls():
    choices.uploader()
    scores = choices.scores_of(source)
    scores = scores.without(choices.left_out(scores))
    margin = choices.margin()
table = st.container()
reference, t_test = None, DEFAULT_T_TEST
if len(scores.models) > 1:
    st.subheader("Which differences are real?")
    with controls():
        reference = choices.reference(scores)
        t_test = choices.t_test() if scores.has_folds else t_test

comparison = compare(scores, reference, margin, t_test)
with lead:
    draw(section.advice(comparison))
with table:
    draw(section.score_blocks(scores))
draw(section.differences(comparison))
if isinstance(source, Results) and "printed" in of_page(source, "compare"):
    draw([Heading(printed.TITLE), *printed.blocks(source)])
