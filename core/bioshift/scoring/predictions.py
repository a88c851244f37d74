"""The rows behind a study's scores, as a user or another tool would check them."""

from collections.abc import Iterator

import pandas as pd

from bioshift.corpora import library
from bioshift.scoring.columns import columns
from bioshift.studies.study import StudyPlan


def header(study: StudyPlan) -> list[str]:
    return [*_keys(study), "document", *study.task.scorer.prediction_columns]


def scored_rows(study: StudyPlan, baselines: bool = False) -> Iterator[pd.DataFrame]:
    """A table for each scored cell, with the columns of `header`. Ids are the files' own."""
    for column in columns(study):
        wanted = (cell for cell in column.cells if baselines or not cell.baseline)
        if cells := [cell for cell in wanted if not column.why_empty(cell)]:
            ids = pd.array([d.id for d in library.load(column.corpus_id).documents], "str")
            for cell in cells:
                rows = study.task.scorer.rows(column.evaluation(cell))
                keys = {key: getattr(cell, key) for key in _keys(study)}
                names = ids.take(rows["document"].to_numpy())
                yield rows.assign(document=names, **keys)[header(study)]


def _keys(study: StudyPlan) -> list[str]:
    return ["model", "source", "target", "seed", *study.kind.keys]
