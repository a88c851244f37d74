"""What the Overview has beside its findings."""

import streamlit as st

from bioshift.dashboard.studies.launch_form import quick_start_button
from bioshift.dashboard.text import plain
from bioshift.dashboard.view import read_only
from bioshift.scoring.results import Results
from bioshift.studies import study as studies
from bioshift.wording import counted, listed


def introduction(results: Results) -> None:
    """A shipped study is the first thing that a newcomer sees, so it says what was done."""
    if results.about.origin != "shipped":
        return
    design = results.about.design
    domains = listed(dict.fromkeys(facts.domain for facts in results.about.corpora.values()))
    st.markdown(
        plain(
            f"These are real results. {results.task.title} on "
            f"{counted(len(design.all_corpora), 'corpus')} of {domains} text: "
            f"{counted(len(results.models), 'model')}, a baseline among them, "
            f"{results.kind.scope(design)}."
        )
    )


def next_steps(results: Results) -> None:
    if read_only():
        return
    is_first = not studies.stored()
    steps = [("studies", "Design a study" if is_first else "Start another study", {"show": "new"})]
    if results.unfinished and results.is_live:
        steps.insert(
            0, ("studies", "Follow this study", {"show": "progress", "study": results.about.id})
        )
    steps.append(("corpora", "Add a corpus of your own", {"tab": "Import"}))
    with st.container(horizontal=True):
        if is_first:
            quick_start_button()
        for number, (page, label, view) in enumerate(steps):
            if st.button(label, type="secondary" if number or is_first else "primary"):
                st.switch_page(f"pages/{page}.py", query_params=view)
