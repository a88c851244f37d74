"""A learning curve, with and without the source."""

from __future__ import annotations

import numpy as np
import plotly.graph_objects as go

from bioshift.reporting.figures.theme import ACCENT, CONTRAST, MUTED, label, new_figure
from bioshift.scoring.results import Results
from bioshift.stats.curve import curve_points


def curve_figure(results: Results, model: str) -> go.Figure:
    source, target = results.about.design.corpora
    table = 100 * curve_points(results, model)
    places = np.log(table.index.to_numpy(float).clip(1))
    places[0] = places[1] - 1.2  # a log scale has no place for 0
    lines = {"with_source": (f"With {source}", ACCENT), "alone": (f"{target} alone", CONTRAST)}
    traces = [
        go.Scatter(
            name=label(name),
            x=places.tolist(),
            y=table[column].tolist(),
            mode="lines+markers",
            line={"color": colour, "width": 2.5},
            marker={"size": 9},
            error_y={
                "array": (table[f"{column}_high"] - table[column]).tolist(),
                "arrayminus": (table[column] - table[f"{column}_low"]).tolist(),
                "thickness": 1,
                "width": 4,
            },
            hovertemplate="%{y:.1f}",
        )
        for column, (name, colour) in lines.items()
    ]
    ticks = [f"{size:,}" for size in table.index]
    ticks[-1] = f"all {ticks[-1]}"
    figure = new_figure(
        *traces,
        xaxis={"title": label(f"Annotated documents of {target}")}
        | {"tickvals": places.tolist(), "ticktext": ticks},
        yaxis={"title": f"{results.measure} (%)"},
        showlegend=True,
        height=440,
    )
    if np.isfinite(transfer := table.with_source[0]):
        place = {"xref": "paper", "x0": 0, "x1": 1, "y0": transfer, "y1": transfer}
        line, name = {"color": MUTED, "width": 1, "dash": "dot"}, label(f"{source} alone")
        figure.add_shape(type="line", line=line, name=name, showlegend=True, **place)
    return figure
