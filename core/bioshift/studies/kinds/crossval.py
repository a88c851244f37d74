"""Cross-validation: score each model on folds of each corpus."""

from collections.abc import Iterator

import pandas as pd

from bioshift.corpora.model import CorpusInfo
from bioshift.studies.design import Design
from bioshift.studies.kinds.base import Slot, StudyKind, fold_slots
from bioshift.tasks import TASKS


class CrossValidation(StudyKind):
    name, noun, short_noun = "crossval", "cross-validation", "cross-validation"
    label = "Cross-validation"
    purpose = "Scores each model on folds of each corpus: which differences are real?"

    settings = ("folds",)
    keys = ("fold",)
    has_folds = True

    pages = {"compare": ("compare", "printed"), "overview": ("breakdown", "confusion", "raw")}
    answers = ("choice", "differ", "adaptation")
    summary = "scores"

    def slots(self, design: Design, corpora: dict[str, CorpusInfo]) -> Iterator[Slot]:
        for name, corpus in corpora.items():
            yield from fold_slots(design, name, corpus, _shuffles_sentences(design))

    def scope(self, design: Design) -> str:
        return f"in {design.folds}-fold cross-validation"

    def method(self, design: Design, cells: pd.DataFrame) -> str:
        units = "documents, keeping related documents together"
        units = "sentences" if _shuffles_sentences(design) else units
        return f"Each corpus was cross-validated in {design.folds} folds of {units}."

    def notes(self, design: Design) -> list[str]:
        leak = (
            "The paper's folds shuffle sentences, so one document feeds both training and test, "
            "and scores run high."
        )
        return [*([leak] if _shuffles_sentences(design) else []), *super().notes(design)]


def _shuffles_sentences(design: Design) -> bool:
    return design.is_paper and TASKS[design.task].paper_shuffles_sentences
