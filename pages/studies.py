"""Launch a study, and follow it."""

import streamlit as st

from bioshift.dashboard.studies.launch_form import launch_form
from bioshift.dashboard.studies.progress import follow
from bioshift.dashboard.studies.progress_details import disk_use
from bioshift.dashboard.text import finding
from bioshift.dashboard.view import choice, read_only
from bioshift.studies import study as studies

st.title("Studies")
stored = {study.id: study for study in studies.stored()}
views = {"progress": "Progress", "new": "New study", "all": "All studies"}
if read_only():
    del views["new"]

if stored:
    with st.container(horizontal=True, vertical_alignment="center"):
        view = choice(
            "Show",
            views,
            "show",
            format_func=views.__getitem__,
            buttons=True,
            label_visibility="collapsed",
        )
        if view == "progress":
            chosen = choice(
                "Study",
                stored,
                "study",
                format_func=lambda name: stored[name].title,
                label_visibility="collapsed",
            )
    if view == "progress":
        follow(stored[chosen])
    elif view == "new":
        launch_form()
    else:
        disk_use()
elif read_only():
    finding("No study has been run in this workspace.")
else:
    finding("No study has been run here yet. A quick look takes a few minutes at most.")
    launch_form()
