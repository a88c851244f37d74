"""A ready-made design for a first look."""

from collections.abc import Sequence

from bioshift.studies.design import Design
from bioshift.studies.kinds import KINDS
from bioshift.tasks import TASKS

SAMPLES = ("sample-abstracts", "sample-notes", "sample-posts")
QUICK_FOLDS = 3
# Examples for all of one model's runs together, however many corpora there are.
QUICK_TRAINING = 6_000
QUICK_SCORING = 15_000


def quick(corpora: Sequence[str], task: str = Design.task, kind: str = Design.kind) -> Design:
    """Small models on a sample of each corpus: a few minutes at most on two cores."""
    preset, has_folds, count = TASKS[task].quick, KINDS[kind].has_folds, max(len(corpora), 1)
    runs = count * QUICK_FOLDS if has_folds else count
    cells = runs if has_folds else count * count
    return Design(
        kind,
        task,
        tuple(corpora),
        preset.models,
        folds=QUICK_FOLDS if has_folds else Design.folds,
        epochs=preset.epochs,
        max_train=QUICK_TRAINING // runs,
        max_test=QUICK_SCORING // cells,
        vectors=preset.vectors,
    )
