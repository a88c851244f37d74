"""The choice of study, which stays in the URL as `?study=` and follows the user across pages."""

from collections import Counter
from collections.abc import Callable

import streamlit as st

from bioshift.dashboard.sharing import share_menu
from bioshift.dashboard.text import plain
from bioshift.dashboard.view import choice, recall, remember
from bioshift.reporting import study_index
from bioshift.reporting.overview import provenance_note
from bioshift.scoring.results import About, Results
from bioshift.studies import status
from bioshift.studies.kinds import KINDS
from bioshift.studies.kinds.base import StudyKind
from bioshift.studies.study import load
from bioshift.wording import listed

STOPPED = {
    "failed": "Runs of this study failed",
    "cancelled": "This study was cancelled",
    "interrupted": "This study was interrupted",
}
MARKS = {"published": " (published figures)", "shipped": " (shipped)", "packed": " (from a file)"}


def pick_study(
    title: str, page: str | None = None, suits: Callable[[StudyKind], bool] | None = None
) -> Results:
    """Draw the page's title with the picker beside it, and return the chosen study's results.

    Until the user chooses, that is the newest study whose kind `suits` the page. With `page`, a
    study that has no section for it ends the page with an offer to switch.
    """
    kinds = [kind for kind in KINDS.values() if page is None or page in kind.pages]
    usual = [kind.name for kind in kinds if suits is None or suits(kind)]
    studies = {about.id: about for about in study_index.available()}
    labels = _labels(list(studies.values()))
    suitable = [name for name, about in studies.items() if about.design.kind in usual]
    asked = recall("study")
    heading, picker, share = st.columns([4, 5, 1.3], vertical_alignment="bottom")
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
    if (kind := KINDS[studies[chosen].design.kind]) not in kinds:
        shown = listed([each.noun for each in kinds], "or")
        st.info(f"This page shows a {shown}, and the chosen study is a {kind.noun}.")
        for name in suitable[:1]:
            st.button(plain(f"Open {labels[name]}"), on_click=remember, args=("study", name))
        st.stop()
    with st.spinner("Scoring the predictions and resampling the documents…"):
        results = study_index.open_results(chosen)
    with share:
        share_menu(results)
    _standing(results)
    return results


def _labels(studies: list[About]) -> dict[str, str]:
    """Two studies can have one title, but no two options can have one label."""
    titles = Counter(about.title for about in studies)
    return {
        about.id: about.title
        + MARKS.get(about.origin, "")
        + (f" ({about.id.rpartition('-')[2]})" if titles[about.title] > 1 else "")
        for about in studies
    }


def _standing(results: Results) -> None:
    if results.about.origin == "published":
        note = f"Published figures, read-only: {results.about.citation}. Nothing here was trained."
        st.caption(plain(note))
    elif not results.is_live:
        how = "Shipped with bioshift" if results.about.origin == "shipped" else "Opened from a file"
        st.caption(plain(f"{how}, read-only. {provenance_note(results.about)}"))
    if results.unfinished:
        with st.container(horizontal=True, vertical_alignment="center"):
            _unfinished(results)


def _unfinished(results: Results) -> None:
    """A study that has stopped must not look as if waiting would help."""
    total = len(results.cells)
    scores = f"{total - results.unfinished:,} of {total:,} cells are scored"
    state = status.of_study(load(results.about.id)).state if results.is_live else ""
    if state in STOPPED:
        st.warning(f"{STOPPED[state]}: {scores}.")
        if st.button("See its runs"):
            view = {"show": "progress", "study": results.about.id}
            st.switch_page("pages/studies.py", query_params=view)
    else:
        st.info(f"This study is unfinished: {scores}.")
    if results.is_live:
        st.button("Refresh", icon=":material/refresh:")
