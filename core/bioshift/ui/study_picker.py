"""The choice of study, which stays in the URL as `?study=` and follows the user across pages."""

from collections import Counter

import streamlit as st

from bioshift.analysis import shelf
from bioshift.analysis.results import About, Results
from bioshift.ui.text import plain
from bioshift.ui.view import choice, recall, remember

KINDS = {"transfer": "transfer study", "crossval": "cross-validation"}


def pick_study(title: str, *, prefer: str | None = None, only: bool = False) -> Results:
    """Draw the page's title with the picker beside it, and return the chosen study's results.

    Until the user chooses, that is the newest study of the kind to `prefer`. With `only`, a study
    of another kind ends the page with an offer to switch.
    """
    studies = {about.id: about for about in shelf.available()}
    labels = _labels(list(studies.values()))
    suitable = [name for name, about in studies.items() if prefer in (None, about.design.kind)]
    asked = recall("study")
    heading, picker = st.columns([2, 3], vertical_alignment="bottom")
    heading.title(title)
    with picker:
        chosen = choice(
            "Study",
            studies,
            "study",
            default=next(iter(suitable), None),
            format_func=labels.__getitem__,
        )
    if asked and asked != chosen:
        st.warning(plain(f"This workspace has no study {asked!r}, so another is shown."))
    if only and prefer and chosen not in suitable:
        kind = KINDS[studies[chosen].design.kind]
        st.info(f"This page shows a {KINDS[prefer]}, and the chosen study is a {kind}.")
        for name in suitable[:1]:
            st.button(plain(f"Open {labels[name]}"), on_click=remember, args=("study", name))
        st.stop()
    with st.spinner("Scoring the predictions and resampling the documents…"):
        results = shelf.open_results(chosen)
    _standing(results)
    return results


def _labels(studies: list[About]) -> dict[str, str]:
    """Two studies can have one title, but no two options can have one label."""
    titles = Counter(about.title for about in studies)
    return {
        about.id: about.title
        + (" (published figures)" if about.origin == "published" else "")
        + (f" ({about.id.rpartition('-')[2]})" if titles[about.title] > 1 else "")
        for about in studies
    }


def _standing(results: Results) -> None:
    if results.about.origin == "published":
        note = f"Published figures, read-only: {results.about.citation}. Nothing here was trained."
        st.caption(plain(note))
    if results.unfinished:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"{results.unfinished} of {len(results.cells)} cells are not finished.")
            if results.about.origin == "live":
                st.button("Refresh", icon=":material/refresh:")
