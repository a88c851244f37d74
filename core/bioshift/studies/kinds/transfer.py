"""The transfer matrix: train on each corpus, and score on all of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bioshift.corpora.model import POOL, CorpusInfo
from bioshift.errors import UserError
from bioshift.studies.design import Design
from bioshift.studies.kinds.base import (
    MISPLACED,
    Draws,
    Slot,
    StudyKind,
    fold_slots,
    own_splits,
    shared_labels,
    split_names,
)
from bioshift.studies.runs import Cell
from bioshift.tasks.scorer import LEAD, Measured
from bioshift.tasks.subsets import fold_splits, groups
from bioshift.wording import all_listed, sentences


class TransferMatrix(StudyKind):
    name, noun, short_noun, label = "transfer", "transfer study", "transfer", "Transfer matrix"
    purpose = (
        "Trains on each corpus and scores on all of them: how far do cross-corpus scores fall?"
    )

    settings = ("score_on", "pooled", "targets")
    is_matrix = True

    pages = {
        "transfer": (
            *("matrix", "drop", "ranking", "questions", "raw", "classes", "annotated"),
            *("types", "confusion", "unseen", "mapping", "printed"),
        ),
        "shift": ("shift",),
        "compare": ("compare",),
    }
    answers = (
        "gap",
        "best",
        "raw",
        "overestimate",
        "domain",
        "distance",
        "pooling",
        "unseen",
        "ceiling",
    )
    summary = "matrix"

    def check(self, design: Design) -> None:
        super().check(design)
        if design.pooled and len(set(design.corpora)) < 2:
            raise UserError(MISPLACED["pooled"])
        if design.pooled and POOL in design.all_corpora:
            raise UserError(
                f"{POOL!r} names the pooled source. Import the corpus under another name."
            )

    def slots(self, design: Design, corpora: dict[str, CorpusInfo]) -> Iterator[Slot]:
        sources, targets = own_splits(design, corpora)
        for name, subset in sources.items():
            folds = []
            if design.score_on == "all":
                fold_splits(groups(subset.corpus), design.folds, 0)  # refuses too small a corpus
                # Uncut, since any document may be among those that are scored.
                folds = [*fold_slots(replace(design, max_test=None), name, corpora[name], False)]
            yield Slot(name, (subset,), targets, folds=tuple(folds))
        if not design.pooled:
            return
        for name, subset in sources.items():  # a pool needs one set of labels
            sources[name] = replace(subset, renamed=shared_labels(design, corpora[name]))
        for target, subset in targets.items():
            others = (source for name, source in sources.items() if name != target)
            yield Slot(POOL, tuple(sorted(others, key=lambda s: s.corpus)), {target: subset})

    def resampled(self, cells: Mapping[Cell, Measured], weights: np.ndarray) -> Draws:
        """Every score, and the drop from the target's own model."""
        by_seed = defaultdict(list)
        for cell, measured in cells.items():
            draws = {name: tally.resampled(weights) for name, tally in measured.tallies.items()}
            if "own_f1" in draws:
                draws["drop"] = draws[LEAD] - draws.pop("own_f1")
            for name, values in draws.items():
                by_seed[cell.model, cell.source, cell.target, name].append(values)
        return {key: np.mean(seeds, axis=0) for key, seeds in by_seed.items()}

    def scope(self, design: Design) -> str:
        return "trained on each corpus and tested on all"

    def method(self, design: Design, cells: pd.DataFrame) -> str:
        trained, scored = split_names(design)
        how = f"one corpus's {trained} and scored on the {scored} of every corpus"
        if design.score_on == "all":
            how = (
                "the whole of one corpus and scored on the whole of every other. In-corpus scores "
                f"pool the predictions of a {design.folds}-fold cross-validation by document"
            )
        return sentences(
            f"Each model was trained on {how}.",
            design.targets
            and f"No model was trained on {all_listed(design.targets)}, which was scored whole.",
            design.pooled
            and "For each target, it was also trained on all the other corpora together "
            "(leave-one-corpus-out).",
        )
