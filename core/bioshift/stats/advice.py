"""Which model to use, and at what cost, in plain sentences.

The leader is picked after seeing the scores, so every claim about it allows for all pairs of
models, not just for the leader's own.
"""

from dataclasses import dataclass

import pandas as pd

from bioshift.stats.pairs import (
    across_corpora,
    fold_record,
    pairs_of,
    power_warning,
    within_corpora,
)
from bioshift.stats.parents import against_parents
from bioshift.stats.ranks import mean_ranks, rank_models
from bioshift.stats.scores import Scores
from bioshift.stats.significance import ALPHA, settled
from bioshift.wording import counted, duration, listed, margin_text, points

# Training times closer than this differ as much from one run to the next.
SIMILAR_COST = 1.25


@dataclass(frozen=True)
class Advice:
    headline: str
    evidence: tuple[str, ...] = ()
    cost: str | None = None
    adaptation: tuple[str, ...] = ()
    model: str | None = None  # set only when the tests support the choice


def advise(scores: Scores, margin: float, t_test: str) -> Advice:
    if obstacle := _obstacle(scores):
        return Advice(obstacle)
    leader, *rivals = mean_ranks(scores.complete).index
    across = across_corpora(scores, pairs_of(scores), margin)
    within = within_corpora(scores, pairs_of(scores), margin, t_test)
    on_folds = scores.only_folds
    duels = _against(leader, within if on_folds else across).set_index("rival")
    fold_duels = _against(leader, within)

    beaten, test = _beaten(scores, leader, duels, on_folds or not power_warning(across))
    evidence = [_standing(scores, leader)]
    if beaten:
        evidence.append(f"{test}, allowing for all pairs, puts it ahead of {listed(beaten)}.")
    where = f" on {scores.complete.index[0]}" if len(scores.complete) == 1 else ""
    if not on_folds:
        for rival in (rival for rival in rivals if rival not in beaten):
            folds = fold_duels[fold_duels["rival"] == rival]
            if record := fold_record(folds, leader):
                evidence.append(f"Against {rival}, fold by fold, it is {record}.")
            if (folds["winner"] == leader).sum() == len(scores.corpora):
                beaten.append(rival)
                where = " on these corpora"  # folds say nothing of other corpora

    close = [rival for rival in rivals if duels.loc[rival, "within_margin"]]
    unresolved = [rival for rival in rivals if rival not in beaten + close]
    model, headline = _choice(scores, leader, beaten, close, unresolved, margin, where)
    if scores.in_domain_only:
        headline = f"In domain, {headline[0].lower()}{headline[1:]}"
    cost = _cost(scores, leader, close + unresolved or rivals[:1])
    return Advice(headline, tuple(evidence), cost, against_parents(scores, margin, t_test), model)


def _obstacle(scores: Scores) -> str | None:
    if not scores.models:
        return "There are no scores to compare yet."
    if len(scores.models) == 1:
        return f"Only {scores.models[0]} has scores, so there is nothing to compare. Add a model."
    if scores.complete.empty:
        return (
            "The models cannot be ranked, because no corpus has comparable scores for all of "
            "them. Fill in the missing scores, or leave out a model that lacks them."
        )
    table = settled(scores.complete)
    if (table == table[:, :1]).all():
        return (
            "The models have identical scores, so none can be preferred. Check that they really "
            "are different models, and that they learned something."
        )
    return None


def _against(model: str, tests: pd.DataFrame) -> pd.DataFrame:
    own = tests[(tests["a"] == model) | (tests["b"] == model)]
    return own.assign(rival=own["b"].where(own["a"] == model, own["a"]))


def _beaten(scores: Scores, leader: str, duels: pd.DataFrame, able: bool) -> tuple[list[str], str]:
    """The rivals that one test puts behind the leader. The table's size alone picks the test."""
    if not able and (ranking := rank_models(scores.complete)):
        p_values = ranking.nemenyi[leader]
        return list(p_values.index[p_values < ALPHA]), "Nemenyi's test"
    test = "The cross-validation t-test" if scores.only_folds else "Wilcoxon's test"
    return list(duels.index[duels["winner"] == leader]), test


def _standing(scores: Scores, leader: str) -> str:
    table, means = scores.complete, scores.means
    score = f"{100 * means[leader]:.1f}"
    if len(table) == 1:
        return f"On {table.index[0]}, {leader} scores {score} ({scores.measure})."
    rank, top = mean_ranks(table)[leader], means.idxmax()
    aside = (
        f" ({top} has the highest, {100 * means[top]:.1f})" if means[top] > means[leader] else ""
    )
    return (
        f"Over {counted(len(table), 'corpus')}, {leader} has a mean rank of {rank:.2f} and a mean "
        f"{scores.measure} of {score}{aside}."
    )


def _choice(
    scores: Scores,
    leader: str,
    beaten: list[str],
    close: list[str],
    unresolved: list[str],
    margin: float,
    where: str,
) -> tuple[str | None, str]:
    seconds = scores.seconds
    cheapest = seconds.reindex(close).dropna().sort_values().head(1)
    if leader in seconds and (cheapest * SIMILAR_COST < seconds[leader]).any():
        return cheapest.index[0], (
            f"Use {cheapest.index[0]}{where}: it is within {margin_text(margin)} of {leader}, "
            "which ranks first, and is cheaper to train."
        )
    clear = [rival for rival in beaten if rival not in close]
    claims = [f"is better than {listed(clear)}"] if clear else []
    claims += [f"is within {margin_text(margin)} of {listed(close)}"] if close else []
    if not unresolved:
        return leader, f"Use {leader}{where}: it {', and '.join(claims)}."
    few = len(unresolved) <= 3
    others = listed(unresolved, "or") if few else f"the other {len(unresolved)} models"
    return None, (
        f"The best guess{where} is {leader}: it {' and '.join(['ranks first', *claims])}, but the "
        f"tests do not separate it from {others}."
    )


def _cost(scores: Scores, leader: str, alternatives: list[str]) -> str:
    seconds = scores.seconds
    timed = seconds.reindex(alternatives).dropna()
    if leader not in seconds or timed.empty:
        return f"No training times were recorded. {_size(scores, leader, alternatives)}".strip()
    rival = timed.idxmin()
    times = (
        f"A run of {leader} takes {duration(seconds[leader])} to train, and one of {rival} "
        f"{duration(timed[rival])}."
    )
    if seconds[leader] <= timed[rival] * SIMILAR_COST:
        return f"{times} Cost gives no reason to prefer {rival}."
    gap = points(scores.means[leader] - scores.means[rival])
    return f"{times} The extra time changes the mean {scores.measure} by {gap} points."


def _size(scores: Scores, leader: str, alternatives: list[str]) -> str:
    if any(model not in scores.sizes for model in (leader, *alternatives)):
        return ""
    smallest = min(alternatives, key=lambda model: scores.sizes[model])
    if (ratio := scores.sizes[leader] / scores.sizes[smallest]) > 1:
        return f"By their sizes, {leader} does {ratio:.0f} times the arithmetic of {smallest}."
    return f"No close rival is smaller than {leader}, so none should cost less."
