"""Demšar's critical-difference diagram. Its bars come from the p-values, so the two agree."""

from __future__ import annotations

import math

import plotly.graph_objects as go

from bioshift.reporting.figures.theme import ACCENT, CONTRAST, MUTED, label, new_figure
from bioshift.stats.ranks import Ranking
from bioshift.wording import listed

BAR_SPACING = 0.5  # in rows of names
ROW_PIXELS = 30


def critical_difference_figure(ranking: Ranking) -> go.Figure:
    ranks, bars = ranking.mean_ranks, ranking.bars
    count, left_count = len(ranks), math.ceil(len(ranks) / 2)
    edges = (1 - 0.04 * count, 1.04 * count)
    first_row = BAR_SPACING * len(bars) + 0.9
    ruler_row = first_row + left_count + 0.3

    traces = []
    names: dict[str, dict[float, str]] = {"left": {}, "right": {}}
    for place, (model, rank) in enumerate(ranks.items()):
        side = "left" if place < left_count else "right"
        row = first_row + (place if side == "left" else count - 1 - place)
        names[side][row] = f"{label(model, 36)} ({rank:.2f})"
        edge = edges[side == "right"]
        traces.append(_leader_line(str(model), rank, row, edge, side))
    for position, models in enumerate(bars, start=1):
        traces.append(_bar(models, ranks[models[0]], ranks[models[-1]], BAR_SPACING * position))
    traces.append(_ruler(ranking.critical_difference, ruler_row, count))

    rows = {"range": [ruler_row + 0.5, -0.2], "showgrid": False, "fixedrange": True}
    left, right = ({"tickvals": list(by), "ticktext": list(by.values())} for by in names.values())
    return new_figure(
        *traces,
        xaxis={
            "title": "Mean rank (1 is best)",
            "side": "top",
            "range": edges,
            "dtick": math.ceil(count / 15),
            "tick0": 1,
            "fixedrange": True,
        },
        yaxis=rows | left,
        yaxis2=rows | right | {"side": "right", "overlaying": "y", "automargin": True},
        shapes=[{"type": "line", "x0": 1, "x1": count, "y0": 0, "y1": 0, "line": {"color": MUTED}}],
        height=round(80 + ROW_PIXELS * (ruler_row + 0.7)),
        showlegend=False,
    )


def _leader_line(model: str, rank: float, row: float, edge: float, side: str) -> go.Scatter:
    return go.Scatter(
        x=[rank, rank, edge],
        y=[0, row, row],
        yaxis="y" if side == "left" else "y2",
        mode="lines+markers",
        line={"color": MUTED, "width": 1.2},
        marker={"size": [8, 0, 0], "opacity": 1, "line": {"width": 0}},
        hovertext=f"{label(model)}: mean rank {rank:.2f}",
        hoverinfo="text",
    )


def _bar(models: list[str], first: float, last: float, row: float) -> go.Scatter:
    return go.Scatter(
        name="not separated",
        x=[first, last],
        y=[row, row],
        mode="lines+markers",
        line={"color": ACCENT, "width": 6},
        marker={"size": 9},  # a bar between two equal ranks has no length
        hovertext=label(f"Not separated: {listed(models)}", 60),
        hoverinfo="text",
    )


def _ruler(gap: float, row: float, count: int) -> go.Scatter:
    beyond = ", longer than the scale" if 1 + gap > count else ""
    return go.Scatter(
        x=[1, min(1 + gap, count)],
        y=[row, row],
        mode="lines+markers+text",
        line={"color": CONTRAST, "width": 2},
        marker={"symbol": "line-ns-open", "size": 8},
        text=[f"  Critical difference: {gap:.2f}{beyond}", ""],
        textposition="top right",
        hoverinfo="skip",
    )
