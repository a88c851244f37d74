"""Training loss by epoch: a panel for each model, a line for each run or for their median."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import plotly.graph_objects as go

from bioshift.reporting.figures.theme import corpus_colours, label, new_figure

COLUMNS = 3
PANEL_HEIGHT = 220
MOST_LINES = 5  # for one source; more would merge into a band

Curves = Mapping[str, Mapping[str, Sequence[Sequence[float]]]]  # by model, then source


def loss_curves(curves: Curves) -> go.Figure:
    colours = corpus_colours(source for sources in curves.values() for source in sources)
    rows = math.ceil(len(curves) / COLUMNS)
    traces, titles, axes, in_legend = [], [], {}, set()
    for panel, (model, sources) in enumerate(curves.items(), 1):
        n = str(panel) if panel > 1 else ""
        longest = max(len(losses) for runs in sources.values() for losses in runs)
        axes[f"xaxis{n}"] = {"dtick": math.ceil(longest / 10), "title": {"text": "Epoch"}}
        axes[f"yaxis{n}"] = {"rangemode": "tozero"}
        place = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0, "y": 1}
        style = {"xanchor": "left", "yanchor": "bottom", "showarrow": False, "font": {"size": 14}}
        is_crowded = any(len(runs) > MOST_LINES for runs in sources.values())
        title = f"<b>{label(model)}</b>" + (" (median of the runs)" if is_crowded else "")
        titles.append({"text": title, **place, **style})
        for source, every_run in sources.items():
            runs = [_medians(every_run)] if is_crowded else every_run
            # Folds and seeds share a trace, with a gap between them.
            traces.append(
                {
                    "type": "scatter",
                    "x": [x for losses in runs for x in (*range(1, len(losses) + 1), None)],
                    "y": [y for losses in runs for y in (*losses, None)],
                    "xaxis": f"x{n}",
                    "yaxis": f"y{n}",
                    "name": label(source),
                    "legendgroup": source,
                    "showlegend": source not in in_legend,
                    "mode": "lines+markers",
                    "line": {"color": colours[source], "width": 1.5},
                    "marker": {"size": 4},
                    "hovertemplate": "Epoch %{x}: loss %{y:.3f}",
                }
            )
            in_legend.add(source)
    height = PANEL_HEIGHT * rows + 100
    return new_figure(
        *traces,
        **axes,
        grid={
            "rows": rows,
            "columns": min(len(curves), COLUMNS),
            "pattern": "independent",
            "xgap": 0.15,
            "ygap": 0.42,
        },
        annotations=titles,
        height=height,
        showlegend=True,
        legend={"yref": "container", "y": 1, "yanchor": "top"},
        margin={"t": 64},
    )


def _medians(runs: Sequence[Sequence[float]]) -> list[float]:
    """For each epoch, over the runs that have reached it."""
    epochs = zip_longest(*runs)
    return [statistics.median(loss for loss in epoch if loss is not None) for epoch in epochs]
