"""Draws blocks as text."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from bioshift.reporting import tables
from bioshift.reporting.blocks import (
    Block,
    Card,
    Caution,
    Chart,
    Finding,
    Heading,
    Note,
    Table,
    flattened,
)


def show(blocks: Iterable[Block], said: Iterable[str] = ()) -> None:
    """Print each paragraph once, and none of those that were already `said`."""
    printed = set(said)
    for block in flattened(blocks):
        for paragraph in _paragraphs(block):
            if paragraph and paragraph not in printed:
                printed.add(paragraph)
                print(paragraph, end="\n\n")


def _paragraphs(block: Block) -> Sequence[str]:
    match block:
        case Finding(sentence, detail) | Card(_, Finding(sentence, detail)):
            return [f"{sentence}\n{detail}".strip()]
        case Heading(text) | Note(text):
            return [text]
        case Caution(lines):
            return lines
        case Table(name, rows, caption, formats, folded=False):
            return [_grid(name, rows(), formats), caption]
        case Chart(name, as_text=rows) if rows:
            return [_grid(name, rows())]
    return []


def _grid(name: str, table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> str:
    """At full width: fitting nine models into a terminal would break the numbers in two."""
    table = tables.flat(table)
    text = pd.DataFrame(tables.as_text(table, formats), columns=table.columns)
    return f"{name}\n{text.to_string(index=False)}"
