"""A cell's score by bucket, and by threshold."""

from __future__ import annotations

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bioshift.reporting.figures.theme import (
    ACCENT,
    CONTRAST,
    INK,
    MUTED,
    PALETTE,
    SEQUENTIAL,
    label,
    new_figure,
)


def bucket_figure(scores: pd.DataFrame, title: str, measure: str, overall: float) -> go.Figure:
    rows = list(range(len(scores)))
    sizes = scores.get("pairs", scores.positives)
    bars = go.Bar(
        x=(100 * scores.f1).tolist(),
        y=rows,
        orientation="h",
        marker={"color": np.where(scores.is_thin, SEQUENTIAL[1], ACCENT).tolist()},
        texttemplate="%{x:.1f}",
        textposition="auto",
        insidetextanchor="start",
        insidetextfont={"color": np.where(scores.is_thin, INK, "white").tolist()},
        cliponaxis=False,
        hoverinfo="skip",
        showlegend=False,
    )
    names = [f"{label(name, 40)} ({size:,})" for name, size in sizes.items()]
    figure = new_figure(
        bars,
        xaxis={"title": f"{measure} (%)", "range": [0, 104], "showgrid": True},
        yaxis={"title": title, "tickvals": rows, "ticktext": names, "showgrid": False}
        | {"range": [len(rows) - 0.5, -0.5]},
        height=170 + 36 * len(rows),
        bargap=0.35,
        showlegend=True,
    )
    return _with_line(figure, 100 * overall, "The whole cell", CONTRAST)


def threshold_figure(scores: pd.DataFrame, threshold: float) -> go.Figure:
    lines = {
        "f1": ("Macro-F1", ACCENT, 3),
        "precision": ("Positive-class precision", PALETTE[1], 1.5),
        "recall": ("Recall", MUTED, 1.5),
    }
    traces = [
        go.Scatter(
            name=name,
            x=scores.index,
            y=100 * scores[column],
            mode="lines",
            line={"color": colour, "width": width},
            hovertemplate="%{y:.1f}",
        )
        for column, (name, colour, width) in lines.items()
    ]
    figure = new_figure(
        *traces,
        xaxis={"title": "Threshold (for exploring only)", "range": [0, 1]},
        yaxis={"title": "Score (%)", "range": [0, 102]},
        hovermode="x unified",
        height=400,
    )
    return _with_line(figure, threshold, "Chosen threshold", CONTRAST)


def _with_line(figure: go.Figure, x: float, name: str, colour: str) -> go.Figure:
    place = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    line = {"color": colour, "width": 1.5, "dash": "dot"}
    return figure.add_shape(type="line", line=line, name=name, showlegend=True, **place)
