"""The relations paper's two research questions, as far as a study can answer them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.scoring.paired import TIE
from bioshift.scoring.results import Results
from bioshift.stats.permutation import shuffles
from bioshift.stats.significance import Verdict
from bioshift.stats.transfer import comparable_score, relation_kinds
from bioshift.tasks.count_scores import ratio


@lru_cache(maxsize=8)
def studied_cells(results: Results) -> pd.DataFrame:
    """The cross-corpus cells that every model has, without the baseline unless it is alone.

    Adds the `relation` ("same", "other" or "") and the text `domain` ("same" or "other").
    """
    common = results.comparable("out").index.to_frame(index=False)
    cells = results.means[results.means.lead.notna()].merge(common)
    if (others := cells.model != results.about.baseline).any():
        cells = cells[others]
    domains = {name: facts.domain for name, facts in results.about.corpora.items()}
    same = cells.source.map(domains) == cells.target.map(domains)
    return cells.assign(
        relation=relation_kinds(results, cells), domain=np.where(same, "same", "other")
    )


class Overestimate(NamedTuple):
    """Whether in-corpus scores overestimate cross-corpus ones."""

    is_consistent: bool  # the mean is lower, and so are most cells
    mean_drop: float
    lower: int  # cells that are lower, by their whole interval if they have one
    cells: int
    models: int
    has_intervals: bool
    keeps_relation: bool  # in some cell, source and target annotate the same relation
    changes_relation: bool
    by_relation: (
        pd.DataFrame
    )  # the mean drop from the "same" and an "other", where a target has both


def overestimate(results: Results) -> Overestimate | None:
    """How far and how consistently cross-corpus cells drop. None if no cell has a drop."""
    cells = studied_cells(results)
    cells = cells[cells["drop"].notna().groupby([cells.source, cells.target]).transform("all")]
    if cells.empty:
        return None
    mean, has_intervals = cells["drop"].mean(), bool(cells.drop_high.notna().any())
    highest = cells.drop_high.dropna() if has_intervals else cells["drop"]
    lower, drops = int((highest < 0).sum()), cells.groupby(["target", "relation"])["drop"].mean()
    return Overestimate(
        bool(mean < 0 and lower > len(highest) / 2),
        mean,
        lower,
        len(highest),
        cells.model.nunique(),
        has_intervals,
        "same" in set(cells.relation),
        "other" in set(cells.relation),
        drops.unstack().reindex(columns=["same", "other"]).dropna(),
    )


class DomainEffect(NamedTuple):
    """The advantage of a source from the target's own text domain."""

    gap: float
    p: float  # one-sided
    floor: float
    relations: frozenset[str]  # of the cells, as `transfer.relation_kinds` names them
    gap_across_relations: float  # among the cells that change the relation

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(self.p, self.floor)


@lru_cache(maxsize=8)
def domain_effect(results: Results) -> DomainEffect | None:
    """Whether sources from the target's own text domain do better; None with no cross-corpus cell.

    It is untested unless some target has sources from both its own domain and another.
    """
    if (cells := studied_cells(results)).empty:
        return None
    relations, across = frozenset(cells.relation), np.nan
    if relations == {"same", "other"}:
        across = _advantage(results, cells[cells.relation == "other"])[0]
    return DomainEffect(*_advantage(results, cells), relations, across)


def _advantage(results: Results, cells: pd.DataFrame) -> tuple[float, float, float]:
    """The advantage of a same-domain source, its one-sided p, and the least p that was possible.

    Sources are compared on one target at a time, so that an easy target favours neither kind.
    Cells that share a corpus are not independent, so p comes from shuffling the corpora's domains.
    """
    names = results.corpora
    values = cells[comparable_score(results)]
    grid = values.groupby([cells.source, cells.target]).mean().unstack()
    scores = grid.reindex(index=names, columns=names).to_numpy(float)
    domains = pd.factorize(np.array([facts.domain for facts in results.about.corpora.values()]))[0]
    shuffled = domains[shuffles(len(names))]
    same, known = shuffled[:, :, None] == shuffled[:, None, :], np.isfinite(scores)
    near, far = (
        ratio(np.where(chosen, scores, 0).sum(axis=1), chosen.sum(axis=1))
        for chosen in (same & known, ~same & known)
    )
    gaps = ratio(np.nansum(near - far, axis=1), np.isfinite(near - far).sum(axis=1))
    if np.isnan(gaps[0]):
        return np.nan, np.nan, np.nan
    possible = gaps[np.isfinite(gaps)]
    p, least = (float(np.mean(possible >= bar - TIE)) for bar in (gaps[0], possible.max()))
    return float(gaps[0]), p, least
