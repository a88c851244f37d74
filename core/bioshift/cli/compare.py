"""`bioshift compare`: which model to use, and which differences are real."""

from typing import Annotated

import typer

from bioshift.cli.output import AsJson, print_json


def compare(
    study_or_table: Annotated[
        str, typer.Argument(help="A study, or a CSV, TSV or xlsx file of scores, wide or long.")
    ],
    reference: Annotated[
        str | None, typer.Option(help="Compare each model with this one, not all pairs.")
    ] = None,
    without: Annotated[list[str] | None, typer.Option(help="Leave this model out.")] = None,
    margin: Annotated[
        float, typer.Option(help="The difference in F1, as a fraction, too small to matter.")
    ] = 0.01,
    t_test: Annotated[
        str, typer.Option(help="The test over folds: nadeau-bengio or paper.")
    ] = "nadeau-bengio",
    score: Annotated[
        str | None,
        typer.Option(
            "--score",
            "--metric",
            help="Another metric than the one that leads, such as positive or overlap.",
        ),
    ] = None,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Include the baseline that the study added.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say which model to use, and which differences are significant."""
    from bioshift.reporting.compare import comparison, opening
    from bioshift.tasks import TASKS

    baseline = baseline or (reference or "").lower() in {task.baseline for task in TASKS.values()}
    scores = opening.open_scores(study_or_table, score, baseline).without(without or [])
    found = comparison.compare(scores, reference, margin, t_test)
    if as_json:
        print_json(found.to_dict())
    else:
        from bioshift.reporting import terminal
        from bioshift.reporting.sections.compare import of_comparison

        terminal.show(of_comparison(found))
