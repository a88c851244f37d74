"""Pin the models of a study that was planned while the Hub could not supply them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from bioshift.studies import checkpoints, status
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.hub import HubError
from bioshift.studies.plan import plan
from bioshift.studies.runs import Cell
from bioshift.studies.study import StudyPlan, load


def pinned(study: StudyPlan) -> StudyPlan:
    """The same study, with the runs that a fresh plan would give each model that is now to be had.

    Those models alone are planned again. Another's name may be a path from another folder, a file
    that has since been edited, or stand for external predictions.
    """
    mended = study
    for model, checkpoint in _unpinned(study).items():
        with suppress(HubError):  # its runs fail again and say why, and the others go on
            design = replace(study.design, models=(model,))
            fresh = plan(design, partial(checkpoints.pin, checkpoint), study.corpora)
            mended = _with_model(mended, model, fresh)
    if mended is study:
        return study
    with status.studies_lock():
        if status.is_driven(study):  # its workers look their jobs up in the stored plan
            return load(study.id)
        mended.save()
        for run_id in study.runs.keys() - mended.runs.keys():
            status.clear_scratch(run_id)
    return mended


def _unpinned(study: StudyPlan) -> dict[str, Checkpoint]:
    used = {cell.model: study.runs[cell.run].checkpoint for cell in study.cells}
    return {model: each for model, each in used.items() if each and not each.revision}


def _with_model(study: StudyPlan, model: str, fresh: StudyPlan) -> StudyPlan:
    """Each seed's new cells take the place of its old ones, since runs are trained in order."""
    by_seed: dict[int, list[Cell]] = {}
    for cell in fresh.cells:
        if cell.model == model:
            by_seed.setdefault(cell.seed, []).append(cell)
    cells = []
    for cell in study.cells:
        cells += by_seed.pop(cell.seed, []) if cell.model == model else [cell]
    runs = fresh.runs | study.runs
    return replace(study, runs={cell.run: runs[cell.run] for cell in cells}, cells=cells)
