"""How commands answer: one JSON object for scripts, or a table for people."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

from bioshift.errors import UserError

NOTES_SHOWN = 10
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace a file that is not bioshift's own output.")
]


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, allow_nan=False))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(name, overflow="fold") for name in header)
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(str, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def halves(
    values: list[str] | None, option: str, example: str, joint: str = "="
) -> list[tuple[str, str]]:
    """The two sides of each value of an option such as `--column text=note`."""
    pairs = []
    for value in values or []:
        first, found, second = value.partition(joint)
        if not found:
            raise UserError(f"Cannot read {option} {value}. Write it like {option} {example}.")
        pairs.append((first.strip(), second.strip()))
    return pairs


def print_notes(notes: Sequence[str]) -> None:
    for note in notes[:NOTES_SHOWN]:
        print(f"Note: {note}", file=sys.stderr)
    if len(notes) > NOTES_SHOWN:
        print(f"There are {len(notes) - NOTES_SHOWN:,} more; --json lists them.", file=sys.stderr)
