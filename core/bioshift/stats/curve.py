"""Annotate or transfer? Scores by the number of target documents, with and without the source."""

from typing import NamedTuple

import pandas as pd

from bioshift.scoring.results import Results

MEETING = 0.01  # the curves have met once the source adds no more F1 than this


def curve_points(results: Results, model: str) -> pd.DataFrame:
    """By target documents: `with_source`, `alone` and the `gain`, each with `_low` and `_high`.

    Scores are means over the finished seeds. With no document there is no model `alone`.
    """
    source, target = results.about.design.corpora
    cells = results.runs[results.runs.model == model]
    means = cells.groupby(["labelled", "source"]).lead.mean().unstack()
    table = pd.DataFrame({"with_source": means[source], "alone": means[target]})
    table["gain"] = table.with_source - table.alone
    known = results.intervals[results.intervals.model == model]
    for name, corpus, score in (
        ("with_source", source, "f1"),
        ("alone", target, "f1"),
        ("gain", source, "gain"),
    ):
        ends = known[known.source == corpus].set_index("score")[["low", "high"]].astype(float)
        ends = ends.reindex([f"{score}:{size}" for size in table.index])
        table[[f"{name}_low", f"{name}_high"]] = ends.to_numpy()
    return table.set_axis(table.index.astype(int))


def leading_model(results: Results) -> str:
    """The first model that was asked for, among those that have a score."""
    scored = set(results.cells.model[results.cells.f1.notna()])
    return min(results.models, key=lambda model: model not in scored)


class Meeting(NamedTuple):
    """Where the two curves meet, in documents of the target."""

    ahead_until: int | None  # the largest size at which the source adds more than `MEETING`
    met_by: int | None  # the next size, if there is one
    is_doubtful: bool  # that last lead could be chance
    source_alone: float  # the score with no target document
    worth: int | None  # the first size at which the target alone reaches that


def meeting(table: pd.DataFrame) -> Meeting | None:
    """Where the curves in a table of `curve_points` meet. None if no size has both scores."""
    if (both := table.dropna(subset="gain")).empty:
        return None
    ahead = max(both.index[both.gain > MEETING], default=None)
    source_alone = table.with_source[0]
    return Meeting(
        ahead,
        min(both.index[both.index > (ahead or 0)], default=None),
        ahead is not None and bool(both.gain_low[ahead] <= 0),
        source_alone,
        min(table.index[table.alone >= source_alone], default=None),
    )
