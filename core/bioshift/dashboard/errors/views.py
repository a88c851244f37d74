"""The views of the Errors page."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from bioshift.dashboard.controls import controls, named_choice, table_on_demand
from bioshift.dashboard.errors import cards
from bioshift.dashboard.shift.maps import stored_points
from bioshift.dashboard.show import show_figure
from bioshift.dashboard.text import finding
from bioshift.dashboard.view import choice, recall, remember, text_hidden
from bioshift.inspection import buckets, paired, points, projection
from bioshift.inspection import cases as errors
from bioshift.inspection.buckets import BUCKETINGS, THRESHOLDS, USED_THRESHOLD
from bioshift.inspection.cases import Case
from bioshift.reporting.figures.errors import bucket_figure, threshold_figure
from bioshift.reporting.figures.shift import COLOURINGS, projection_figure
from bioshift.scoring import vectors
from bioshift.studies.study import POOL

SCORE_COLUMNS = {"related_f1": "F1 of related", "precision": "Precision", "recall": "Recall"}
COUNT_COLUMNS = {"positives": "To find", "missed": "Missed", "false_alarms": "False alarms"}
OUTCOME_NAMES = {
    errors.MISSED: "Missed",
    errors.FALSE_ALARM: "False alarms",
    errors.FOUND: "Found",
    errors.REJECTED: "True negatives",
}


def views(case: Case) -> dict[str, tuple[str, Callable[[Case], None]]]:
    """Those that this cell has something for, by their name in the URL."""
    design = case.study.design
    is_one_space = design.kind == "transfer" and not (design.pooled and case.cell.source == POOL)
    offered = {
        "examples": ("Examples", _examples, True),
        "buckets": ("Scores by bucket", _buckets, True),
        "models": ("Two models", _two_models, bool(paired.rivals(case))),
        "threshold": ("Threshold", _threshold, case.task == "relations"),
        "map": ("Map", _map, is_one_space and vectors.file(case.cell.evaluation).exists()),
    }
    return {key: (title, show) for key, (title, show, applies) in offered.items() if applies}


def _examples(case: Case) -> None:
    finding(*errors.summary(case))
    outcome = _pick_outcome(case.items)
    chosen = errors.examples_of(case, case.items[case.items.outcome == outcome])
    cards.show_examples(case, chosen, outcome)


def _pick_outcome(items: pd.DataFrame) -> str:
    present = set(items.outcome.unique())
    names = {outcome: name for outcome, name in OUTCOME_NAMES.items() if outcome in present}
    return named_choice("Show", names, "outcome", buttons=True)


def _buckets(case: Case) -> None:
    lead, names = st.container(), BUCKETINGS[case.task]
    by = named_choice("Bucket by", names, "by", buttons=True)
    with lead, st.spinner("Sorting the examples"):
        finding(*buckets.weakest_bucket(case, by))
    scores, overall = buckets.bucket_scores(case, by), float(case.score(case.counts()[0]))
    show_figure(bucket_figure(scores, names[by], case.measure, overall), f"Score by {by}")
    shown = 100 * scores.filter(["f1", *SCORE_COLUMNS]).rename_axis(names[by])
    shown = shown.join(scores[list(COUNT_COLUMNS)])
    titles = {"f1": case.measure} | SCORE_COLUMNS | COUNT_COLUMNS
    table_on_demand("Every bucket in full", lambda: shown.rename(columns=titles))
    with controls():
        weakest = scores.sort_values(["is_thin", "f1"]).index[0]
        bucket = choice("Examples in", scores.index, "bucket", default=weakest, width=280)
        items = case.items[buckets.buckets(case, by) == bucket]
        outcome = _pick_outcome(items)
    chosen = errors.examples_of(case, items[items.outcome == outcome])
    cards.show_examples(case, chosen, f"{by}:{bucket}:{outcome}")


def _two_models(case: Case) -> None:
    lead, rivals = st.container(), {cell.model: cell for cell in paired.rivals(case)}
    with controls():
        asked_first = sorted(rivals, key=lambda model: rivals[model].baseline)
        other = errors.open_case(
            case.study, rivals[choice("Against", asked_first, "against", width=260)]
        )
        sides = {"first": (case, other), "second": (other, case)}
        wrong = {side: paired.only_wrong(*cases) for side, cases in sides.items()}
        names = {s: f"{sides[s][0].cell.model} ({len(rows):,})" for s, rows in wrong.items()}
        side = named_choice("Wrong only in", names, "wrong", buttons=True)
    with lead:
        finding(*paired.difference(case, other))
    key = f"{case.cell.evaluation}:{other.cell.evaluation}:{side}"
    page = cards.page_of(wrong[side], key, case.task)
    for both in zip(errors.passages(case, page), errors.passages(other, page), strict=True):
        columns = st.container(border=True).columns(2, gap="medium")
        for column, one, passage in zip(columns, (case, other), both, strict=True):
            with column, st.container(gap="xsmall"):
                cards.show_passage(passage, case.task, one.cell.model)


def _threshold(case: Case) -> None:
    known = {str(value): value for value in THRESHOLDS.tolist()}
    threshold = known.get(recall("threshold") or "", USED_THRESHOLD)
    finding(*buckets.at_threshold(case, threshold))
    st.warning(
        "For exploring only. A threshold chosen here is fitted to the labels that it is scored on, "
        "so do not report its score. Nothing else in the study changes.",
        icon=":material/warning:",
    )
    key = "widget:threshold"
    st.session_state[key] = threshold
    st.slider(
        "Call a pair related above",
        min(known.values()),
        max(known.values()),
        step=0.01,
        key=key,
        on_change=lambda: remember("threshold", round(st.session_state[key], 2)),
    )
    scores = buckets.threshold_scores(case)
    show_figure(threshold_figure(scores, threshold), "Score by threshold")


def _map(case: Case) -> None:
    cell, study = case.cell, case.study
    finding(
        "Draw a lasso around points to list their examples.",
        f"The map shows a sample of {cell.target}"
        + f" and of {cell.source}" * (cell.source != cell.target)
        + f", as {cell.model} sees them"
        + " under its first finished seed" * (study.design.seeds > 1)
        + ". It keeps neighbours together; its gaps and the sizes of its clusters mean little.",
    )
    with controls():
        method = named_choice("Method", projection.METHODS, "method", buttons=True)
        colour_by = named_choice("Colour by", COLOURINGS, "colour", buttons=True, default="outcome")
    planned = projection.plan(study, cell.model, cell.source, method)
    if (table := stored_points(planned)) is None:
        return
    table = table[table.target.isin((cell.source, cell.target))]
    shown = table[points.SHAREABLE] if text_hidden() else table
    figure = projection_figure(shown, list(study.corpora), colour_by)
    name = f"{method} of {cell.model} from {cell.source} on {cell.target} by {colour_by}"
    selected = show_figure(
        figure.update_layout(dragmode="lasso", height=520), name, select=("lasso", "box", "points")
    )
    rows = [figure.data[p["curve_number"]].customdata[p["point_index"]] for p in selected]
    if rows:
        _lassoed(planned, table.loc[np.unique(rows)], name)


def _lassoed(planned: projection.Projection, chosen: pd.DataFrame, name: str) -> None:
    wrong = chosen.outcome.isin(errors.MISTAKES)
    finding(f"{len(chosen):,} selected, {wrong.sum():,} with a mistake.", "Mistakes come first.")
    chosen = pd.concat([chosen[wrong], chosen[~wrong & (chosen.outcome != points.NOT_SCORED)]])
    page, listed = cards.page_of(chosen, name, planned.study.design.task), []
    cells = {cell.target: cell for cell in planned.cells}
    for index, target in page.target.items():
        case = errors.open_case(planned.study, cells[target])
        listed += cards.listed(case, errors.located(case, page.loc[[index]]))
    cards.show_cards(listed, "lasso")
