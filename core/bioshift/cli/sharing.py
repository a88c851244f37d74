"""`bioshift pack`, `open` and `report`: a study as one file for someone else."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from bioshift import outputs
from bioshift.cli.output import AsJson, Overwrite, print_json
from bioshift.cli.train import StudyName

Maps = Annotated[
    str,
    Option(
        help="Maps of context vectors: those already stored, also each model's first, "
        "all (t-SNE for every source), or none."
    ),
]
WithText = Annotated[
    bool, Option("--with-text", help="Put each map point's corpus text in the file.")
]


def pack(
    study: StudyName,
    output: Annotated[Path, Option("--output", "-o", help="The .bioshift file to write.")],
    maps: Maps = "first",
    with_text: WithText = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a study's results as one file, which `bioshift open` reads."""
    from bioshift.reporting import study_index
    from bioshift.reporting.sharing import exchange

    make = partial(exchange.pack, study_index.open_results(study), maps, with_text)
    _write(output, make, outputs.PACK._replace(is_private=with_text), overwrite)


def open_pack(
    file: Annotated[Path, typer.Argument(help="A file that `bioshift pack` wrote.")],
    as_json: AsJson = False,
) -> None:
    """Add a packed study to this workspace, read-only. It replaces none."""
    from bioshift.reporting.sharing import exchange, packs

    about = exchange.take_in(packs.read_bytes(file), str(file)).about
    if as_json:
        print_json({"study": about.id, "title": about.title})
    else:
        print(f"Opened {about.title!r} as {about.id}. Run `bioshift` to explore it.")


def report(
    study: StudyName,
    output: Annotated[Path, Option("--output", "-o", help="The .html file to write.")],
    maps: Maps = "first",
    with_text: WithText = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a study's findings, figures and methods as one HTML file that works offline."""
    from bioshift.reporting import study_index
    from bioshift.reporting.report import report

    make = partial(report, study_index.open_results(study), maps, with_text)
    _write(output, make, outputs.REPORT._replace(is_private=with_text), overwrite)


def _write(
    output: Path, make: Callable[[], bytes], kind: outputs.OutputKind, overwrite: bool
) -> None:
    with outputs.writing(output, kind, overwrite) as file:
        file.write(data := make())
    text = "Its maps hold corpus text." if kind.is_private else "It holds no corpus text."
    typer.echo(f"Wrote {output} ({len(data) / 1e6:.2f} MB). {text}", err=True)
