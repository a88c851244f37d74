"""`bioshift study`: list, inspect, export, cancel and delete the workspace's studies."""

import time
from pathlib import Path
from typing import Annotated

import typer

from bioshift.cli.output import AsJson, Overwrite, print_json, print_table
from bioshift.cli.train import StudyName
from bioshift.errors import UserError

CANCEL_SECONDS = 10

app = typer.Typer(help="List, inspect, export, cancel and delete studies.", no_args_is_help=True)


@app.command("list")
def list_studies(as_json: AsJson = False) -> None:
    """Show every study, newest first."""
    from bioshift.reporting.sharing import packs
    from bioshift.studies import study, summary

    found, damaged = list(map(summary.summary, study.stored())), study.damaged()
    opened = {about.id: about.title for about in packs.listed() if about.origin == "packed"}
    if as_json:
        print_json({"studies": found, "damaged": damaged, "packs": opened})
    elif not (found or damaged or opened):
        typer.echo("There are no studies yet. `bioshift transfer --help` shows how to make one.")
    else:
        rows = [
            (s["study"], s["state"], f"{s['finished']}/{s['runs']}", s["title"]) for s in found
        ] + [(name, "damaged", "", "Make it again, or delete it.") for name in damaged]
        rows += [(name, "read-only", "", title) for name, title in opened.items()]
        # Not a table, which would fold the ids that other commands need.
        widths = [max(len(row[column]) for row in rows) for column in range(3)]
        for *facts, title in rows:
            typer.echo("  ".join([*map(str.ljust, facts, widths), title]))


@app.command()
def show(study: StudyName, as_json: AsJson = False) -> None:
    """Show a study's state and where its results came from. --json gives that for each run."""
    from bioshift.reporting.study_index import open_plan
    from bioshift.studies import summary

    found = summary.of_study(open_plan(study))
    if as_json:
        return print_json(found)
    typer.echo(
        f"{found['title']}\n{found['study']} is {found['state']}: {found['finished']} of "
        f"{found['runs']} runs finished, taking {found['bytes'] / 1e6:.1f} MB.\n"
    )
    for title, (header, rows) in summary.tables(found).items():
        if rows:
            print_table(title, header, rows)
    return None


@app.command()
def export(
    study: StudyName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write. Default: stdout.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a TOML file that `bioshift run` repeats, with the models' revisions pinned."""
    from bioshift import outputs
    from bioshift.reporting.study_index import open_plan
    from bioshift.studies.export import to_toml

    text = to_toml(open_plan(study))
    if not output:
        return typer.echo(text, nl=False)
    outputs.write(output, text.encode(), outputs.STUDY_FILE, overwrite)
    return typer.echo(f"Wrote {output}. `bioshift run` repeats it.", err=True)


@app.command()
def cancel(study: StudyName) -> None:
    """Stop a running study. Finished runs and epochs are kept."""
    from bioshift.reporting.study_index import open_plan
    from bioshift.studies import status
    from bioshift.worker import launch

    found = open_plan(study)
    if not status.is_driven(found):
        return typer.echo(f"{found.id} is not running.")
    launch.cancel(found)
    deadline = time.monotonic() + CANCEL_SECONDS
    while status.is_driven(found):
        if time.monotonic() > deadline:
            raise UserError("Its command has not stopped. If it is suspended, it will on waking.")
        time.sleep(0.1)
    return typer.echo(f"Stopped. To go on: bioshift resume {found.id}")


@app.command()
def delete(
    study: StudyName,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete a study, and those of its runs that no other study uses."""
    from bioshift.reporting.sharing import packs
    from bioshift.studies.study import damaged, load
    from bioshift.worker import launch

    if study in packs.files():
        if not yes:
            typer.confirm(f"Delete {study}?", abort=True)
        packs.remove(study)
        typer.echo(f"Deleted {study}.")
        return
    found = None if study in damaged() else load(study)
    name = found.id if found else study
    if not yes:
        typer.confirm(f"Delete {name}, and the runs that no other study uses?", abort=True)
    if found:
        launch.delete(found)
    else:
        launch.delete_damaged(name)
    typer.echo(f"Deleted {name}.")
