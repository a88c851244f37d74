"""The learning curve: ever more of the target's documents, with and without the source.

Its two ends are runs of the transfer matrix, and are shared with it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bioshift.corpora.model import CorpusInfo
from bioshift.errors import UserError
from bioshift.models import specs
from bioshift.models.names import ModelName
from bioshift.studies import steps, type_mapping
from bioshift.studies.design import Design
from bioshift.studies.kinds.base import (
    Draws,
    Slot,
    StudyKind,
    TypeMappings,
    own_splits,
    shared_labels,
    split_names,
)
from bioshift.studies.runs import Cell
from bioshift.tasks import TASKS
from bioshift.tasks.scorer import LEAD, Measured
from bioshift.wording import sentences

SIZES = (10, 50, 200)  # beside none and all


class LearningCurve(StudyKind):
    name, noun, short_noun, label = "curve", "learning curve", "learning curve", "Learning curve"
    purpose = "Trains on ever more of a target, with and without a source: annotate or transfer?"

    settings = ("score_on", "sizes")
    keys = ("labelled",)
    compares_models = False

    pages = {"transfer": ("curve",)}
    answers = ("curve",)
    summary = "curve"

    def check(self, design: Design) -> None:
        super().check(design)
        if len(design.corpora) != 2 or len(set(design.corpora)) != 2:
            raise UserError("A learning curve needs two corpora: a source, then another as target.")
        if design.score_on == "all":
            raise UserError("A learning curve trains on its target. Score on test or dev.")

    def slots(self, design: Design, corpora: dict[str, CorpusInfo]) -> Iterator[Slot]:
        (source, target), (sources, targets) = design.corpora, own_splits(design, corpora)
        from_source, whole, scored = sources[source], sources[target], {target: targets[target]}
        if from_source.corpus == whole.corpus:
            raise UserError(f"{source} and {target} are one corpus. Choose another source.")
        source_types, target_types = _shared_labels(design, corpora)
        total = sum(corpora[target].documents.get(split, 0) for split in whole.splits)
        sizes = (size for size in sorted(design.sizes or SIZES) if 0 < size < total)
        samples = {size: replace(whole, max_documents=size) for size in sizes}

        yield Slot(source, (from_source,), scored, labelled=0)
        for size, sample in (samples | {total: whole}).items():
            both = replace(sample, renamed=target_types), replace(from_source, renamed=source_types)
            yield Slot(source, both, scored, labelled=size)
            yield Slot(target, (sample,), scored, labelled=size)

    def type_mappings(self, design: Design, mappings: TypeMappings) -> TypeMappings:
        """Both curves are scored on the same types."""
        source, target = design.corpora
        shared = mappings[source].values()
        return mappings | {target: {k: v for k, v in mappings[target].items() if v in shared}}

    def resampled(self, cells: Mapping[Cell, Measured], weights: np.ndarray) -> Draws:
        """ "f1:N" at N target documents, and "gain:N", which the source adds there."""
        points: dict[int | None, dict[tuple[str, str, str], list[np.ndarray]]] = {}
        for cell, measured in cells.items():
            place = cell.model, cell.source, cell.target
            seeds = points.setdefault(cell.labelled, {}).setdefault(place, [])
            seeds.append(measured.tallies[LEAD].resampled(weights))
        draws: Draws = {}
        for size, curves in points.items():
            for (model, source, target), seeds in curves.items():
                draws[model, source, target, f"f1:{size}"] = scores = np.mean(seeds, axis=0)
                if source != target and (alone := curves.get((model, target, target))):
                    draws[model, source, target, f"gain:{size}"] = scores - np.mean(alone, axis=0)
        return draws

    def matrix_cells(self, cells: pd.DataFrame) -> pd.DataFrame:
        end = (cells.source == cells.target) * cells.labelled.max()
        return cells[cells.labelled == end].drop(columns="labelled")

    def corpora_phrase(self, design: Design) -> str:
        return f"from {' to '.join(design.corpora)}"

    def scope(self, design: Design) -> str:
        return "on ever more of the second corpus, with and without the first"

    def method(self, design: Design, cells: pd.DataFrame) -> str:
        (source, target), (trained, scored) = design.corpora, split_names(design)
        sizes = ", ".join(map(str, cells.labelled.unique()))
        types = " for the types that both annotate" if TASKS[design.task].maps_types else ""
        return sentences(
            f"Each model was trained on nested random samples ({sizes} documents) of the {trained} "
            f"of {target}, alone and together with {source}, and scored on the {scored} of "
            f"{target}{types}.",
            any(specs.of_name(ModelName.parse(model)).defaults for model in design.models)
            and "A network that trained on a small sample got more epochs, up to "
            f"{steps.MOST_SAMPLE_EPOCHS}, to reach about {steps.FEWEST_SAMPLE_STEPS} steps.",
        )

    def notes(self, design: Design) -> list[str]:
        found = [
            "With the source, a model trains on both corpora at once, each example counting once."
        ]
        if TASKS[design.task].maps_types:
            found.append("Every point is scored on the types that both corpora share.")
        if design.seeds == 1:
            found.append(
                "With one seed, each size is one sample of documents, and small samples vary "
                "widely. Use three seeds or more before you decide."
            )
        if design.max_train:
            found.append(f"Models trained on at most {design.max_train:,} examples of the source.")
        return found


def _shared_labels(
    design: Design, corpora: dict[str, CorpusInfo]
) -> list[tuple[tuple[str, str], ...]]:
    """`Subset.renamed` for the source and the target, when a model trains on both."""
    source, target = (shared_labels(design, corpus) for corpus in corpora.values())
    task = TASKS[design.task]
    if task.maps_types and set(dict(source).values()).isdisjoint(dict(target).values()):
        raise UserError(
            f"{' and '.join(corpora)} share no {type_mapping.for_labels(task).noun}. Choose "
            "another source, or map their types with `bioshift corpus map`."
        )
    return [source, target]
