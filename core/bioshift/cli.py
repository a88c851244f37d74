"""The command line: gathers the commands, and turns a user's mistake into a message."""

import sys

import typer

from bioshift.errors import UserError

app = typer.Typer(
    help="What transfers between biomedical corpora, why, and which differences are significant.",
    add_completion=False,
    pretty_exceptions_enable=False,  # their local variables would print corpus text
)


def main() -> None:
    try:
        app()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
