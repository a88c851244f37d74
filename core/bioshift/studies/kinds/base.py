"""What every kind of study provides. Other packages ask a kind, and never compare its name."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.corpora.model import SPLITS, CorpusInfo
from bioshift.errors import UserError
from bioshift.studies import type_mapping
from bioshift.studies.design import Design
from bioshift.studies.runs import Cell
from bioshift.tasks import TASKS
from bioshift.tasks.scorer import Measured
from bioshift.tasks.subsets import Subset
from bioshift.wording import abridged

# (model, source, target, score) -> that score in each resample, averaged over the seeds
Draws = dict[tuple[str, str, str, str], np.ndarray]
TypeMappings = dict[str, dict[str, str]]  # for each corpus, its own types -> shared types
# Settings that only some kinds take, and what to say of one that is misplaced.
MISPLACED = {
    "pooled": "Pooling needs a transfer study of at least two corpora.",
    "score_on": "Cross-validation scores each fold's own test split. Drop score_on.",
    "targets": "Only a transfer study has corpora that are targets alone. Drop them.",
    "sizes": "Only a learning curve has sizes. Drop them.",
}
# What a corpus trains on and is scored on, by a design's `score_on`.
SPLITS_BY_SCORING: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "test": (("train", "dev"), ("test",)),
    "dev": (("train",), ("dev",)),
    "all": (SPLITS, SPLITS),
}


class Slot(NamedTuple):
    """What every model of a study trains on once, and is then scored on."""

    source: str
    sources: tuple[Subset, ...]
    targets: dict[str, Subset]
    fold: int | None = None
    labelled: int | None = None
    folds: tuple["Slot", ...] = ()  # whose pooled predictions score the source itself


class StudyKind(ABC):
    name: str  # of its command, and in ids
    noun: str
    short_noun: str  # in a study's title
    label: str  # in the launch form
    purpose: str

    settings: tuple[str, ...] = ()  # the fields of a `Design` that not every kind takes
    keys: tuple[str, ...] = ()  # what tells its cells apart beside model, source, target and seed
    is_matrix = False  # every source is scored on every target, and its model is kept for use
    has_folds = False  # their spread takes the place of intervals, and they stop training early
    compares_models = True  # its in-corpus cells can be tested, also against external predictions

    # Names in `reporting.sections` and `reporting.sections.overview`.
    pages: Mapping[str, tuple[str, ...]]  # the sections that each page shows
    answers: tuple[str, ...]  # the Overview's, the main one first
    summary: str  # the section that a command prints as it ends

    def check(self, design: Design) -> None:
        for name, refusal in MISPLACED.items():
            value = getattr(design, name)
            if name not in self.settings and value and value != getattr(Design, name):
                raise UserError(refusal)

    @abstractmethod
    def slots(self, design: Design, corpora: dict[str, CorpusInfo]) -> Iterator[Slot]:
        """Everything that each model is trained on, with its targets."""

    def type_mappings(self, design: Design, mappings: TypeMappings) -> TypeMappings:
        """The mappings that its cells are scored with, given the corpora's own."""
        return mappings

    def resampled(self, cells: Mapping[Cell, Measured], weights: np.ndarray) -> Draws:
        """The scores that get an interval, for cells of one target.

        `weights` says how often each resample drew each document.
        """
        return {}

    def matrix_cells(self, cells: pd.DataFrame) -> pd.DataFrame:
        """The rows of `Results.cells` that are averaged into `Results.means`."""
        return cells

    def corpora_phrase(self, design: Design) -> str:
        to = f" to {abridged(design.targets)}" if design.targets else ""
        return f"{'from' if to else 'on'} {abridged(design.corpora)}{to}"

    @abstractmethod
    def scope(self, design: Design) -> str:
        """What was done with the models, in a phrase."""

    @abstractmethod
    def method(self, design: Design, cells: pd.DataFrame) -> str:
        """How the corpora were split, for a methods section."""

    def notes(self, design: Design) -> list[str]:
        """How the design limits what its scores mean."""
        if not design.max_train:
            return []
        return [f"Each model trained on at most {design.max_train:,} examples a corpus."]


def training_subset(design: Design, corpus: CorpusInfo, subset: Subset) -> Subset:
    return TASKS[design.task].subset(corpus, subset, design.is_paper, design.rule)


def scored_subset(design: Design, subset: Subset, *splits: str) -> Subset:
    limit = design.max_test
    return replace(subset, splits=splits, max_examples=limit, whole_documents=bool(limit))


def own_splits(
    design: Design, corpora: dict[str, CorpusInfo]
) -> tuple[dict[str, Subset], dict[str, Subset]]:
    """For each corpus the subset to train on, and for each corpus and target that to score on."""
    trained, scored = SPLITS_BY_SCORING[design.score_on]
    sources, targets = {}, {}
    for name, corpus in corpora.items():
        subset = training_subset(design, corpus, Subset(corpus.id, trained))
        if name in design.targets:
            targets[name] = scored_subset(design, subset, *SPLITS)
            continue
        missing = [s for s in ("train", *scored) if not corpus.documents.get(s)]
        if missing and scored != SPLITS:
            raise UserError(
                f"{name} is too small to have a {missing[0]} split. Add documents to it."
            )
        sources[name], targets[name] = subset, scored_subset(design, subset, *scored)
    return sources, targets


def fold_slots(design: Design, name: str, corpus: CorpusInfo, by_sentence: bool) -> Iterator[Slot]:
    for fold in range(design.folds):
        rest = Subset(corpus.id, ("train", "dev"), design.folds, fold, by_sentence)
        source = training_subset(design, corpus, rest)
        yield Slot(name, (source,), {name: scored_subset(design, source, "test")}, fold)


def shared_labels(design: Design, corpus: CorpusInfo) -> tuple[tuple[str, str], ...]:
    """`Subset.renamed`, for a model that trains on this corpus with others."""
    task = TASKS[design.task]
    mapping = type_mapping.for_labels(task).of(corpus) if task.maps_types else {}
    return tuple(sorted(mapping.items()))


def split_names(design: Design) -> tuple[str, str]:
    """The names of the splits that `own_splits` trains and scores on, for a methods section."""
    if design.score_on == "test":
        return "training and development splits", "test split"
    return "training split", "development split"
