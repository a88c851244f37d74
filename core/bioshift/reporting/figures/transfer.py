"""Models in-corpus and cross-corpus, and transfer within and across text domains."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bioshift.reporting.figures.theme import ACCENT, CONTRAST, MUTED, label, new_figure
from bioshift.scoring.results import Results
from bioshift.stats.domains import studied_cells
from bioshift.stats.transfer import best_trivial, comparable_score, ranking
from bioshift.wording import capitalised, percent

RELATION_SYMBOLS = {"same": "diamond", "other": "circle", "": "circle"}


def ranking_figure(results: Results) -> go.Figure:
    """Each model's cross-corpus mean with its interval, joined to its in-corpus mean."""
    table = 100 * ranking(results)
    names = [
        f"{name} (baseline)" if name == results.about.baseline else name for name in table.index
    ]
    outside = _dots("Cross-corpus", table.f1, ACCENT)
    reach = {"array": table.high - table.f1, "arrayminus": table.f1 - table.low}
    outside.error_x = reach | {"color": ACCENT, "width": 5, "thickness": 2}
    inside = _dots("In-corpus", table.own_f1, MUTED)
    figure = _dumbbells(names, outside, inside, f"Mean {results.measure} (%)")
    targets = results.comparable("out").index.get_level_values("target")
    if trivial := best_trivial(results, results.lead, targets):
        name, chance = trivial
        line = {"color": CONTRAST, "width": 1, "dash": "dot"}
        place = {"x0": 100 * chance, "x1": 100 * chance, "yref": "paper", "y0": 0, "y1": 1}
        figure.add_shape(type="line", line=line, name=capitalised(name), showlegend=True, **place)
    return figure


def unseen_figure(results: Results, model: str) -> go.Figure:
    """Recall on each target, in-corpus and as the mean over the other sources."""
    cells = results.means[(results.means.model == model) & (results.means.kind != "pooled")]
    recalls = ["seen_recall", "unseen_recall"]
    table = 100 * cells.dropna(subset=recalls).groupby(["target", "kind"])[recalls].mean()
    names = [
        f"{target}, {'in-corpus' if kind == 'in' else 'cross-corpus'}"
        for target, kind in table.index
    ]
    unseen = _dots("Unseen mentions", table.unseen_recall, CONTRAST)
    seen = _dots("Seen in training", table.seen_recall, ACCENT)
    return _dumbbells(names, unseen, seen, "Strict recall (%)")


def _dots(name: str, values: pd.Series, colour: str) -> go.Scatter:
    return go.Scatter(
        name=name,
        x=values.to_numpy(),
        y=np.arange(len(values)),
        mode="markers+text",
        marker={"color": colour, "size": 11},
        text=["" if np.isnan(value) else percent(value / 100) for value in values],
        textposition="top center",
        hovertemplate="%{text}",
        cliponaxis=False,
    )


def _dumbbells(names: list[str], first: go.Scatter, second: go.Scatter, title: str) -> go.Figure:
    gaps = np.full(len(names), np.nan)
    bars = go.Scatter(
        x=np.column_stack([first.x, second.x, gaps]).ravel(),
        y=np.repeat(first.y, 3),
        mode="lines",
        line={"color": MUTED, "width": 1},
        hoverinfo="skip",
        showlegend=False,
    )
    return new_figure(bars, first, second, **_rows(names, title))


def _rows(names: list[str], title: str) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(names))), "ticktext": [label(n, 34) for n in names]}
    return {
        "xaxis": {"title": title, "showgrid": True},
        "yaxis": ticks | {"range": [len(names) - 0.5, -0.7], "showgrid": False, "fixedrange": True},
        "height": 130 + 44 * len(names),
        "showlegend": True,
    }


def domain_figure(results: Results) -> go.Figure:
    """For each target, a dot for each source: the mean of the study's models."""
    score = comparable_score(results)
    keys = ["source", "target", "domain", "relation"]
    scores = studied_cells(results).groupby(keys)[score].mean()
    cells = (100 * scores).rename("score").reset_index()
    traces = []
    for (domain, relation), group in cells.groupby(["domain", "relation"]):
        name = "Source from the same text domain" if domain == "same" else "From another domain"
        colour, symbol = ACCENT if domain == "same" else CONTRAST, RELATION_SYMBOLS[relation]
        traces.append(
            go.Scatter(
                name=name + (", same relation" if relation == "same" else ""),
                x=group.score,
                y=group.target.map(results.corpora.index) + (-0.12 if domain == "same" else 0.12),
                mode="markers",
                marker={"color": colour, "size": 12, "symbol": symbol, "opacity": 0.85},
                hovertext=[
                    label(f"{c.source} → {c.target}: {c.score:.1f}") for c in group.itertuples()
                ],
                hoverinfo="text",
            )
        )
    names = [f"{name} ({facts.domain})" for name, facts in results.about.corpora.items()]
    title = f"Drop in {results.measure} (points)" if score == "drop" else f"{results.measure} (%)"
    figure = new_figure(*traces, **_rows(names, f"{title}, mean of the models"))
    return figure.update_yaxes(title="Tested on", showgrid=True)
