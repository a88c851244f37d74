"""The rows behind a study's scores, as a user or another tool would check them."""

from collections.abc import Iterator

import pandas as pd

from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.scoring.columns import columns
from bioshift.studies.study import StudyPlan


def header(study: StudyPlan) -> list[str]:
    return [*_keys(study), "document", *study.task.scorer.prediction_columns]


def scored_rows(
    study: StudyPlan, baselines: bool = False, end_to_end: bool = False
) -> Iterator[pd.DataFrame]:
    """A table for each scored cell, with the columns of `header`. Ids are the files' own.

    With `end_to_end`, they are the rows of the strict score from raw text.
    """
    if end_to_end and not study.design.entities:
        raise UserError(f"{study.id} has no scores from raw text. Make it with --entities MODEL.")
    for column in columns(study):
        wanted = (cell for cell in column.cells if baselines or not cell.baseline)
        if cells := [cell for cell in wanted if not column.why_empty(cell)]:
            ids = pd.array([d.id for d in library.load(column.corpus_id).documents], "str")
            for cell in cells:
                evaluation, scorer = column.evaluation(cell), study.task.scorer
                raw = column.from_raw_text(cell, evaluation)
                if end_to_end and not raw:  # external predictions
                    continue
                rows = scorer.raw_rows(raw) if end_to_end and raw else scorer.rows(evaluation)
                keys = {key: getattr(cell, key) for key in _keys(study)}
                names = ids.take(rows["document"].to_numpy())
                yield rows.assign(document=names, **keys)[header(study)]


def _keys(study: StudyPlan) -> list[str]:
    return ["model", "source", "target", "seed", *study.kind.keys]
