"""The command line: gathers the commands, and turns a user's mistake into a message."""

import gc
import io
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from bioshift.cli import corpus, sharing, studies
from bioshift.cli.adapt import adapt
from bioshift.cli.compare import compare
from bioshift.cli.curve import curve
from bioshift.cli.predict import export_model, predict
from bioshift.cli.predictions import predictions
from bioshift.cli.score import score
from bioshift.cli.serve import serve
from bioshift.cli.sources import sources
from bioshift.cli.train import new_study, resume, run
from bioshift.errors import UserError, disk_faults


class Commands(TyperGroup):
    def invoke(self, context: Any) -> Any:
        with disk_faults():
            return super().invoke(context)


app = typer.Typer(
    cls=Commands,
    help="What transfers between biomedical corpora, why, and which differences are significant.",
    add_completion=False,
    pretty_exceptions_enable=False,  # their local variables would print corpus text
)
app.command()(serve)
app.add_typer(corpus.app, name="corpus")
app.command("transfer", help="Train on each corpus, and score on all of them.")(new_study)
app.command("crossval", help="Cross-validate models on each corpus.")(new_study)
app.command()(curve)
app.command()(run)
app.command()(resume)
app.add_typer(studies.app, name="study")
app.command()(predictions)
app.command()(score)
app.command()(compare)
app.command()(sources)
app.command()(sharing.report)
app.command()(sharing.pack)
app.command("open")(sharing.open_pack)
app.command()(predict)
app.command()(export_model)
app.command()(adapt)


@app.callback(invoke_without_command=True)
def serve_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        serve()


def main() -> None:
    gc.set_threshold(50_000)  # imports and corpora are millions of objects, and none is garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no − or ρ
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
