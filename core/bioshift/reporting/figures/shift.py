"""Context vectors in a plane, and F1 against the distance between corpora."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd
import plotly.graph_objects as go

from bioshift.reporting.figures.matrix import matrix_figure
from bioshift.reporting.figures.theme import (
    ACCENT,
    CONTRAST,
    MUTED,
    PALETTE,
    corpus_colours,
    label,
    new_figure,
)
from bioshift.reporting.matrices import distance_matrix
from bioshift.scoring.results import Results
from bioshift.stats.shift import measured_cells
from bioshift.tasks import TASKS
from bioshift.tasks.inspector import CORRECT, FALSE_ALARM, MISSED, NOT_SCORED

HEIGHT = 420
COLOURINGS = {"target": "Corpus", "label": "Label", "outcome": "Error"}
# In drawing order, so that the common kinds lie underneath.
OUTCOME_COLOURS = {
    CORRECT: MUTED,
    NOT_SCORED: PALETTE[3],
    FALSE_ALARM: PALETTE[0],
    MISSED: CONTRAST,
}
MOST_LETTERS = 120  # of a slice of text in a hover
LINE = re.compile(r"\S.{0,60}\S*")


def correlation_figure(results: Results, model: str) -> go.Figure:
    cells = measured_cells(results, model).dropna(subset="lead")
    colours = corpus_colours(results.corpora)
    traces = [
        go.Scatter(
            name=label(source),
            x=group.distance,
            y=100 * group.lead,
            mode="markers",
            marker={
                "color": colours[source],
                "size": 11,
                "symbol": ["circle-open" if kind == "in" else "circle" for kind in group.kind],
            },
            hovertext=[
                label(f"{source} → {cell.target}: {100 * cell.lead:.1f} at {cell.distance:.2f}")
                for cell in group.itertuples()
            ],
            hoverinfo="text",
        )
        for source in results.corpora
        if len(group := cells[cells.source == source].sort_values("kind", ascending=False))
    ]
    return new_figure(
        *traces,
        xaxis={"title": "Distance between centres, in the source's space"},
        yaxis={"title": f"{results.measure} (%)"},
        legend={"title": {"text": "Trained on"}},
        showlegend=True,
        height=HEIGHT,
    )


def distances_figure(results: Results, model: str) -> go.Figure:
    figure = matrix_figure(distance_matrix(results, model))
    return figure.update_layout(height=max(HEIGHT, figure.layout.height), xaxis_title="Distance to")


def projection_figure(
    points: pd.DataFrame, corpora: Sequence[str], colour_by: str = "target"
) -> go.Figure:
    """A map's points, with any `text` on hover. `customdata` holds each point's index."""
    colours = corpus_colours(corpora) if colour_by == "target" else _kind_colours()
    hover = points.target.map({name: f"<b>{label(name)}</b>" for name in corpora})
    hover += " · " + points.label + " · " + points.outcome
    if "text" in points:
        hover += "<br>" + points.text.map(_passage)
    traces = [
        go.Scattergl(
            name=label(kind),
            x=points.x[chosen].to_numpy(),
            y=points.y[chosen].to_numpy(),
            customdata=points.index[chosen].to_numpy(),
            hovertext=hover[chosen].to_numpy(object),
            hoverinfo="text",
            mode="markers",
            marker={"color": colours[kind], "size": 5 if len(points) > 1000 else 7, "opacity": 0.7},
        )
        for kind in (corpora if colour_by == "target" else colours)
        if (chosen := (points[colour_by] == kind).to_numpy()).any()
    ]
    return new_figure(
        *traces,
        xaxis={"visible": False},
        yaxis={"visible": False},
        legend={"itemsizing": "constant"},
        showlegend=True,
        height=600,
    )


def _kind_colours() -> dict[str, str]:
    labels = [task.inspector.labels for task in TASKS.values() if task.inspector]
    negative, positive = (
        {each[i]: colour for each in labels} for i, colour in enumerate((MUTED, ACCENT))
    )
    return negative | OUTCOME_COLOURS | positive


@lru_cache(maxsize=50_000)
def _passage(slices: tuple[str, ...]) -> str:
    """Wrapped, with every second part in bold and the middle of a long one cut out."""
    half = MOST_LETTERS // (1 if len(slices) == 1 else 2)
    text = ""
    for number, part in enumerate(slices):
        part = label(part if len(part) <= 2 * half else f"{part[:half]} … {part[-half:]}")
        text += f"<b>{part}</b>" if number % 2 else part
    return "<br>".join(LINE.findall(" ".join(text.split())))
