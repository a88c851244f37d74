"""What all figures share: the template, the colours, and labels that stay text.

Start a figure with `new_figure()` and leave text, grid and background colours unset: the dashboard
fills them in for light or dark, and everywhere else the template's light ones apply.
"""

from __future__ import annotations

import html
import re
import textwrap
import zlib
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

INK = "#0b1419"  # text on a pale or middling fill, in light and in dark
ACCENT = "#1f8a9e"  # the thing to look at
CONTRAST = "#d55e00"  # what it is set against; errors
MUTED = "#84919b"  # baselines and reference lines; legible on light and on dark

# Okabe and Ito's colours, then some of Paul Tol's; all show on light and on dark.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#999933", "#aa4499", "#44aa99", "#cc6677", "#7766cc", "#a6761d"),
)
SEQUENTIAL = ("#f0f7f7", "#b5dcdc", "#68b3bd", "#27829b", "#124a6b")
DIVERGING = ("#b34a00", "#eba86f", "#f4f4f2", "#7fbccb", "#12607f")

_USUAL_CORPORA = (
    *("bc5cdr", "phaedra", "chemprot", "maccrobat", "chia", "phaedra-ade"),
    *("sample-posts", "sample-notes", "sample-abstracts"),
)
_FIXED_COLOURS = dict(zip(_USUAL_CORPORA, PALETTE, strict=False))
_AXIS = {"automargin": True, "gridcolor": "#e8edf0", "zeroline": False, "title": {"standoff": 12}}

TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": "Helvetica, Arial, sans-serif", "color": "#1c2730"},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "colorway": PALETTE,
        "colorscale": {
            "sequential": [[step / 4, colour] for step, colour in enumerate(SEQUENTIAL)],
            "diverging": [[step / 4, colour] for step, colour in enumerate(DIVERGING)],
        },
        "margin": {"l": 10, "r": 10, "t": 36, "b": 10, "pad": 6},
        "xaxis": _AXIS | {"showgrid": False},
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hoverlabel": {"align": "left", "namelength": -1},
    }
}


def new_figure(*traces: Any, **layout: Any) -> go.Figure:
    return go.Figure(list(traces), {"template": TEMPLATE, **layout})


def corpus_colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name, the same in every figure unless two of `names` would share it."""
    unique = set(names)
    colours = {name: _FIXED_COLOURS[name] for name in unique if name in _FIXED_COLOURS}
    for name in sorted(unique - colours.keys()):
        first = zlib.crc32(name.encode()) % len(PALETTE)
        preferred = PALETTE[first:] + PALETTE[:first]
        colours[name] = min(preferred, key=list(colours.values()).count)
    return colours


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-").lower()[:100] or "bioshift"


def label(text: object, wrap: int | None = None) -> str:
    """Users' text for a tick, legend, title or hover, in lines of at most `wrap` characters.

    Plotly reads tags in all of these, `%{...}` in hover templates, and `$...$` as TeX.
    """
    lines = textwrap.wrap(str(text), wrap) if wrap else [str(text)]
    escaped = "<br>".join(html.escape(line, quote=False) for line in lines)
    return escaped.replace("%{", "&#37;{").replace("$", "&#36;")
