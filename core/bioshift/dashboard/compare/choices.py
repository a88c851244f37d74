"""What the user chooses on the Compare models page. All but an upload is kept in the URL."""

from pathlib import PurePosixPath

import streamlit as st

from bioshift.corpora.files import File
from bioshift.dashboard.study_picker import pick_study
from bioshift.dashboard.text import plain
from bioshift.dashboard.view import choice, read_only, recall, remember, switch
from bioshift.reporting.compare import opening
from bioshift.reporting.compare.comparison import DEFAULT_MARGIN, natural_reference
from bioshift.reporting.compare.score_tables import MAX_BYTES
from bioshift.scoring.results import Results
from bioshift.stats.scores import Scores
from bioshift.wording import capitalised, margin_text

UPLOAD = "score-table"
MARGINS = (0.0025, 0.005, 0.01, 0.02, 0.03, 0.05)
T_TEST_NAMES = {"nadeau-bengio": "Nadeau and Bengio", "paper": "The paper's (ρ = 0.35)"}


def heading(title: str) -> Results | File:
    """Draw the title, and return the uploaded table or else the chosen study."""
    if (upload := st.session_state.get(UPLOAD)) is None:
        return pick_study(title, suits=lambda kind: kind.has_folds)
    st.title(title)
    st.caption(plain(f"Scores from {upload.name}. Remove the file to go back to the studies."))
    return File(PurePosixPath(upload.name), upload.getvalue())


def uploader() -> None:
    if read_only():
        return
    with st.popover("Your own score table", icon=":material/upload:"):
        st.file_uploader(
            "A CSV, TSV or xlsx file",
            list(opening.TABLE_SUFFIXES),
            key=UPLOAD,
            max_upload_size=MAX_BYTES >> 20,
        )
        st.caption(
            "Wide, with a row for each corpus and a column for each model; or long, with the "
            "columns `corpus`, `model` and `f1`. A `fold` column adds the t-tests. "
            "The file is not stored."
        )


def scores_of(source: Results | File) -> Scores:
    if isinstance(source, File):
        return opening.from_file(source)
    score = None
    if choices := opening.score_choices(source):
        score = choice("Score", choices, "score", format_func=_score_name, buttons=True)
    baseline = False
    if source.kind.compares_models and (added := opening.optional_baseline(source)):
        baseline = switch(plain(f"Include {added}"), "baseline")
    return opening.from_results(source, score, baseline)


def _score_name(option: str) -> str:
    return capitalised(option.replace("_", " ").replace("auc", "AUC").replace("f1", "F1"))


def left_out(scores: Scores) -> list[str]:
    key, saved = "widget:without", f",{recall('without') or ''},"
    st.session_state[key] = [model for model in scores.models if f",{model}," in saved]
    return st.multiselect(
        "Leave out",
        scores.models,
        key=key,
        placeholder="No model",
        on_change=lambda: remember("without", ",".join(st.session_state[key])),
        width=280,
    )


def margin() -> float:
    return choice(
        "Margin",
        MARGINS,
        "margin",
        default=DEFAULT_MARGIN,
        format_func=margin_text,
        help="A difference in F1 that is too small to matter to you. Two models are equivalent "
        "only if the whole interval of their difference lies inside it.",
        width=150,
    )


def reference(scores: Scores) -> str | None:
    """The model that the others are set against, or None for all pairs."""
    all_pairs = recall("all_pairs") == "True" and len(scores.models) > 2
    model = choice(
        "Reference",
        scores.models,
        "reference",
        default=natural_reference(scores),
        disabled=all_pairs,
        help="Choose it for a reason other than its scores, or the p-values will be too small.",
        width=240,
    )
    if len(scores.models) > 2:
        switch("All pairs", "all_pairs", help="More comparisons need a stricter correction.")
    return None if all_pairs else model


def t_test() -> str:
    return choice(
        "t-test",
        T_TEST_NAMES,
        "t_test",
        format_func=T_TEST_NAMES.__getitem__,
        help="Both allow for the overlap of the folds' training sets. The first is more cautious.",
        width=220,
    )
