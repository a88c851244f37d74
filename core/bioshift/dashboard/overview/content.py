"""The sections of the Overview page."""

import streamlit as st

from bioshift.dashboard.controls import table_on_demand
from bioshift.dashboard.show import show_figure
from bioshift.dashboard.studies.launch_form import quick_start_button
from bioshift.dashboard.text import plain
from bioshift.dashboard.view import read_only
from bioshift.reporting.compare.opening import as_first_shown
from bioshift.reporting.figures.comparison import score_figure
from bioshift.reporting.figures.curve import curve_figure
from bioshift.reporting.figures.transfer import ranking_figure
from bioshift.reporting.sections import breakdown, curve, transfer
from bioshift.reporting.sections.overview import Answer
from bioshift.scoring.results import Results
from bioshift.studies import study as studies
from bioshift.wording import counted, listed

OTHER_PAGES = ("shift", "compare")
LINKS = {
    "matrix": "See the matrix",
    "curve": "See every point",
    "ranking": "See the ranking",
    "questions": "See the evidence",
    "annotated": "See each corpus",
    "unseen": "See each corpus",
    "shift": "See the distances and the map",
    "compare": "See the tests",
}
ARROW = ":material/arrow_forward:"


def introduction(results: Results) -> None:
    """A shipped study is the first thing that a newcomer sees, so it says what was done."""
    if results.about.origin != "shipped":
        return
    design = results.about.design
    what = "tell which mentions are related" if results.task == "relations" else "find entities"
    domains = listed(list(dict.fromkeys(c.domain for c in results.about.corpora.values())))
    corpora = f"{counted(len(design.corpora), 'corpus')} of {domains} text"
    how = f"on each of {corpora}, then tested on all of them"
    if design.kind == "crossval":
        how = f"and tested in {design.folds} folds on each of {corpora}"
    models = f"{counted(len(results.models), 'model')}, a baseline among them,"
    st.markdown(plain(f"These are real results. To {what}, {models} were trained {how}."))


def main_figure(results: Results) -> None:
    if results.about.design.kind == "crossval":
        if (scores := as_first_shown(results)).models:
            show_figure(score_figure(scores), scores.measure)
    elif results.about.design.kind == "curve":
        show_figure(curve_figure(results, curve.leading_model(results)), "Learning curve")
    elif not transfer.ranking(results).empty:
        show_figure(ranking_figure(results), "Ranking")


def link_to_evidence(results: Results, answer: Answer) -> None:
    page = answer.topic if answer.topic in OTHER_PAGES else "transfer"
    view = {"study": results.about.id} | ({} if page == answer.topic else {"view": answer.topic})
    label = LINKS[answer.topic]
    st.page_link(
        f"pages/{page}.py", label=label, icon=ARROW, icon_position="right", query_params=view
    )


def cards(results: Results, answers: list[Answer]) -> None:
    for first in range(0, len(answers), 2):
        for column, answer in zip(st.columns(2), answers[first : first + 2], strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                st.markdown(f"**{plain(answer.question)}**")
                st.markdown(plain(answer.finding.sentence))
                st.caption(plain(answer.finding.detail))
                st.space("stretch")
                link_to_evidence(results, answer)


def fold_details(results: Results) -> None:
    """What a transfer study shows on the Transfer page."""
    if results.about.design.kind != "crossval" or results.classes.empty:
        return
    note = "Means over each model's finished folds, in percent."
    if results.task == "entities":
        table_on_demand("Scores by type", lambda: breakdown.type_table(results), note)
    else:
        table_on_demand("Scores by class", lambda: breakdown.class_table(results), note)


def next_steps(results: Results) -> None:
    if read_only():
        return
    is_first = not studies.stored()
    steps = [("studies", "Design a study" if is_first else "Start another study", {"show": "new"})]
    if results.unfinished and results.about.origin == "live":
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
