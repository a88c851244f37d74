"""A study as one HTML file, which carries its own scripts and asks no host for anything."""

import json
import re
from base64 import b64encode
from datetime import date
from importlib.metadata import version
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from bioshift.reporting import caveats, methods, overview, sections, tables
from bioshift.reporting.blocks import Chart, Table
from bioshift.reporting.figures.theme import file_stem
from bioshift.reporting.sharing import exchange
from bioshift.scoring.results import Results

MOST_ROWS_OPEN = 12


def report(results: Results, maps: str = "first", with_text: bool = False) -> bytes:
    """The page, with the sections that a pack of the study would show. See `exchange.shareable`."""
    results = exchange.shareable(results, maps, with_text)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bioshift.reporting", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "plot": _plot,
        "grid": _grid,
        "stem": file_stem,
    }
    page = environment.get_template("report.html").render(
        about=results.about,
        scope=overview.scope(results),
        provenance=overview.provenance_note(results.about),
        unfinished=results.unfinished,
        notes=caveats.notes(results),
        in_findings=caveats.warnings(results),
        said=[],
        sections={
            "findings": ("Findings", overview.blocks(results)),
            **{k: (s.title, s.blocks(results)) for k, s in sections.of_study(results).items()},
        },
        methods=methods.paragraph(results),
        plotly=re.sub("</(?=script)", r"<\\/", get_plotlyjs(), flags=re.IGNORECASE),
        made=f"bioshift {version('bioshift')} on {date.today().isoformat()}",
    )
    return page.encode()


def _plot(chart: Chart) -> dict[str, Any]:
    plot = json.loads(chart.figure().to_json())
    for trace in plot["data"]:
        if trace["type"] == "scattergl":  # SVG prints, exports as vectors and needs no GPU
            trace["type"] = "scatter"
    return plot


def _grid(table: Table) -> dict[str, Any]:
    rows = tables.flat(table.rows())
    files = {"csv": tables.to_csv(rows), "tex": tables.to_latex(rows, table.formats).encode()}
    return {
        "header": list(rows.columns),
        "numeric": [pd.api.types.is_numeric_dtype(kind) for kind in rows.dtypes],
        "rows": tables.as_text(rows, table.formats),
        "open": not table.folded and len(rows) <= MOST_ROWS_OPEN,
        "files": {suffix: b64encode(data).decode() for suffix, data in files.items()},
    }
