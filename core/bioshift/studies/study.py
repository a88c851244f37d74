"""A planned study: its runs, its cells and their ids, and how it is kept in the workspace."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from bioshift import workspace
from bioshift.corpora.model import CorpusInfo
from bioshift.errors import UserError
from bioshift.studies.catalogue import FAST_FROZEN_SHARE
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.design import Design
from bioshift.tasks.subsets import Subset

METHOD = 1  # raise it when the same settings would give another result
POOL = "others"  # the source of a pooled cell


@dataclass(frozen=True)
class Run:
    """Everything that decides a trained model."""

    task: str
    architecture: str
    sources: tuple[Subset, ...]
    seed: int = 0
    protocol: str = "sound"
    recipe: str = "standard"
    checkpoint: Checkpoint | None = None  # the encoder, or the word vectors
    epochs: int | None = None  # None for a neural model: found by early stopping on dev
    lr: float | None = None
    batch_size: int | None = None

    @cached_property
    def id(self) -> str:
        settings = msgspec.to_builtins(self)
        settings["sources"] = list(map(_stated, self.sources))
        if self.checkpoint and self.checkpoint.revision:  # a moved folder is the same model
            settings["checkpoint"] = self.checkpoint.revision
        if self.recipe == "fast":
            settings["frozen"] = FAST_FROZEN_SHARE
        return workspace.digest([METHOD, settings])

    @property
    def is_fold(self) -> bool:
        return self.sources[0].folds > 0


def _stated(subset: Subset) -> dict[str, object]:
    """Leaves defaults out, so that a new kind of setting changes no id."""
    return {
        key: value for key, value in vars(subset).items() if value != getattr(Subset, key, None)
    }


def evaluation_id(run: Run, target: Subset) -> str:
    return workspace.digest([run.id, _stated(target)])


class Cell(msgspec.Struct, frozen=True):
    """One run scored on one target. Models and corpora are named as the user typed them."""

    model: str
    source: str
    target: str
    seed: int
    fold: int | None
    baseline: bool  # added for comparison, not asked for
    run: str
    evaluation: str
    subset: Subset = msgspec.field(name="part")
    labelled: int | None = None  # in a learning curve: the target documents that it trained on

    @property
    def on_own_types(self) -> bool:
        """Whether an entity cell is scored on all its corpus's types, or on shared ones."""
        return self.source == self.target and self.labelled is None


class Job(NamedTuple):
    """What a worker takes on at once: a run, and its targets by evaluation id."""

    id: str
    run: Run
    targets: dict[str, Subset]
    label: str
    baseline: bool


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
    def title(self) -> str:
        design = self.design
        kind = {"crossval": "cross-validation", "curve": "learning curve"}.get(design.kind)
        on = f"from {' to '.join(design.corpora)}" if design.kind == "curve" else ""
        on = on or f"on {_some(design.corpora)}"
        task = {"relations": "Relation", "entities": "Entity"}[design.task]
        return design.name or f"{task} {kind or design.kind}: {_some(design.models)} {on}"

    @property
    def folder(self) -> Path:
        return workspace.folder("studies") / self.id

    @property
    def result_ids(self) -> set[str]:
        return {*self.runs, *(cell.evaluation for cell in self.cells)}

    def jobs(self) -> list[Job]:
        jobs: dict[str, Job] = {}
        for cell in self.cells:
            if cell.run not in jobs:
                jobs[cell.run] = Job(
                    cell.run, self.runs[cell.run], {}, self._label(cell), cell.baseline
                )
            jobs[cell.run].targets[cell.evaluation] = cell.subset
        return list(jobs.values())

    def _label(self, cell: Cell) -> str:
        source = f"all but {cell.target}" if cell.source == POOL else cell.source
        if cell.labelled:
            sample = f"{cell.labelled:,} documents of {cell.target}"
            source = sample if cell.source == cell.target else f"{source} and {sample}"
        fold = "" if cell.fold is None else f", fold {cell.fold + 1}"
        seed = f", seed {cell.seed}" if self.design.seeds > 1 else ""
        return f"{cell.model} on {source}{fold}{seed}"

    def save(self) -> None:
        """A study that is already stored keeps its date."""
        file, study = self.folder / "study.json", self
        if (earlier := _read_if_whole(file)) and earlier.created != self.created:
            study = replace(self, created=earlier.created, requested=self.created)
        self.folder.mkdir(exist_ok=True)
        with workspace.staged(file) as draft:
            draft.write_bytes(msgspec.json.encode(study))


def _some(names: tuple[str, ...]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"


def stored() -> list[StudyPlan]:
    """The workspace's studies, newest first. One whose file is damaged is passed over."""
    studies = map(_read_if_whole, workspace.folder("studies").glob("*/study.json"))
    return sorted(filter(None, studies), key=lambda study: -study.created)


def damaged() -> list[str]:
    files = workspace.folder("studies").glob("*/study.json")
    return sorted(file.parent.name for file in files if not _read_if_whole(file))


def load(name: str) -> StudyPlan:
    """By id, or the study with that name that was last asked for."""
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
    known = ", ".join(study.id for study in studies[:5]) or "none yet"
    raise UserError(f"There is no study {name!r} in {workspace.home()}. The latest are: {known}.")


def _read_if_whole(file: Path) -> StudyPlan | None:
    try:
        return _read(file, file.stat().st_mtime_ns)
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=256)
def _read(file: Path, _modified: int) -> StudyPlan:
    return msgspec.json.decode(file.read_bytes(), type=StudyPlan)
