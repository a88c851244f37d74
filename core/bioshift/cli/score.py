"""`bioshift score`: another system's predictions, scored beside a study's models."""

from pathlib import Path
from typing import Annotated

import typer

from bioshift.cli.output import AsJson, print_json, print_notes
from bioshift.cli.train import StudyName


def score(
    study: StudyName,
    file: Annotated[Path, typer.Argument(help="In the format of `bioshift predictions`.")],
    name: Annotated[str, typer.Option(help="The system's name, instead of the file's.")] = "",
    as_json: AsJson = False,
) -> None:
    """Make a copy of a study that also has your own system's predictions."""
    from bioshift.cli.working import cell_records, print_scores
    from bioshift.reporting.caveats import of_method
    from bioshift.reporting.study_index import open_plan
    from bioshift.scoring import external
    from bioshift.scoring.live import cell_scores, of_study

    made, models, notes = external.beside(open_plan(study), file, name)
    print_notes(notes)
    scores = cell_scores(made)
    if as_json:
        cells = cell_records(made, scores[scores.model.isin(models)])
        print_json({"study": made.id, "cells": cells, "problems": notes})
    else:
        print_notes(of_method(of_study(made)))
        print_scores(made)
        print(f"Study {made.id}. Run `bioshift` to explore it.")
