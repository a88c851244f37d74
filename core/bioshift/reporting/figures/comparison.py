"""The corpus x model table as a picture, and differences with their intervals."""

from __future__ import annotations

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bioshift.reporting.compare.tables import pair_table
from bioshift.reporting.figures.theme import (
    ACCENT,
    CONTRAST,
    INK,
    MUTED,
    SEQUENTIAL,
    label,
    new_figure,
)
from bioshift.stats.pairs import BETTER, EQUIVALENT, UNDECIDED
from bioshift.stats.scores import Scores
from bioshift.wording import NOTHING, margin_text

PALEST_GAP = 10  # points behind the best; one failed model must not flatten the colours
FAR_OUT = 8  # times the usual difference; a row further out would squash all the others

VERDICT_MARKS = {
    BETTER: ("One is better", CONTRAST, "circle"),
    EQUIVALENT: ("Equivalent", ACCENT, "square"),
    UNDECIDED: ("Undecided", MUTED, "circle-open"),
}


def score_figure(scores: Scores) -> go.Figure:
    """Each cell's score, shaded by its distance from the best in its row, which is bold."""
    table = scores.table
    names = [
        label(corpus, 30) + _aside(scores.corpus_domains.get(corpus)) for corpus in table.index
    ]
    if len(table) > 1 and not scores.complete.empty:
        shared = len(scores.complete)
        over = f"{shared} of {len(table)} corpora" if shared < len(table) else None
        names.append(f"<b>Mean</b>{_aside(over)}")
        table = pd.concat([table, scores.means.to_frame().T])
    values = 100 * table.to_numpy()
    gaps = np.nanmax(values, axis=1, keepdims=True) - values
    cells = go.Heatmap(
        z=np.nan_to_num(gaps, nan=PALEST_GAP),
        text=[list(map(_cell_text, *row)) for row in zip(values, gaps, strict=True)],
        texttemplate="%{text}",
        textfont={"size": 14, "color": INK},
        hoverinfo="skip",
        colorscale=SEQUENTIAL[2::-1],
        zmin=0,
        zmax=PALEST_GAP,
        colorbar={
            "title": {"text": "Points behind the best", "side": "right"},
            "thickness": 10,
            "tickvals": [0, PALEST_GAP / 2, PALEST_GAP],
            "ticktext": ["0", f"{PALEST_GAP / 2:g}", f"{PALEST_GAP}+"],
        },
        xgap=2,
        ygap=2,
    )
    columns = _ticks([label(model, 18) for model in table.columns])
    return new_figure(
        cells,
        xaxis=columns | {"side": "top", "title": f"{label(scores.measure)} (%)"},
        yaxis=_ticks(names) | {"autorange": "reversed", "showgrid": False},
        height=max(220, 90 + 34 * len(table)),
    )


def _aside(domain: str | None) -> str:
    return f" ({label(domain)})" if domain else ""


def _cell_text(value: float, gap: float) -> str:
    if np.isnan(value):
        return NOTHING
    return f"<b>{value:.2f}</b>" if gap < 1e-9 else f"{value:.2f}"


def _ticks(names: list[str]) -> dict[str, object]:
    """Rows go by position, since Plotly would read a name such as 2010 as a number."""
    return {"tickvals": list(range(len(names))), "ticktext": names, "fixedrange": True}


def difference_figure(tests: pd.DataFrame, margin: float, measure: str) -> go.Figure:
    """A comparison's `pairs` or `fold_pairs`, one a row, over the band that the margin allows."""
    tests = tests.reset_index(drop=True)
    text = pair_table(tests)
    names = text["Model"] + " − " + text["Against"]
    if "Corpus" in text:
        names = text["Corpus"] + ": " + names
    hover = names + "\n" + text["Difference"] + " points, interval " + text["Interval"]
    hover += "\np " + text["p"] + ", Holm " + text["Holm p"] + "\n" + text["Verdict"]

    centre, low, high = 100 * tests[["difference", "low", "high"]].to_numpy(dtype=float).T
    start, end = _span(centre, np.fmin(low, centre), np.fmax(high, centre), 100 * margin)
    shown, off_scale = np.clip(centre, start, end), (centre < start) | (centre > end)
    traces = []
    for verdict, (name, colour, symbol) in VERDICT_MARKS.items():
        rows = np.flatnonzero(tests["verdict"] == verdict)
        far, leftwards = off_scale[rows], centre[rows] < 0
        arrows = np.where(leftwards, "triangle-left", "triangle-right")
        reach = {"array": high[rows] - centre[rows], "arrayminus": centre[rows] - low[rows]}
        traces.append(
            go.Scatter(
                name=name,
                x=shown[rows],
                y=rows,
                mode="markers+text",
                marker={"color": colour, "size": 10, "symbol": np.where(far, arrows, symbol)},
                error_x={key: np.where(far, np.nan, value) for key, value in reach.items()}
                | {"color": colour, "width": 0, "thickness": 2},
                text=np.where(far, " " + text["Difference"].iloc[rows] + ", off the scale ", ""),
                textposition=np.where(leftwards, "middle right", "middle left"),
                hovertext=[label(lines).replace("\n", "<br>") for lines in hover.iloc[rows]],
                hoverinfo="text",
            )
        )
    band = {"type": "rect", "x0": -100 * margin, "x1": 100 * margin, "line": {"width": 0}}
    band |= {"fillcolor": ACCENT, "opacity": 0.15, "name": f"Margin, {margin_text(margin)}"}
    zero = {"type": "line", "x0": 0, "x1": 0, "line": {"color": MUTED, "width": 1}}
    full_height = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    padding = 0.03 * (end - start)
    return new_figure(
        *traces,
        shapes=[band | full_height | {"showlegend": True}, zero | full_height],
        xaxis={
            "title": f"Difference in {label(measure)} (points)",
            "range": [start - padding, end + padding],
        },
        yaxis=_ticks([label(name) for name in names]) | {"range": [len(tests) - 0.4, -0.6]},
        height=130 + 28 * len(tests),
        showlegend=True,
    )


def _span(
    centre: np.ndarray, low: np.ndarray, high: np.ndarray, margin: float
) -> tuple[float, float]:
    """The range that holds the margin and every interval but the far outliers."""
    known = ~np.isnan(centre)
    sizes = np.maximum(-low, high)[known]
    usual = max(float(np.median(sizes)) if len(sizes) else 0, margin, 0.1)
    near = np.abs(centre) <= FAR_OUT * usual
    least = max(1.5 * margin, 0.1)
    return low[near].min(initial=-least), high[near].max(initial=least)
