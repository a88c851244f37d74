"""`bioshift sources`: which of a study's corpora to train on, for a target with no labels."""

from typing import Annotated

import typer

from bioshift.cli.output import AsJson, print_json
from bioshift.cli.train import Device, StudyName


def sources(
    study: StudyName,
    target: Annotated[str, typer.Option(help="A corpus, in the study or not. It needs no labels.")],
    model: Annotated[
        str | None, typer.Option(help="One of the study's. Default: its best that has vectors.")
    ] = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Rank a transfer study's corpora as sources for a target, and say how far to trust that."""
    from bioshift.inspection.sources import ranking, track_record
    from bioshift.reporting import study_index, terminal
    from bioshift.reporting.sections import sources as section
    from bioshift.reporting.tables import records
    from bioshift.stats.shift import models_with_vectors
    from bioshift.stats.transfer import leading_model
    from bioshift.worker.centres import measure_centres

    results = study_index.open_results(study)
    model = model or next(iter(models_with_vectors(results)), leading_model(results))
    if results.is_live and results.kind.is_matrix and target not in results.corpora:
        measure_centres(results.about.id, model, target, device)
    if not as_json:
        return terminal.show(section.for_target(results, model, target))
    nearest = section.nearest_finding(results, model, target)
    return print_json(
        {
            "study": results.about.id,
            "model": model,
            "target": target,
            "sources": records(ranking(results, model, target).reset_index()),
            "measures": records(track_record(results, model).rename_axis("measure").reset_index()),
            "findings": [*filter(None, (*nearest, *section.trust_finding(results, model)))],
        }
    )
