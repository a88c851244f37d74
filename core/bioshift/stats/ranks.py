"""All models at once: Friedman's test on their ranks, and Nemenyi's on each pair of them."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
import pandas as pd

from bioshift.stats import significance
from bioshift.stats.scores import Scores
from bioshift.stats.significance import ALPHA, Friedman, Verdict


@dataclass(frozen=True, eq=False)
class Ranking:
    mean_ranks: pd.Series  # best first
    corpora: int
    friedman: Friedman
    nemenyi: pd.DataFrame  # model x model p-values, in the order of `mean_ranks`
    critical_difference: float

    @property
    def verdict(self) -> Verdict:
        """What Friedman's test showed."""
        return Verdict.of(self.friedman.p, self.friedman.floor)

    @property
    def separated(self) -> int | None:
        """How many pairs Nemenyi's test separates. None if it could not have separated any."""
        if self.critical_difference >= len(self.mean_ranks) - 1:
            return None
        return int((self.nemenyi.to_numpy() < ALPHA).sum()) // 2

    @property
    def bars(self) -> list[list[str]]:
        """Each largest set of models of which Nemenyi's test separates no two."""
        runs = significance.unseparated_runs(self.nemenyi.to_numpy())
        return [list(self.mean_ranks.index[first : last + 1]) for first, last in runs]


def mean_ranks(table: pd.DataFrame) -> pd.Series:
    """The models of a complete table, best first; the higher mean score breaks a tie in rank."""
    ranks = significance.ranks_by_corpus(table).mean(axis=0)
    order = np.lexsort((-table.mean().to_numpy(), significance.settled(ranks)))
    return pd.Series(ranks, index=table.columns).iloc[order]


class Unranked(StrEnum):
    FEW_MODELS = auto()
    FEW_CORPORA = auto()
    IDENTICAL = auto()


def why_unranked(table: pd.DataFrame) -> Unranked | None:
    """Why Friedman's test does not apply to a complete corpus x model table, if it does not."""
    corpora, models = table.shape
    if models < 3:
        return Unranked.FEW_MODELS
    if corpora < 2:
        return Unranked.FEW_CORPORA
    return None if np.ptp(significance.settled(table), axis=1).any() else Unranked.IDENTICAL


def rank_models(table: pd.DataFrame) -> Ranking | None:
    """Test a complete corpus x model table; None if it cannot be, as `why_unranked` says."""
    if why_unranked(table):
        return None
    ranks, (corpora, models) = mean_ranks(table), table.shape
    p_values = pd.DataFrame(significance.nemenyi(ranks, corpora), ranks.index, ranks.index)
    gap = significance.critical_difference(models, corpora)
    return Ranking(ranks, corpora, significance.friedman(table), p_values, gap)


def by_domain(scores: Scores) -> pd.DataFrame:
    """One test for each text domain's corpora: of all models, and of that domain's own models."""
    rows = []
    corpus_domains = scores.complete.index.map(lambda corpus: scores.corpus_domains.get(corpus))
    for domain in corpus_domains.dropna().unique():
        table = scores.complete[corpus_domains == domain]
        own = [model for model in scores.models if scores.model_domains.get(model) == domain]
        rows.append({"domain": domain, "among": "all models", **_group_test(table)})
        if 1 < len(own) < len(scores.models):
            rows.append({"domain": domain, "among": f"{domain} models", **_group_test(table[own])})
    columns = ["domain", "among", "corpora", "models", "first", "test", "p", "p_floor"]
    groups = pd.DataFrame(rows, columns=columns)
    return groups.assign(
        p_holm=significance.holm(groups["p"]), p_floor=significance.holm(groups["p_floor"])
    )


def _group_test(table: pd.DataFrame) -> dict[str, object]:
    corpora, models = table.shape
    ranks = mean_ranks(table)
    first = ", ".join(ranks.index[ranks == ranks.min()]) if ranks.nunique() > 1 else "a tie"
    facts = {"corpora": corpora, "models": models, "first": first, "test": "none"}
    if models == 2 and corpora > 1:
        p = significance.wilcoxon(table.iloc[:, 0] - table.iloc[:, 1]).p
        return facts | {"test": "Wilcoxon", "p": p, "p_floor": significance.wilcoxon_floor(corpora)}
    if why_unranked(table):
        return facts
    test = significance.friedman(table)
    return facts | {"test": "Friedman", "p": test.p, "p_floor": test.floor}
