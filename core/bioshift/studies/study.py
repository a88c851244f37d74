"""A planned study, and how it is kept in the workspace."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec

from bioshift import workspace
from bioshift.corpora.model import CorpusInfo
from bioshift.errors import UserError
from bioshift.models import specs
from bioshift.models.recipes import RECIPES
from bioshift.studies.design import Design
from bioshift.studies.kinds import KINDS
from bioshift.studies.kinds.base import StudyKind
from bioshift.studies.runs import Cell, Job, Run
from bioshift.tasks import TASKS
from bioshift.tasks.base import Task
from bioshift.wording import abridged


@dataclass(frozen=True)
class StudyPlan:
    id: str
    design: Design
    corpora: dict[str, CorpusInfo]
    runs: dict[str, Run] = field(repr=False)
    cells: list[Cell] = field(repr=False)
    created: float = 0.0
    requested: float = 0.0  # when it was last asked for again, which gives it its name back

    @property
    def task(self) -> Task:
        return TASKS[self.design.task]

    @property
    def kind(self) -> StudyKind:
        return KINDS[self.design.kind]

    @property
    def title(self) -> str:
        design = self.design
        what = f"{self.task.short_title} {self.kind.short_noun}: {abridged(design.models)}"
        return design.name or f"{what} {self.kind.corpora_phrase(design)}"

    @property
    def folder(self) -> Path:
        return workspace.folder("studies") / self.id

    @cached_property
    def parts(self) -> list[Cell]:
        """The cells, with their folds and what scores them from raw text."""
        return [part for cell in self.cells for part in cell.parts()]

    @property
    def result_ids(self) -> set[str]:
        return {*self.runs, *(cell.evaluation for cell in self.parts)}

    def jobs(self) -> list[Job]:
        jobs: dict[str, Job] = {}
        for cell in self.parts:
            if cell.run not in jobs:
                jobs[cell.run] = Job(
                    cell.run, self.runs[cell.run], {}, self._label(cell), cell.baseline
                )
            jobs[cell.run].targets[cell.evaluation] = cell.subset
            if cell.tagger:
                jobs[cell.run] = jobs[cell.run]._replace(needs=(cell.tagger.run,))
        return sorted(jobs.values(), key=lambda job: bool(job.needs))

    def _label(self, cell: Cell) -> str:
        fold = "" if cell.fold is None else f", fold {cell.fold + 1}"
        seed = f", seed {cell.seed}" if self.design.seeds > 1 else ""
        role = "" if self.runs[cell.run].task == self.design.task else " (entities)"
        return f"{cell.model}{role} on {cell.trained_on}{fold}{seed}"

    def save(self) -> None:
        """A study that is already stored keeps its date."""
        file, study = self.folder / "study.json", self
        if (earlier := _read_if_whole(file)) and earlier.created != self.created:
            study = replace(self, created=earlier.created, requested=self.created)
        self.folder.mkdir(exist_ok=True)
        with workspace.staged(file) as draft:
            draft.write_bytes(msgspec.json.encode(study))


def stored() -> list[StudyPlan]:
    """The workspace's studies, newest first. One whose file is damaged is passed over."""
    studies = map(_read_if_whole, workspace.folder("studies").glob("*/study.json"))
    return sorted(filter(None, studies), key=lambda study: -study.created)


def damaged() -> list[str]:
    files = workspace.folder("studies").glob("*/study.json")
    return sorted(file.parent.name for file in files if not _read_if_whole(file))


def load(name: str) -> StudyPlan:
    """The study with this id, or else the one with this name that was last asked for."""
    file = workspace.folder("studies") / name / "study.json"
    if file.parent.name == name and (study := _read_if_whole(file)):
        return study
    if name in damaged():
        raise UserError(
            f"The file of the study {name} is damaged. Make the same study again: "
            "its finished runs are kept, and are not trained twice."
        )
    studies = stored()
    for study in sorted(studies, key=lambda study: -max(study.created, study.requested)):
        if name and study.design.name == name:
            return study
    known = ", ".join(study.design.name or study.id for study in studies[:5]) or "none yet"
    raise UserError(f"There is no study {name!r} in {workspace.home()}. The latest are: {known}.")


def _read_if_whole(file: Path) -> StudyPlan | None:
    try:
        return _read(file, file.stat().st_mtime_ns)
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=256)
def _read(file: Path, _modified: int) -> StudyPlan:
    """Raises ValueError also if the study names something that this release does not have."""
    study = msgspec.json.decode(file.read_bytes(), type=StudyPlan)
    runs = study.runs.values()
    if study.design.task not in TASKS or study.design.kind not in KINDS:
        raise ValueError("an unknown task or kind")
    if not all(run.recipe in RECIPES and specs.is_known(run.architecture) for run in runs):
        raise ValueError("an unknown recipe or model")
    return study
