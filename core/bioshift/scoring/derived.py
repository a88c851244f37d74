"""What a study's scores are derived from: its results, the type mapping and records of text."""

from pathlib import Path

from bioshift import workspace
from bioshift.storage import store
from bioshift.studies import training_text, type_mapping
from bioshift.studies.study import StudyPlan

VERSION = 7  # raise it when the same predictions would give other scores or tables


def finished(study: StudyPlan) -> dict[str, int]:
    """The study's finished evaluations, each with a number that changes if it is made again."""
    evaluations = (cell.evaluation for cell in study.parts)
    return {name: found["checksum"] for name, found in store.records(evaluations).items()}


def state(study: StudyPlan) -> str:
    """A digest that changes whenever anything derived from the study would."""
    labels = type_mapping.for_labels(study.task)
    mapping = [labels.of(corpus) for corpus in study.corpora.values() if study.task.maps_types]
    revisions = sorted({run.checkpoint.revision for run in study.runs.values() if run.checkpoint})
    recorded = [training_text.of(revision) is not None for revision in revisions]
    return workspace.digest([VERSION, study.id, finished(study), mapping, recorded])


def folder(study: StudyPlan) -> Path:
    return study.folder / f"results-{state(study)}"
