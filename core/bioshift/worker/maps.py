"""Compute projections in a child process, while a page asks how far they have come."""

import threading
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from bioshift.errors import UserError
from bioshift.inspection import flattening, projection
from bioshift.studies.study import load
from bioshift.worker import process

IDLE_SECONDS = 300  # someone who looks at one map soon asks for another

_states: dict[Path, float | str] = {}  # the fraction that is done; at the end, any failure


def progress(planned: projection.Projection) -> float | None:
    """Start the projection if need be, and return the fraction that is done; None once it ends.

    A failure is raised once, as a UserError, so that the next call tries again.
    """
    if planned.file not in _states and not planned.file.exists():
        _states[planned.file] = 0.0
        threading.Thread(target=_ask, args=(planned,), daemon=True).start()
    if not isinstance(state := _states.get(planned.file, ""), str):
        return min(1.0, state)
    _states.pop(planned.file, None)
    if state:
        raise UserError(f"The projection failed. {state}")
    return None


def _ask(planned: projection.Projection) -> None:
    cell, note = planned.cells[0], partial(_states.__setitem__, planned.file)
    request = (f"{__name__}:_compute", planned.study.id, cell.model, cell.source, planned.method)
    try:
        process.call(*request, nice=True, idle_seconds=IDLE_SECONDS, report=note)
    except process.DiedError:
        note("Its process was stopped.")
    except (UserError, OSError) as error:
        note(str(error))
    else:
        note("")
        _prepare_umap()


@cache
def _prepare_umap() -> None:
    """While the user looks at a first map, with UMAP one click away."""
    with suppress(UserError, OSError, process.DiedError):  # it is shown if the user asks
        process.call("bioshift.inspection.flattening:compile_umap", nice=True)


def _compute(study: str, model: str, source: str, method: str, report: flattening.Report) -> None:
    projection.compute(projection.plan(load(study), model, source, method), report)
