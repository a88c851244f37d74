"""A source x target matrix, with its baselines in rows beneath it."""

from __future__ import annotations

from typing import Any

import numpy as np
import plotly.graph_objects as go

from bioshift.reporting.figures.theme import (
    DIVERGING,
    INK,
    MUTED,
    PALETTE,
    SEQUENTIAL,
    label,
    new_figure,
)
from bioshift.reporting.matrices import Matrix
from bioshift.wording import signed

RELATION_MARKS = {"same": "=", "other": "≠"}
ONE_CLASS_MARK = "†"
BASELINE_HEIGHT = 0.55  # of a row of cells
MOST_WIDE_COLUMNS = 6  # with more, a cell's small print takes two lines
DARK_SHARE = 0.66  # of the scale; past it, white is easier to read than ink


def matrix_figure(matrix: Matrix) -> go.Figure:
    grid, baselines = matrix.grid(), matrix.baselines
    rows, columns = list(grid.index), list(grid.columns)
    text, hover = np.full((2, *grid.shape), "", object)
    separator = " · " if len(columns) <= MOST_WIDE_COLUMNS else "<br>"
    colours = _colours(matrix)
    shapes, empty = [], []
    for cell in matrix.cells.itertuples():
        place = y, x = rows.index(cell.source), columns.index(cell.target)
        if cell.reason:
            empty.append((x, y, label(cell.reason, 16)))
        else:
            text[place], hover[place] = _text(matrix, cell, separator), _hover(matrix, cell)
            text[place] = _legible(text[place], cell.value, colours)
        if cell.kind == "in":
            shapes.append(_outline(x, y, MUTED if matrix.scale == "drop" else PALETTE[1]))
    style = colours | {"xgap": 3, "ygap": 3, "texttemplate": "%{text}"}
    style |= {"hoverongaps": False, "hoverinfo": "text", "textfont": {"size": 14, "color": INK}}
    bar = {"title": {"text": label(matrix.name, 34), "side": "right"}, "thickness": 10}
    bar |= {"outlinewidth": 0}
    traces = [go.Heatmap(z=grid.to_numpy(), text=text, hovertext=hover, colorbar=bar, **style)]
    edges = len(rows) - 0.25 + BASELINE_HEIGHT * np.arange(len(baselines) + 1)
    if len(baselines):
        numbers = baselines.map(lambda z: _legible(_number(matrix, z), z, colours)).to_numpy()
        quiet = style | {
            "showscale": False,
            "hoverinfo": "skip",
            "textfont": {"size": 12, "color": INK},
        }
        traces.append(go.Heatmap(z=baselines.to_numpy(), y=edges, text=numbers, **quiet))
    if empty:
        xs, ys, reasons = zip(*empty, strict=True)
        font = {"color": MUTED, "size": 11}
        traces.append(
            go.Scatter(x=xs, y=ys, text=reasons, mode="text", textfont=font, hoverinfo="skip")
        )
    bottom = edges[-1] if len(baselines) else len(rows) - 0.5
    lines = 1 + max(cell.count("<br>") for cell in text.flat)
    names = [
        *(label(name, 28) for name in rows),
        *(f"<i>{label(name)}</i>" for name in baselines.index),
    ]
    fixed = {"fixedrange": True, "showgrid": False}
    return new_figure(
        *traces,
        shapes=shapes,
        showlegend=False,
        height=int(max(240, 100 + (bottom + 0.5) * max(48, 16 + 18 * lines))),
        xaxis=fixed
        | {"side": "top", "title": "Tested on", "range": [-0.5, len(columns) - 0.5]}
        | {"tickvals": list(range(len(columns))), "ticktext": [label(n, 14) for n in columns]},
        yaxis=fixed
        | {"title": "Trained on", "range": [bottom, -0.5], "ticktext": names}
        | {"tickvals": [*range(len(rows)), *(edges[1:] - BASELINE_HEIGHT / 2)]},
    )


def matrix_key(matrix: Matrix) -> str:
    """What the marks in this matrix mean."""
    cells = matrix.cells
    meanings = {
        "Outlined cells are in-corpus.": True,
        "Ranges are 95% intervals from resampling the test documents.": cells.low.notna().any(),
        "± is the standard deviation over seeds.": cells.sd.notna().any(),
        "= marks corpora that annotate the same relation, ≠ another.": cells.relation.any(),
        f"{ONE_CLASS_MARK} nearly always predicts one class.": cells.one_class.any(),
        "In-corpus cells score all of a corpus's types, and others the types that both corpora "
        "share; point at a cell to see which.": cells.types.any(),
        "Baselines are in italics.": len(matrix.baselines) > 0,
    }
    return " ".join(meaning for meaning, applies in meanings.items() if applies)


def _colours(matrix: Matrix) -> dict[str, Any]:
    """One scale for every model, so that their matrices can be compared at a glance."""
    if matrix.scale == "distance":
        return {"colorscale": SEQUENTIAL, "zmin": 0, "zmax": max(1e-9, matrix.cells.value.max())}
    if matrix.scale == "drop":
        return {"colorscale": DIVERGING, "zmin": -60, "zmax": 60}
    return {"colorscale": SEQUENTIAL, "zmin": matrix.floor, "zmax": 100}


def _legible(text: str, value: float, colours: dict[str, Any]) -> str:
    palest = max(0, colours["zmin"])
    depth = abs(value) if colours["zmin"] < 0 else value - palest
    is_dark = depth > DARK_SHARE * (colours["zmax"] - palest)
    return f'<span style="color:white">{text}</span>' if is_dark else text


def _number(matrix: Matrix, value: float) -> str:
    if np.isnan(value):
        return ""
    if matrix.scale == "distance":
        return f"{value:.2f}"
    return signed(value) if matrix.scale == "drop" and value else f"{value:.1f}"


def _is_origin(matrix: Matrix, cell: Any) -> bool:
    return matrix.scale == "drop" and cell.kind == "in"


def _range(matrix: Matrix, cell: Any) -> str:
    if np.isnan(cell.low) or _is_origin(matrix, cell):
        return ""
    ends = _number(matrix, cell.low), _number(matrix, cell.high)
    return (" to " if matrix.scale == "drop" else "–").join(ends)


def _text(matrix: Matrix, cell: Any, separator: str) -> str:
    spread = "" if np.isnan(cell.sd) or _is_origin(matrix, cell) else _small(f" ±{cell.sd:.1f}")
    marks = RELATION_MARKS.get(cell.relation, "") + (ONE_CLASS_MARK if cell.one_class else "")
    details = [_range(matrix, cell), "" if np.isnan(cell.auc) else f"AUC {cell.auc:.0f}"]
    lines = [
        f"<b>{_number(matrix, cell.value)}</b>{spread} {marks}".strip(),
        separator.join(map(_small, filter(None, details))),
    ]
    return "<br>".join(filter(None, lines))


def _small(text: str) -> str:
    return f'<span style="font-size:11px">{text}</span>'


def _hover(matrix: Matrix, cell: Any) -> str:
    lines = [
        f"{cell.source} → {cell.target}",
        f"{matrix.name}: {_number(matrix, cell.value)}",
        _range(matrix, cell) and f"95% interval: {_range(matrix, cell)}",
        {"same": "The same relation", "other": "Another relation"}.get(cell.relation),
        cell.types and f"Types: {cell.types}",
        cell.one_class and f"Nearly always predicts “{cell.one_class}”",
    ]
    return "<br>".join(label(line, 60) for line in lines if line)


def _outline(x: int, y: int, colour: str) -> dict[str, Any]:
    corners = {"x0": x - 0.49, "x1": x + 0.49, "y0": y - 0.48, "y1": y + 0.48}
    return corners | {"type": "rect", "line": {"color": colour, "width": 2}}
