"""The views of the Errors page."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from bioshift.corpora.model import POOL
from bioshift.dashboard.errors import cards
from bioshift.dashboard.renderer import draw
from bioshift.dashboard.shift.maps import stored_points
from bioshift.dashboard.show import show_figure
from bioshift.dashboard.text import finding
from bioshift.dashboard.view import choice, controls, named_choice, recall, remember, text_hidden
from bioshift.inspection import buckets, cases, paired, points, projection
from bioshift.inspection.buckets import THRESHOLDS
from bioshift.inspection.cases import Case
from bioshift.reporting import errors
from bioshift.reporting.blocks import Table
from bioshift.reporting.figures.errors import bucket_figure, threshold_figure
from bioshift.reporting.figures.shift import COLOURINGS, projection_figure
from bioshift.scoring import vectors
from bioshift.tasks.count_scores import THRESHOLD
from bioshift.tasks.inspector import FALSE_ALARM, FOUND, MISSED, MISTAKES, NOT_SCORED, REJECTED
from bioshift.wording import listed

SCORE_COLUMNS = {"positive_f1": "Positive-class F1", "precision": "Precision", "recall": "Recall"}
COUNT_COLUMNS = {"positives": "To find", "missed": "Missed", "false_alarms": "False alarms"}
OUTCOME_NAMES = {
    MISSED: "Missed",
    FALSE_ALARM: "False alarms",
    FOUND: "Found",
    REJECTED: "True negatives",
}


def views(case: Case) -> dict[str, tuple[str, Callable[[Case], None]]]:
    """The views that this cell has something for: name in the URL -> title and function."""
    design = case.study.design
    is_one_space = case.study.kind.is_matrix and not (design.pooled and case.cell.source == POOL)
    offered = {
        "examples": ("Examples", _examples, True),
        "buckets": ("Scores by bucket", _buckets, True),
        "models": ("Two models", _two_models, bool(paired.rivals(case))),
        "threshold": ("Threshold", _threshold, case.inspector.has_negatives),
        "map": ("Map", _map, is_one_space and vectors.file(case.cell.evaluation).exists()),
    }
    return {key: (title, show) for key, (title, show, applies) in offered.items() if applies}


def _examples(case: Case) -> None:
    finding(*errors.summary(case))
    outcome = _pick_outcome(case.items)
    chosen = case.inspector.examples(case.items[case.items.outcome == outcome])
    cards.show_examples(case, chosen, outcome)


def _pick_outcome(items: pd.DataFrame) -> str:
    present = set(items.outcome.unique())
    names = {outcome: name for outcome, name in OUTCOME_NAMES.items() if outcome in present}
    return named_choice("Show", names, "outcome", buttons=True)


def _buckets(case: Case) -> None:
    lead, names = st.container(), case.inspector.buckets
    by = named_choice("Bucket by", names, "by", buttons=True)
    with lead, st.spinner("Sorting the examples"):
        finding(*errors.weakest_bucket(case, by))
    scores, overall = buckets.bucket_scores(case, by), float(case.score(case.counts()[0]))
    show_figure(bucket_figure(scores, names[by], case.measure, overall), f"Score by {by}")
    shown = 100 * scores.filter(["f1", *SCORE_COLUMNS]).rename_axis(names[by])
    shown = shown.join(scores[list(COUNT_COLUMNS)])
    titles = {"f1": case.measure} | SCORE_COLUMNS | COUNT_COLUMNS
    draw([Table("Every bucket in full", lambda: shown.rename(columns=titles), folded=True)])
    with controls():
        weakest = scores.sort_values(["is_thin", "f1"]).index[0]
        bucket = choice("Examples in", scores.index, "bucket", default=weakest, width=280)
        items = case.items[buckets.buckets(case, by) == bucket]
        outcome = _pick_outcome(items)
    chosen = case.inspector.examples(items[items.outcome == outcome])
    cards.show_examples(case, chosen, f"{by}:{bucket}:{outcome}")


def _two_models(case: Case) -> None:
    lead, rivals = st.container(), {cell.model: cell for cell in paired.rivals(case)}
    with controls():
        asked_first = sorted(rivals, key=lambda model: rivals[model].baseline)
        other = cases.open_case(
            case.study, rivals[choice("Against", asked_first, "against", width=260)]
        )
        sides = {"first": (case, other), "second": (other, case)}
        wrong = {side: paired.only_wrong(*both) for side, both in sides.items()}
        names = {s: f"{sides[s][0].cell.model} ({len(rows):,})" for s, rows in wrong.items()}
        side = named_choice("Wrong only in", names, "wrong", buttons=True)
    with lead:
        finding(*errors.difference(case, other))
    key = f"{case.cell.evaluation}:{other.cell.evaluation}:{side}"
    page = cards.page_of(wrong[side], key, case.task)
    for both in zip(cases.passages(case, page), cases.passages(other, page), strict=True):
        columns = st.container(border=True).columns(2, gap="medium")
        for column, one, passage in zip(columns, (case, other), both, strict=True):
            with column, st.container(gap="xsmall"):
                cards.show_passage(passage, one.cell.model)


def _threshold(case: Case) -> None:
    known = {str(value): value for value in THRESHOLDS.tolist()}
    threshold = known.get(recall("threshold") or "", THRESHOLD)
    finding(*errors.at_threshold(case, threshold))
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
    seed = " under its first finished seed" if study.design.seeds > 1 else ""
    finding(
        "Draw a lasso around points to list their examples.",
        f"The map shows a sample of {listed(dict.fromkeys([cell.target, cell.source]))}, as "
        f"{cell.model} sees them{seed}. It keeps neighbours together; its gaps and the sizes of "
        "its clusters mean little.",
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
    wrong = chosen.outcome.isin(MISTAKES)
    finding(f"{len(chosen):,} selected, {wrong.sum():,} with a mistake.", "Mistakes come first.")
    chosen = pd.concat([chosen[wrong], chosen[~wrong & (chosen.outcome != NOT_SCORED)]])
    page, shown = cards.page_of(chosen, name, planned.study.task), []
    cells = {cell.target: cell for cell in planned.cells}
    for index, target in page.target.items():
        case = cases.open_case(planned.study, cells[target])
        shown += cards.cards_of(case, cases.located(case, page.loc[[index]]))
    cards.show_cards(shown, "lasso")
