"""Pin the models of a study that was planned while the Hub could not supply them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from bioshift.models.names import ModelName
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
            fresh = plan(design, partial(_pinned, study, checkpoint), study.corpora)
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


def _pinned(study: StudyPlan, checkpoint: Checkpoint | None, name: str) -> Checkpoint:
    """The entity model is resolved by its own checkpoint, and any other name by the model's."""
    tagger = next((study.runs[c.tagger.run] for c in study.parts if c.tagger), None)
    if tagger and name == ModelName.parse(study.design.entities or "").source:
        checkpoint = tagger.checkpoint
    assert checkpoint
    return checkpoint if checkpoint.revision else checkpoints.pin(checkpoint, name)


def _unpinned(study: StudyPlan) -> dict[str, Checkpoint | None]:
    """Each model's own checkpoint, if that or its entity model's is not pinned."""
    return {
        cell.model: study.runs[cell.run].checkpoint
        for cell in study.cells
        for part in cell.parts()
        if (used := study.runs[part.run].checkpoint) and not used.revision
    }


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
    return replace(
        study,
        runs={part.run: runs[part.run] for cell in cells for part in cell.parts()},
        cells=cells,
    )
