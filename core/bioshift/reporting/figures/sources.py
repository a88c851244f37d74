"""Each measure of distance against the score that it should predict."""

from __future__ import annotations

import plotly.graph_objects as go

from bioshift.inspection import sources
from bioshift.reporting.figures.theme import corpus_colours, label, new_figure
from bioshift.scoring.results import Results
from bioshift.stats.transfer import comparable_score


def measure_figure(results: Results, model: str, measure: str) -> go.Figure:
    """A line for each target, through its sources. It falls if nearer sources score higher."""
    cells = sources.measured_cells(results, model).dropna(subset=[measure, "score"])
    colours = corpus_colours(results.corpora)
    traces = [
        go.Scatter(
            name=label(target),
            x=group[measure].tolist(),
            y=(100 * group.score).tolist(),
            mode="lines+markers",
            line={"color": colours[target], "width": 1},
            marker={"size": 9},
            hovertext=[label(f"{source} → {target}") for source in group.source],
            hovertemplate="%{hovertext}: %{y:.1f}<extra></extra>",
        )
        for target in results.corpora
        if len(group := cells[cells.target == target].sort_values(measure))
    ]
    score = "Drop (points)" if comparable_score(results) == "drop" else f"{results.measure} (%)"
    return new_figure(
        *traces,
        xaxis={"title": f"{sources.NAMES[measure].capitalize()} (less is nearer)"},
        yaxis={"title": score},
        legend={"title": {"text": "Target"}},
        showlegend=True,
        height=420,
    )
