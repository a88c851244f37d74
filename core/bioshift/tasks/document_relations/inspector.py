"""A document-level model's errors: whole documents, with the strongest mentions marked."""

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.tasks.scorer import Evaluation
from bioshift.tasks.typed_relations.inspector import TypedInspector


class ConceptInspector(TypedInspector):
    buckets = {**TypedInspector.buckets, "length": "Words in the document"}

    def items(self, evaluation: Evaluation) -> pd.DataFrame:
        return _whole(evaluation, super().items(evaluation))

    def located(self, evaluation: Evaluation, sample: pd.DataFrame) -> pd.DataFrame:
        return _whole(evaluation, super().located(evaluation, sample))


def _whole(evaluation: Evaluation, rows: pd.DataFrame) -> pd.DataFrame:
    lengths = [len(each.text) for each in library.load(evaluation.subset.corpus).documents]
    return rows.assign(start=0, end=np.array(lengths)[rows.document.to_numpy(np.int64)])
