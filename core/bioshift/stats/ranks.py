"""All models at once: Friedman's test on their ranks, and Nemenyi's on each pair of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bioshift.stats import significance
from bioshift.stats.scores import Scores
from bioshift.stats.significance import ALPHA, Friedman
from bioshift.wording import counted, p_clause


@dataclass(frozen=True, eq=False)
class Ranking:
    mean_ranks: pd.Series  # best first
    corpora: int
    friedman: Friedman
    nemenyi: pd.DataFrame  # model x model p-values, in the order of `mean_ranks`
    critical_difference: float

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


def _why_unranked(table: pd.DataFrame) -> str | None:
    corpora, models = table.shape
    if models < 3:
        return f"Friedman's test needs three models, and this comparison has {models}."
    if corpora < 2:
        return (
            "Friedman's test needs two corpora on which every model has a score, and this "
            f"comparison has {corpora or 'none'}."
        )
    if not np.ptp(significance.settled(table), axis=1).any():
        return "The models have identical scores on every corpus, so there are no ranks to test."
    return None


def rank_models(table: pd.DataFrame) -> Ranking | None:
    """Test a complete corpus x model table; None if it cannot be, as `friedman_finding` says."""
    if _why_unranked(table):
        return None
    ranks, (corpora, models) = mean_ranks(table), table.shape
    p_values = pd.DataFrame(significance.nemenyi(ranks, corpora), ranks.index, ranks.index)
    gap = significance.critical_difference(models, corpora)
    return Ranking(ranks, corpora, significance.friedman(table), p_values, gap)


def friedman_finding(table: pd.DataFrame) -> str:
    if reason := _why_unranked(table):
        return reason
    test, (corpora, models) = significance.friedman(table), table.shape
    scope = f"the {models} models over {counted(corpora, 'corpus')} ({p_clause(test.p)})"
    if test.p < ALPHA:
        return f"Friedman's test finds a difference among {scope}."
    if test.floor >= ALPHA:
        return (
            f"Friedman's test cannot tell apart {scope}, and could not have reached significance: "
            f"the same order on every corpus would give {p_clause(test.floor)}."
        )
    return f"Friedman's test finds no difference among {scope}. That does not show them equal."


def nemenyi_finding(ranking: Ranking) -> str:
    models, gap = len(ranking.mean_ranks), ranking.critical_difference
    rule = f"Nemenyi's test separates two models whose mean ranks differ by more than {gap:.2f}"
    if gap >= models - 1:
        return (
            f"{rule}, which {models} models cannot do. It could not have reached significance "
            f"with {counted(ranking.corpora, 'corpus')}."
        )
    separated = int((ranking.nemenyi.to_numpy() < ALPHA).sum()) // 2
    return (
        f"{rule}. That holds for {separated or 'none'} of the {models * (models - 1) // 2} pairs."
    )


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
    if _why_unranked(table):
        return facts
    test = significance.friedman(table)
    return facts | {"test": "Friedman", "p": test.p, "p_floor": test.floor}
