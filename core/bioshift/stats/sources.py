"""Whether measures of distance between corpora predicted which source was best."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.stats.permutation import FEWEST_CORPORA, shuffles, spearman
from bioshift.stats.significance import ALPHA, Verdict, holm


def track_record(cells: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """How well each measure ordered the sources of each target.

    `cells` has `source`, `target`, `score`, and a column for each measure, with `mean_rank` last.
    `names` are the corpora.

    `rho` is Spearman's within targets, over `cells`, and is negative if nearer sources score
    higher. `p` is two-sided, from shuffling the corpora, and is NaN with too few of them. The
    nearest source was the best for `hits` of `targets`, and `loss` behind it on average; a random
    source is `random_loss` behind.
    """
    rows = {}
    for measure in cells.columns.drop(["source", "target", "score"]):
        usable = cells.dropna(subset=[measure, "score"])
        usable = usable[usable.target.duplicated(keep=False)]
        if not usable.empty:
            rows[measure] = _correlation(cells, usable, measure, names) | _choices(usable, measure)
    table = pd.DataFrame.from_dict(rows, orient="index")
    if len(table) == 2:  # the mean rank of one measure is that measure
        table = table.drop(index="mean_rank")
    if not table.empty:
        tested = table.p.dropna()
        table["p_holm"] = pd.Series(holm(tested) if len(tested) else [], tested.index, float)
    return table


class Trust(NamedTuple):
    verdict: Verdict
    predictive: list[str]  # the measures by which nearer sources scored significantly higher
    best: str | None  # of those that were tested


def trust(record: pd.DataFrame) -> Trust | None:
    """Whether any measure in a `track_record` predicts the scores. None if too few cells differ."""
    if record.empty or record.rho.isna().all():
        return None
    if record.p.isna().all():
        return Trust(Verdict.UNTESTED, [], None)
    predictive = record[(record.p_holm < ALPHA) & (record.rho < 0)]
    if predictive.empty:
        return Trust(Verdict.UNDECIDED, [], record.dropna(subset="p").rho.idxmin())
    return Trust(Verdict.SIGNIFICANT, list(predictive.index), predictive.rho.idxmin())


def _correlation(
    cells: pd.DataFrame, usable: pd.DataFrame, measure: str, names: list[str]
) -> dict[str, float]:
    names = [name for name in names if name in {*usable.source, *usable.target}]
    grid = cells.pivot(index="source", columns="target", values=measure)
    distances = grid.reindex(index=names, columns=names).to_numpy(float)
    is_whole = np.isfinite(distances).sum() == len(names) * (len(names) - 1)
    can_test = len(names) >= FEWEST_CORPORA and is_whole
    orders = shuffles(len(names)) if can_test else np.arange(len(names))[None]
    source, target = (pd.Index(names).get_indexer(usable[end]) for end in ("source", "target"))
    shuffled = distances[orders[:, source], orders[:, target]]
    return spearman(shuffled, usable.score.to_numpy(float), target)._asdict()


def _choices(cells: pd.DataFrame, measure: str) -> dict[str, float]:
    """Sources that tie as nearest count equally."""
    by_target = cells.groupby("target")
    loss = by_target.score.transform("max") - cells.score
    nearest = cells[measure] == by_target[measure].transform("min")
    return {
        "targets": by_target.ngroups,
        "hits": int((loss[nearest].groupby(cells.target).max() == 0).sum()),
        "loss": loss[nearest].groupby(cells.target).mean().mean(),
        "random_loss": loss.groupby(cells.target).mean().mean(),
    }
