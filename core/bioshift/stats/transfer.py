"""How far cross-corpus scores fall below in-corpus ones, and which model transfers best."""

from collections.abc import Iterable
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.models.recipes import RECIPES, STANDARD, Recipe
from bioshift.scoring.results import Results
from bioshift.stats.significance import Verdict

SAME_SCORE = 0.01  # scores that lie this close are the same in practice


def cells_of(results: Results, model: str, kind: str) -> pd.DataFrame:
    """The model's scored "in", "out" or "pooled" cells, averaged over seeds."""
    means = results.means
    return means[(means.model == model) & (means.kind == kind) & means.lead.notna()]


def relation_kinds(results: Results, cells: pd.DataFrame) -> np.ndarray:
    """Whether source and target annotate the "same" relation or an "other"; "" if unknown."""
    meanings = {name: facts.meaning.casefold() for name, facts in results.about.corpora.items()}
    source, target = (
        np.array([meanings.get(name, "") for name in cells[end]], str)
        for end in ("source", "target")
    )
    known = (source != "") & (target != "") & (cells.kind == "out") & results.task.relates_mentions
    return np.where(known, np.where(source == target, "same", "other"), "")


@lru_cache(maxsize=8)
def ranking(results: Results) -> pd.DataFrame:
    """Models by their mean lead, as `f1`, over the cross-corpus `cells` that all have, best first.

    `own_f1` is the mean of the targets' own models for the same cells. `gap` is the paired
    difference from the first, which the model `wins` against in that many cells. Where some
    cells keep the relation and others change it, `same` and `other` are their means.
    """
    wide = results.comparable("out")
    if wide.empty:
        return pd.DataFrame(columns=["f1", "own_f1", "drop"], dtype=float)
    wide = wide[wide.mean().sort_values(ascending=False, kind="stable").index]
    own = results.means.pivot(index=["source", "target"], columns="model", values="own_f1")
    gaps = wide.sub(wide.iloc[:, 0], axis=0)
    table = pd.DataFrame({"f1": wide.mean(), "gap": gaps.mean(), "wins": (gaps > 0).sum()})
    table["own_f1"] = own.loc[wide.index].mean(skipna=False)
    table["drop"] = table.f1 - table.own_f1
    known = results.gaps.reindex(columns=["model", "against", "low", "high"]).set_index("model")
    for prefix, against in (("", ""), ("gap_", table.index[0])):
        ends = known[known.against == against].reindex(table.index)
        table[f"{prefix}low"], table[f"{prefix}high"] = ends.low, ends.high
    cells = wide.index.to_frame(index=False).assign(kind="out")
    if {"same", "other"} <= set(kinds := relation_kinds(results, cells)):
        table = table.assign(**{kind: wide[kinds == kind].mean() for kind in ("same", "other")})
    return table.assign(cells=len(wide))


def leading_model(results: Results) -> str:
    """The one to show first: the best cross-corpus, and a baseline only if it stands alone."""
    scored = set(results.means.model[results.means.lead.notna()])
    order = [*ranking(results).index, *results.models]
    return min(order, key=lambda model: (model not in scored, model == results.about.baseline))


def comparable_score(results: Results) -> str:
    """The column on which two sources of one target can be compared.

    Cells that are scored on different types differ in difficulty, which their drops allow for.
    """
    return "drop" if results.task.maps_types else "lead"


class Scope(StrEnum):
    """Cells whose scores are averaged together, the most telling first."""

    TARGETS = auto()  # of corpora that nothing trained on
    SAME_RELATION = auto()
    ALL = auto()  # or all whose relation is not known to stay or to change
    OTHER_RELATION = auto()
    IN_CORPUS = auto()  # only where there is no other


class Means(NamedTuple):
    """Of one metric over the same cells. One that they do not have is NaN."""

    in_corpus: float
    cross_corpus: float
    trivial: tuple[str, float] | None  # the best answer that needs no model, and its score


class TransferGap(NamedTuple):
    scope: Scope
    cells: int
    lead: Means
    companion: Means | None  # of the scorer's companion metric
    over_baseline: float | None  # the cross-corpus lead, less the baseline model's


def transfer_gaps(results: Results, model: str) -> list[TransferGap]:
    """The model's in-corpus and cross-corpus means, for each scope that has scored cells."""
    cells = cells_of(results, model, "out")
    is_target, kinds = (
        cells.target.isin(results.about.design.targets),
        relation_kinds(results, cells),
    )
    paired = cells.own_f1.notna()
    scopes = {
        Scope.TARGETS: cells[is_target],
        Scope.SAME_RELATION: cells[paired & (kinds == "same")],
        Scope.ALL: cells[paired & (kinds == "")],
        Scope.OTHER_RELATION: cells[paired & (kinds == "other")],
    }
    if not any(map(len, scopes.values())):
        scopes = {Scope.IN_CORPUS: cells_of(results, model, "in")}
    return [_gap(results, model, scope, cells) for scope, cells in scopes.items() if len(cells)]


def trivial_scores(results: Results, metric: str) -> dict[str, pd.Series]:
    """By name and target, the scores of answers that need no model. Folds are averaged."""
    known = results.targets.reindex(columns=list(dict.fromkeys(["target", *results.targets])))
    facts = known.groupby("target").mean(numeric_only=True).reindex(results.corpora)
    return results.task.scorer.trivial(facts.astype(float), metric)


def best_trivial(results: Results, metric: str, targets: Iterable[str]) -> tuple[str, float] | None:
    """The name and mean score on these targets of the best answer that needs no model."""
    rows, chosen = trivial_scores(results, metric).items(), list(targets)
    means = pd.Series({name: row[chosen].mean(skipna=False) for name, row in rows})
    return (means.idxmax(), means.max()) if means.notna().any() else None


def _gap(results: Results, model: str, scope: Scope, cells: pd.DataFrame) -> TransferGap:
    own = cells_of(results, model, "in").set_index("target")

    def means(metric: str, in_corpus: pd.Series) -> Means:
        best = best_trivial(results, metric, cells.target)
        outside = np.nan if scope is Scope.IN_CORPUS else cells[metric].mean()
        return Means(in_corpus.mean(), outside, best)

    lead, name, companion = means(results.lead, cells.own_f1), results.task.scorer.companion, None
    if name in cells and cells[name].notna().all():
        companion = means(name, own[name].reindex(cells.target))
    baseline = results.about.baseline
    same_cells = cells[["source", "target"]].merge(cells_of(results, baseline, "out"))
    has_baseline = model != baseline and len(same_cells) == len(cells)
    over = lead.cross_corpus - same_cells.lead.mean() if has_baseline else None
    return TransferGap(scope, len(cells), lead, companion, over)


class Lead(NamedTuple):
    """The model with the highest cross-corpus mean, against the next."""

    verdict: Verdict
    model: str
    f1: float
    cells: int
    unranked: list[str]  # models with no cross-corpus cell
    rival: str | None = None
    gap: float = np.nan
    low: float = np.nan  # of the gap's 95% interval
    high: float = np.nan
    wins: int = 0


def lead(results: Results) -> Lead | None:
    """Whether the best model cross-corpus beats the next. None if they have no cell in common."""
    table, wide = ranking(results), results.comparable("out")
    if table.empty:
        return None
    first, unranked = table.index[0], [model for model in results.models if model not in wide]
    alone = Lead(Verdict.UNTESTED, first, table.f1.iloc[0], len(wide), unranked)
    if len(table) == 1:
        return alone
    second, behind = table.index[1], table.iloc[1]
    tested = Verdict.SIGNIFICANT if behind.gap_high < 0 else Verdict.UNDECIDED
    return alone._replace(
        verdict=Verdict.UNTESTED if np.isnan(behind.gap_high) else tested,
        rival=second,
        gap=-behind.gap,
        low=-behind.gap_high,
        high=-behind.gap_low,
        wins=int((wide[first] > wide[second]).sum()),
    )


class Drop(NamedTuple):
    mean: float
    worst: float
    worst_source: str
    worst_target: str
    by_relation: tuple[float, float] | None  # the means where it stays and where it changes


def drop(results: Results, model: str, score: str = "drop") -> Drop | None:
    """The model's drop from the target's own model, or with "row_drop" from its source's score."""
    cells = cells_of(results, model, "out").dropna(subset=score)
    if cells.empty:
        return None
    worst = cells.loc[cells[score].idxmin()]
    means = cells[score].groupby(relation_kinds(results, cells)).mean()
    both = (means["same"], means["other"]) if {"same", "other"} <= set(means.index) else None
    return Drop(cells[score].mean(), worst[score], worst.source, worst.target, both)


class FlatteringDrop(NamedTuple):
    steady: str  # the model with the smallest drop
    strong: str  # the one with the best in-corpus score
    less: float  # by how much the first drops less
    weaker: float  # by how much it is worse in-corpus


def flattering_drop(results: Results) -> FlatteringDrop | None:
    """The two models, if the smallest drop is largely that of one with less to lose."""
    table = ranking(results).drop(index=results.about.baseline, errors="ignore")
    if len(table := table.dropna(subset="drop")) < 2:
        return None
    steady, strong = table["drop"].idxmax(), table.own_f1.idxmax()
    less = table["drop"][steady] - table["drop"][strong]
    weaker = table.own_f1[strong] - table.own_f1[steady]
    if min(less, weaker) < SAME_SCORE or weaker < less / 3:
        return None
    return FlatteringDrop(steady, strong, less, weaker)


class Pooling(NamedTuple):
    """Mean drops, since a pool can share more types with a target than one source does."""

    pool: float
    single: float
    wins: int  # targets on which the pool beats the best single source
    targets: int


def pooling(results: Results, model: str) -> Pooling | None:
    """Leave-one-corpus-out against single sources. None if the study has no pool."""
    pooled = cells_of(results, model, "pooled").set_index("target")["drop"].rename("pool")
    single = cells_of(results, model, "out").groupby("target")["drop"].agg(["mean", "max"])
    if (both := single.join(pooled).dropna()).empty:
        return None
    wins = int((both.pool > both["max"]).sum())
    return Pooling(both.pool.mean(), both["mean"].mean(), wins, len(both))


def indifferent_targets(results: Results, model: str) -> tuple[int, int]:
    """On how many targets the choice of source makes no difference, and how many have a choice."""
    scores = cells_of(results, model, "out").groupby("target").lead
    spans = (scores.max() - scores.min())[scores.size() > 1]
    return int((spans < SAME_SCORE).sum()), len(spans)


def recipe_of(results: Results, model: str) -> Recipe:
    """The one that the model's runs followed."""
    facts = results.about.provenance.models.get(model) if results.about.provenance else None
    return RECIPES.get(facts.recipe, STANDARD) if facts else STANDARD
