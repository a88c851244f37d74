"""Tables as files: CSV that a spreadsheet will not run, and booktabs LaTeX."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@")
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these two would be read as options of the \\ before them.
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "±": r"$\pm$",
        "−": "$-$",
        "×": r"$\times$",
        "→": r"$\rightarrow$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "ρ": r"$\rho$",
        "Δ": r"$\Delta$",
    }
)


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """One row of text headers, with the index as leading columns if it is named or is text."""
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(names=[name or " " for name in table.index.names])
    headers = [
        " ".join(map(str, header)).strip() if isinstance(header, tuple) else str(header)
        for header in table.columns
    ]
    return table.set_axis(headers, axis="columns")


def number_formats(table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> dict[str, str]:
    """A printf format for each column of fractions: one decimal, unless `formats` names another."""
    return dict.fromkeys(table.select_dtypes("floating").columns, "%.1f") | dict(formats or {})


def cell_text(value: object, pattern: str | None, missing: str = "–") -> str:
    if pd.isna(value) is True:
        return missing
    return (pattern % value).replace("-", "−") if pattern else str(value)


def as_text(table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> list[list[str]]:
    """The rows of a `flat` table, as people read them."""
    patterns = list(map(number_formats(table, formats).get, table.columns))
    return [list(map(cell_text, row, patterns)) for row in table.itertuples(index=False)]


def inert(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell


def to_csv(table: pd.DataFrame) -> bytes:
    """The table at full precision. Its byte-order mark makes Excel read it as UTF-8."""
    table = flat(table).astype(object).map(inert).rename(columns=inert)
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def to_latex(table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> str:
    table = flat(table)
    formats = number_formats(table, formats)

    def cell(column: str, value: object) -> str:
        return cell_text(value, formats.get(column), "--").translate(LATEX_ESCAPES)

    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    alignment = "".join("r" if pd.api.types.is_numeric_dtype(t) else "l" for t in table.dtypes)
    rows = table.itertuples(index=False)
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            line([header.translate(LATEX_ESCAPES) for header in table.columns]),
            r"\midrule",
            *(line(list(map(cell, table.columns, row))) for row in rows),
            r"\bottomrule",
            "\\end{tabular}\n",
        ]
    )


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as JSON takes them, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
