"""What a study's scores are derived from: its finished results, and the type mapping."""

from pathlib import Path

from bioshift import workspace
from bioshift.studies import store
from bioshift.studies.study import Study
from bioshift.studies.type_mapping import shared_types

VERSION = 6  # raise it when the same predictions would give other scores or tables


def finished(study: Study) -> dict[str, int]:
    """The study's finished evaluations, each with its version."""
    return store.versions(cell.evaluation for cell in study.cells)


def state(study: Study) -> str:
    """Changes whenever anything derived from the study would."""
    entities = study.design.task == "entities"
    mapping = [shared_types(corpus) for corpus in study.corpora.values() if entities]
    return workspace.digest([VERSION, study.id, finished(study), mapping])


def folder(study: Study) -> Path:
    return study.folder / f"results-{state(study)}"
