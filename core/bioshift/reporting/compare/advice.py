"""The verdicts of a comparison, in sentences."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from bioshift.reporting.compare.verdicts import power_warning
from bioshift.stats.advice import SIMILAR_COST, Decider, Obstacle, Recommendation
from bioshift.stats.pairs import BETTER, EQUIVALENT, FoldRecord
from bioshift.stats.parents import Adaptation
from bioshift.stats.ranks import mean_ranks
from bioshift.stats.scores import Scores
from bioshift.wording import (
    capitalised,
    counted,
    duration,
    interval_text,
    listed,
    margin_text,
    p_clause,
    sentences,
    signed_points,
)

TEST_NAMES = {
    Decider.WILCOXON: "Wilcoxon's test",
    Decider.NEMENYI: "Nemenyi's test",
    Decider.FOLDS: "The cross-validation t-test",
    Decider.DOCUMENTS: "The paired test on its test documents",
}
ONE_SEED = (
    "With one seed, a test on documents is about these trained models, and not about their "
    "encoders or architectures. Add seeds for that."
)
OBSTACLES = {
    Obstacle.NO_SCORES: "There are no scores to compare yet.",
    Obstacle.ONE_MODEL: "Only {} has scores, so there is nothing to compare. Add a model.",
    Obstacle.NO_COMMON_CORPUS: "The models cannot be ranked, because no corpus has comparable "
    "scores for all of them. Fill in the missing scores, or leave out a model that lacks them.",
    Obstacle.IDENTICAL: "The models have identical scores, so none can be preferred. Check that "
    "they really are different models, and that they learned something.",
}


@dataclass(frozen=True)
class Advice:
    headline: str
    evidence: tuple[str, ...] = ()
    cost: str | None = None
    adaptation: tuple[str, ...] = ()
    model: str | None = None  # set only when the tests support the choice


def advise(
    scores: Scores, found: Recommendation | Obstacle, parents: Adaptation, margin: float
) -> Advice:
    """Which model to use and at what cost, and whether adapting an encoder paid."""
    if isinstance(found, Obstacle):
        return Advice(OBSTACLES[found].format(*scores.models))
    evidence = [_standing(scores, found.leader)]
    if found.beaten:
        test = TEST_NAMES[found.test]
        evidence.append(f"{test}, allowing for all pairs, puts it ahead of {listed(found.beaten)}.")
        if not scores.only_within:
            evidence.append("So it is likely to be better on a new corpus of their kind too.")
    if found.beaten_here and not scores.has_folds:
        evidence.append(
            f"On these corpora, the paired test on documents puts its mean ahead of "
            f"{listed(found.beaten_here)}. That it would be better on a new corpus is not shown."
        )
    how = "fold by fold" if scores.has_folds else "document by document"
    for rival, record in found.fold_records.items():
        if said := _fold_record(record):
            evidence.append(f"Against {rival}, {how}, it is {said}.")
    if not scores.duels.empty and (scores.duels.seeds == 1).any():
        evidence.append(ONE_SEED)
    headline = _choice(scores, found, margin)
    headline = f"In-corpus, {headline}" if scores.in_corpus_only else capitalised(headline)
    cost = _cost(scores, found.leader, found.close + found.unresolved or found.rivals[:1])
    return Advice(headline, tuple(evidence), cost, _adaptation(parents, margin, how), found.model)


def _choice(scores: Scores, found: Recommendation, margin: float) -> str:
    where = f" on {scores.complete.index[0]}" if len(scores.complete) == 1 else ""
    where = " on these corpora" if found.beaten_here else where
    if found.cheaper:
        return (
            f"use {found.cheaper}{where}: it is within {margin_text(margin)} of {found.leader}, "
            "which ranks first, and is cheaper to train."
        )
    clear = [rival for rival in found.beaten + found.beaten_here if rival not in found.close]
    claims = [f"is better than {listed(clear)}"] if clear else []
    claims += [f"is within {margin_text(margin)} of {listed(found.close)}"] if found.close else []
    if not (unresolved := found.unresolved):
        return f"use {found.leader}{where}: it {', and '.join(claims)}."
    few = len(unresolved) <= 3
    others = listed(unresolved, "or") if few else f"the other {len(unresolved)} models"
    return (
        f"the best guess{where} is {found.leader}: it {' and '.join(['ranks first', *claims])}, "
        f"but the tests do not separate it from {others}."
    )


def _fold_record(record: FoldRecord) -> str:
    """Such as "better on bc5cdr and chia"."""
    outcomes = {"better": record.better, "worse": record.worse, "equivalent": record.equivalent}
    return "; ".join(
        f"{outcome} on {'every corpus tested' if len(names) == record.tested else listed(names)}"
        for outcome, names in outcomes.items()
        if names
    )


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
    gap = signed_points(scores.means[leader] - scores.means[rival])
    return f"{times} The extra time changes the mean {scores.measure} by {gap} points."


def _size(scores: Scores, leader: str, alternatives: list[str]) -> str:
    if any(model not in scores.sizes for model in (leader, *alternatives)):
        return ""
    smallest = min(alternatives, key=lambda model: scores.sizes[model])
    if (ratio := scores.sizes[leader] / scores.sizes[smallest]) > 1:
        return f"By their sizes, {leader} does {ratio:.0f} times the arithmetic of {smallest}."
    return f"No close rival is smaller than {leader}, so none should cost less."


def _adaptation(found: Adaptation, margin: float, how: str) -> tuple[str, ...]:
    """A sentence on each adapted encoder, after one that sums them up."""
    said = [_summary(found.tests)] if len(found.tests) > 1 else []
    for test in found.tests.itertuples():
        record = found.fold_records.get(test.a)
        folds = record and _fold_record(record)
        said.append(
            sentences(
                _against_parent(test, margin), folds and f"{capitalised(how)}, it is {folds}."
            )
        )
    said += [power_warning(found.power)] if found.power else []
    return (
        *said,
        *(
            f"Whether {child} beat its parent is unknown: {parent} is not in this comparison."
            for child, parent in found.absent
        ),
    )


def _summary(tests: pd.DataFrame) -> str:
    winners = list(tests.loc[tests["winner"] == tests["a"], "a"])
    scope = f"Of the {len(tests)} adapted encoders whose parent is here"
    if not winners:
        return f"{scope}, none is shown to beat it."
    return f"{scope}, {listed(winners)} beat it."


def _against_parent(test: Any, margin: float) -> str:
    if test.verdict == BETTER:
        claim = f"{test.a} {'beat' if test.winner == test.a else 'is worse than'} its parent"
    elif test.verdict == EQUIVALENT:
        claim = f"{test.a} is equivalent, within {margin_text(margin)}, to its parent"
    else:
        claim = f"It is undecided whether {test.a} beat its parent"
    if pd.isna(test.p) or test.n < 2:
        return f"{claim}, {test.b}: {test.reason}."
    interval = interval_text(test.low, test.high, test.confidence)
    return (
        f"{claim}, {test.b}: {signed_points(test.difference)} points, interval {interval}, "
        f"corrected {p_clause(test.p_holm)}."
    )
