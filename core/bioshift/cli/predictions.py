"""`bioshift predictions`: the rows behind every score."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bioshift.cli.output import Overwrite
from bioshift.errors import UserError


def predictions(
    study: Annotated[str, typer.Argument(help="A study's id or name.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")],
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Add the baseline that was not asked for.")
    ] = False,
    end_to_end: Annotated[
        bool, typer.Option("--end-to-end", help="The rows of the strict score from raw text.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a study's scored predictions, from which its cells can be recomputed."""
    import pyarrow as pa
    from pyarrow import csv

    from bioshift import outputs
    from bioshift.reporting.study_index import open_plan
    from bioshift.reporting.tables import inert
    from bioshift.scoring import derived
    from bioshift.scoring.predictions import header, scored_rows

    found = open_plan(study)
    finished = derived.finished(found)
    if not finished:
        raise UserError(f"{found.id} has no predictions yet. Run `bioshift resume {found.id}`.")
    written = 0
    with outputs.writing(output, outputs.PREDICTIONS, overwrite) as file:
        file.write(f"{','.join(header(found))}\n".encode())
        for rows in scored_rows(found, baselines, end_to_end):
            if rows.empty:
                continue
            for name in rows.select_dtypes(exclude="number"):
                if risky := {t: inert(t) for t in rows[name].unique() if inert(t) != t}:
                    rows[name] = rows[name].replace(risky)
            # Given an empty chunk, pyarrow's writer puts out stale memory.
            table = pa.Table.from_pandas(rows, preserve_index=False, nthreads=1).combine_chunks()
            csv.write_csv(table, file, csv.WriteOptions(include_header=False))
            written += len(rows)
    print(f"Wrote {written:,} rows to {output}.", file=sys.stderr)
    wanted = [cell for cell in found.cells if baselines or not cell.baseline]
    if missing := sum(cell.evaluation not in finished for cell in wanted):
        left_out = (
            f"{missing} of {len(wanted)} cells of the wanted models are unfinished and left out."
        )
        print(f"{left_out} `bioshift resume {found.id}` makes them.", file=sys.stderr)
