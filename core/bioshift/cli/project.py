"""`bioshift project`, hidden: the dashboard runs it to compute a projection outside itself."""

import os
import sys
from typing import Annotated

import typer


def project(
    study: str,
    model: Annotated[str, typer.Option()],
    source: Annotated[str, typer.Option()],
    method: str = "tsne",
) -> None:
    """Lay out the context vectors of one model in a plane, and store the points."""
    from bioshift import workspace
    from bioshift.inspection import projection
    from bioshift.studies.study import load

    if sys.platform != "win32":
        os.nice(5)  # clicks come first
    planned = projection.plan(load(study), model, source, method)
    try:
        projection.compute(planned, lambda done: workspace.write_json(planned.progress_file, done))
    finally:
        planned.progress_file.unlink(missing_ok=True)
    planned.log_file.unlink(missing_ok=True)
