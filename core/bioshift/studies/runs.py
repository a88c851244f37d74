"""Runs, their evaluations and the cells that those fill, each named by its content."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import msgspec

from bioshift import workspace
from bioshift.corpora.model import POOL
from bioshift.models import specs
from bioshift.models.recipes import RECIPES, STANDARD
from bioshift.models.specs import ModelSpec
from bioshift.studies.checkpoints import Checkpoint
from bioshift.tasks.subsets import Subset

METHOD = 1  # raise it when the same settings would give another result


@dataclass(frozen=True)
class Run:
    """Everything that decides a trained model."""

    task: str
    architecture: str
    sources: tuple[Subset, ...]
    seed: int = 0
    protocol: str = "sound"
    recipe: str = STANDARD.name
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
        if frozen := RECIPES[self.recipe].frozen_share:
            settings["frozen"] = frozen
        return workspace.digest([METHOD, settings])

    @property
    def spec(self) -> ModelSpec:
        return specs.of_architecture(self.architecture)

    @property
    def is_paper(self) -> bool:
        return self.protocol == "paper"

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


class Cell(msgspec.Struct, frozen=True, omit_defaults=True):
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
    # In-corpus on all documents, these give the predictions, and its own run only the vectors.
    folds: tuple["Cell", ...] = ()
    tagger: "Cell | None" = None  # the entity model on the same documents
    raw: "Cell | None" = None  # its own run on the mentions that the tagger found

    def parts(self) -> Iterator["Cell"]:
        """All that its scores come from, itself included, each after what it needs."""
        yield from filter(None, (self.tagger, self, self.raw))
        for fold in self.folds:
            yield from fold.parts()

    @property
    def is_cross_validated(self) -> bool:
        """Whether it is scored in-corpus on all documents, each by a model that never saw it."""
        return self.source == self.target and "train" in self.subset.splits

    @property
    def on_own_types(self) -> bool:
        """Whether it is scored on all its corpus's types, and not only on shared ones."""
        return self.source == self.target and self.labelled is None

    @property
    def trained_on(self) -> str:
        """Its training data, in words."""
        if self.labelled:
            sample = f"{self.labelled:,} documents of {self.target}"
            return sample if self.source == self.target else f"{self.source} and {sample}"
        return f"all but {self.target}" if self.source == POOL else self.source


class Job(NamedTuple):
    """What a worker takes on at once: a run, and its targets by evaluation id."""

    id: str
    run: Run
    targets: dict[str, Subset]
    label: str
    baseline: bool
    needs: tuple[str, ...] = ()  # the jobs that find the mentions for some of its targets
