"""How far cross-corpus scores fall below in-corpus ones, and which model transfers best."""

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
    return means[(means.model == model) & (means.kind == kind) & means.f1.notna()]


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
    """Models by their mean `f1` over the cross-corpus `cells` that all of them have, best first.

    `own_f1` is the mean of the targets' own models for the same cells. `gap` is the paired
    difference from the first, which the model `wins` against in that many cells.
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
    return table.assign(cells=len(wide))


def leading_model(results: Results) -> str:
    """The one to show first: the best cross-corpus, and a baseline only if it stands alone."""
    scored = set(results.means.model[results.means.f1.notna()])
    order = [*ranking(results).index, *results.models]
    return min(order, key=lambda model: (model not in scored, model == results.about.baseline))


def comparable_score(results: Results) -> str:
    """The column on which two sources of one target can be compared.

    Cells that are scored on different types differ in difficulty, which their drops allow for.
    """
    return "drop" if results.task.maps_types else "f1"


class TransferGap(NamedTuple):
    """A model's two means, over the same `cells`."""

    in_corpus: float
    cross_corpus: float
    cells: int
    over_chance: float | None  # of the cross-corpus mean
    over_baseline: float | None


def transfer_gap(results: Results, model: str) -> TransferGap | None:
    """The model's in-corpus and cross-corpus means. None if no cell has both scores."""
    cells = cells_of(results, model, "out").dropna(subset="own_f1")
    if cells.empty:
        return None
    mean, chance, baseline = cells.f1.mean(), results.task.scorer.chance, results.about.baseline
    same_cells = cells[["source", "target"]].merge(cells_of(results, baseline, "out"))
    has_baseline = model != baseline and len(same_cells) == len(cells)
    return TransferGap(
        cells.own_f1.mean(),
        mean,
        len(cells),
        None if chance is None else mean - chance,
        mean - same_cells.f1.mean() if has_baseline else None,
    )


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


def drop(results: Results, model: str, score: str = "drop") -> Drop | None:
    """The model's drop from the target's own model, or with "row_drop" from its source's score."""
    cells = cells_of(results, model, "out").dropna(subset=score)
    if cells.empty:
        return None
    worst = cells.loc[cells[score].idxmin()]
    return Drop(cells[score].mean(), worst[score], worst.source, worst.target)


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
    scores = cells_of(results, model, "out").groupby("target").f1
    spans = (scores.max() - scores.min())[scores.size() > 1]
    return int((spans < SAME_SCORE).sum()), len(spans)


def recipe_of(results: Results, model: str) -> Recipe:
    """The one that the model's runs followed."""
    facts = results.about.provenance.models.get(model) if results.about.provenance else None
    return RECIPES.get(facts.recipe, STANDARD) if facts else STANDARD
