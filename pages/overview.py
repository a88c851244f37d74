"""The chosen study's findings in plain sentences, and what to do next."""

import streamlit as st

from bioshift.dashboard.controls import show_notes, warn
from bioshift.dashboard.overview import content as show
from bioshift.dashboard.study_picker import pick_study
from bioshift.dashboard.text import finding, plain
from bioshift.reporting import caveats
from bioshift.reporting.sections import overview

results = pick_study("Overview")
show.introduction(results)
answers = overview.answers(results)
finding(*(answers[0].finding if answers else ["No cell of this study has a score yet."]))
warn(caveats.undermining(results))
show.next_steps(results)
if answers:
    show.main_figure(results)
    show.link_to_evidence(results, answers[0])
    show.cards(results, answers[1:])
    show.fold_details(results)
warn(caveats.of_scores(results))
st.caption(plain(overview.scope(results)))
show_notes(results)
