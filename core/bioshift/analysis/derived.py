"""What a study's scores are derived from: its finished results, and the type mapping."""

from pathlib import Path

from bioshift import workspace
from bioshift.studies import store
from bioshift.studies.study import Study
from bioshift.studies.type_mapping import shared_types

VERSION = 5  # raise it when the same predictions would give other scores or tables


def finished(study: Study) -> frozenset[str]:
    """The study's finished evaluations."""
    return frozenset(store.glance(cell.evaluation for cell in study.cells))


def state(study: Study) -> str:
    """Changes whenever anything derived from the study would."""
    entities = study.design.task == "entities"
    mapping = [shared_types(corpus) for corpus in study.corpora.values() if entities]
    return workspace.digest([VERSION, study.id, sorted(finished(study)), mapping])


def folder(study: Study) -> Path:
    return study.folder / f"results-{state(study)}"
