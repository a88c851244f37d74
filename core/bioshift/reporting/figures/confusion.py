"""A confusion matrix of relation types."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bioshift.reporting.figures.matrix import DARK_SHARE
from bioshift.reporting.figures.theme import INK, SEQUENTIAL, label, new_figure
from bioshift.tasks.count_scores import ratio


def confusion_figure(table: pd.DataFrame) -> go.Figure:
    """`table` is gold x predicted."""
    counts = table.to_numpy(float)
    shares = np.nan_to_num(ratio(100 * counts, counts.sum(axis=1, keepdims=True)))
    dark = 100 * DARK_SHARE
    text = [
        [
            f'<span style="color:{"white" if share > dark else INK}">{count:,.0f}</span>'
            for count, share in zip(*row, strict=True)
        ]
        for row in zip(counts, shares, strict=True)
    ]
    heatmap = go.Heatmap(
        z=shares,
        text=text,
        texttemplate="%{text}",
        textfont={"size": 14},
        hoverinfo="skip",
        colorscale=SEQUENTIAL,
        zmin=0,
        zmax=100,
        showscale=False,
        xgap=3,
        ygap=3,
    )
    names = [label(name.replace("_", " "), 14) for name in table.index]
    axis = {
        "tickvals": list(range(len(table))),
        "ticktext": names,
        "fixedrange": True,
        "showgrid": False,
    }
    return new_figure(
        heatmap,
        xaxis=axis | {"side": "top", "title": "Predicted type"},
        yaxis=axis | {"autorange": "reversed", "title": "Gold type"},
        height=120 + 46 * len(table),
    )
