"""A study in the workspace -> its results, finished or not, kept until they change."""

import shutil
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import msgspec
import pandas as pd

from bioshift import workspace
from bioshift.scoring import derived, provenance, results
from bioshift.scoring.results import About, CorpusFacts, Results
from bioshift.scoring.tabulate import score
from bioshift.storage import manifest, store
from bioshift.studies import study as studies
from bioshift.studies.study import StudyPlan


def about(study: StudyPlan) -> About:
    corpora = {
        name: CorpusFacts(info.domain, info.schema.meaning, info.has_documents, info.synthetic)
        for name, info in study.corpora.items()
    }
    plainest = study.task.baseline
    baseline = (cell.model for cell in study.cells if study.runs[cell.run].architecture == plainest)
    return About(study.id, study.title, study.design, corpora, baseline=next(baseline, ""))


def of_study(study: StudyPlan) -> Results:
    """The study's results so far. Their tables are shared between callers: do not change them."""
    return _remembered(str(workspace.home()), study.id, study.created, derived.state(study))


def cell_scores(study: StudyPlan) -> pd.DataFrame:
    """A row for each planned cell, in order. `f1` is NaN exactly where `reason` says why."""
    return of_study(study).cells.copy()


@lru_cache(maxsize=8)
def _remembered(_home: str, study_id: str, _created: float, _state: str) -> Results:
    study = studies.load(study_id)
    with suppress(OSError, ValueError):
        if manifest.read(derived.folder(study), verify=True):
            stored = results.load(derived.folder(study))
            return replace(
                stored,
                about=msgspec.structs.replace(about(study), provenance=stored.about.provenance),
            )
    store.records(derived.finished(study), verify=True)
    folder = derived.folder(study)
    found = score(
        msgspec.structs.replace(about(study), provenance=provenance.of_study(study)), study
    )
    if folder == derived.folder(study):  # else a run ended meanwhile
        with suppress(OSError):  # a workspace that cannot be written to can still be read
            _keep(found, folder)
    return found


def _keep(found: Results, folder: Path) -> None:
    for outdated in folder.parent.glob("results-*"):
        shutil.rmtree(outdated)
    with workspace.staged(folder) as draft:
        draft.mkdir()
        results.save(found, draft)
        manifest.write(draft)
