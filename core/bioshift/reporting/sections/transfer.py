"""How much of a score survives on other corpora, and which model keeps the most."""

from functools import lru_cache

import numpy as np
import pandas as pd

from bioshift.reporting.findings import Finding, interval, percent, points, sentences, versus
from bioshift.scoring.results import Results
from bioshift.wording import counted, listed

GUESSING = 0.5  # the macro-F1 of guessing at the class rate, whatever that rate is
SAME_SCORE = 0.01  # sources whose scores on a target lie this close made no difference


def cells_of(results: Results, model: str, kind: str) -> pd.DataFrame:
    """The model's scored cells of one kind, averaged over seeds."""
    means = results.means
    return means[(means.model == model) & (means.kind == kind) & means.f1.notna()]


def relation_kinds(results: Results, cells: pd.DataFrame) -> np.ndarray:
    """Whether source and target annotate the "same" relation or an "other"; "" if unknown."""
    meanings = {name: facts.meaning.casefold() for name, facts in results.about.corpora.items()}
    source, target = (
        np.array([meanings.get(name, "") for name in cells[end]], str)
        for end in ("source", "target")
    )
    known = (source != "") & (target != "") & (cells.kind == "out") & (results.task == "relations")
    return np.where(known, np.where(source == target, "same", "other"), "")


@lru_cache(maxsize=8)
def ranking(results: Results) -> pd.DataFrame:
    """Models by their mean `f1` over the out-of-domain `cells` that all of them have, best first.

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
    """The one to show first: the best out of domain, and a baseline only if it stands alone."""
    scored = set(results.means.model[results.means.f1.notna()])
    order = [*ranking(results).index, *results.models]
    return min(order, key=lambda model: (model not in scored, model == results.about.baseline))


def why_no_transfer(results: Results) -> Finding:
    if len(results.corpora) < 2:
        return Finding("One corpus shows nothing about transfer. Add a second to the study.")
    reasons = results.means.reason[(results.means.kind == "out") & results.means.f1.isna()]
    return Finding(
        f"No cell between two corpora can be compared: {listed(list(reasons.unique()))}."
    )


def provisional(results: Results) -> str:
    return "The study is unfinished, so this can change." if results.unfinished else ""


def uses_recipe(results: Results, model: str) -> bool:
    """Whether its runs had the transfer recipe."""
    facts = results.about.provenance.models.get(model) if results.about.provenance else None
    return facts is not None and facts.recipe == "transfer"


def recipe_note(results: Results, model: str) -> str:
    """The recipe's scores must not be taken for what its network learned from the source."""
    if not uses_recipe(results, model):
        return ""
    if results.task == "entities":
        return "The transfer recipe also reads the target's unlabelled text."
    scores = cells_of(results, model, "out").groupby("target").f1
    spans = (scores.max() - scores.min())[scores.size() > 1]
    alike = int((spans < SAME_SCORE).sum())
    return sentences(
        "The transfer recipe adds fixed rules on where the mentions stand, and reads the target's "
        "unlabelled text.",
        f"The rules do most of the work: on {alike} of {counted(len(spans), 'target')}, the choice "
        "of source moves the score by under a point." * (alike > len(spans) / 2),
    )


def survival(results: Results, model: str) -> Finding:
    inside, outside = cells_of(results, model, "in"), cells_of(results, model, "out")
    paired = outside[outside.own_f1.notna()]
    if paired.empty and inside.empty:
        reasons = results.means.reason[results.means.model == model].unique()
        return Finding(f"{model} has no score: {listed(list(filter(None, reasons)))}.")
    if paired.empty:
        return Finding(
            f"{model} scores {percent(inside.f1.mean())} {results.measure} in domain, on "
            f"{listed(list(inside.target))}.",
            why_no_transfer(results).sentence if outside.empty else "",
        )
    mean = paired.f1.mean()
    yardsticks = [f"{versus(mean - GUESSING)} guessing"] if results.task == "relations" else []
    baseline = results.about.baseline
    same_cells = paired[["source", "target"]].merge(cells_of(results, baseline, "out"))
    if model != baseline and len(same_cells) == len(paired):
        yardsticks.append(f"{versus(mean - same_cells.f1.mean())} the {baseline} baseline")
    types = ", each on the types that its corpora share" if results.task == "entities" else ""
    return Finding(
        f"{model} scores {percent(paired.own_f1.mean())} {results.measure} when trained on the "
        f"corpus that it is tested on, and {percent(mean)} when trained on another.",
        sentences(
            f"The second score is {listed(yardsticks)}." if yardsticks else "",
            f"Both means cover the same {counted(len(paired), 'cell')}{types}.",
            recipe_note(results, model),
        ),
    )


def best_model(results: Results) -> Finding:
    table = ranking(results)
    if table.empty:
        return why_no_transfer(results)
    first, cells = table.index[0], table.cells.iloc[0]
    score = f"{percent(table.f1.iloc[0])} {results.measure}"
    absent = [model for model in results.models if model not in table.index]
    scope = sentences(
        f"The means cover the {counted(cells, 'out-of-domain cell')} that every model has.",
        f"Not ranked, for having none: {listed(absent)}." if absent else "",
        provisional(results),
    )
    if len(table) == 1:
        return Finding(f"{first} scores {score} out of domain, with no model to rival it.", scope)
    second, rival = table.index[1], table.iloc[1]
    wide = results.comparable("out")
    record = f"{first} is ahead in {(wide[first] > wide[second]).sum()} of {counted(cells, 'cell')}"
    lead = f"{score}, {points(rival.gap)} ahead of {second}"
    if np.isnan(rival.gap_high):
        sentence = f"{first} has the highest out-of-domain mean: {lead}."
        return Finding(sentence, f"{record}; the difference has no interval. {scope}")
    sentence = (
        f"{first} transfers best on these test sets: {lead}."
        if rival.gap_high < 0
        else f"{first} ({score}) and {second} cannot be told apart out of domain."
    )
    seeds = " With one seed, chance in training is not counted." * (results.about.design.seeds == 1)
    paired = interval(-rival.gap_high, -rival.gap_low)
    return Finding(sentence, f"{record} (paired difference: {paired}).{seeds} {scope}")


def drop(results: Results, model: str, score: str = "drop") -> Finding:
    """From the target's own model, or with "row_drop" from the source's own score."""
    cells = cells_of(results, model, "out").dropna(subset=score)
    if cells.empty:
        return survival(results, model)
    worst = cells.loc[cells[score].idxmin()]
    origin = "the target's own model" if score == "drop" else "its score on its source"
    return Finding(
        f"Out of domain, {model} scores {versus(cells[score].mean())} {origin} on average. It does "
        f"worst from {worst.source} to {worst.target}, {versus(worst[score])}.",
        sentences(
            "This drop compares two test sets, so a hard target looks like poor transfer."
            * (score != "drop"),
            flattered(results),
        ),
    )


def flattered(results: Results) -> str:
    """Says so where the smallest drop is largely that of a model with less to lose."""
    table = (
        ranking(results).drop(index=results.about.baseline, errors="ignore").dropna(subset="drop")
    )
    if len(table) < 2:
        return ""
    steady, strong = table["drop"].idxmax(), table.own_f1.idxmax()
    less = table["drop"][steady] - table["drop"][strong]
    weaker = table.own_f1[strong] - table.own_f1[steady]
    if min(less, weaker) < 0.01 or weaker < less / 3:
        return ""
    share = "all" if weaker >= less else percent(weaker)
    return (
        f"A small drop can flatter a weak model: of the {points(less)} by which {steady} drops "
        f"less than {strong}, {share} are due to its lower in-domain score. "
        "Rank by out-of-domain F1."
    )


def pooling(results: Results, model: str) -> Finding | None:
    """Compared by drops, since a pool can share more types with a target than one source does."""
    pooled = cells_of(results, model, "pooled").set_index("target")["drop"].rename("pool")
    single = cells_of(results, model, "out").groupby("target")["drop"].agg(["mean", "max"])
    both = single.join(pooled).dropna()
    if both.empty:
        return None
    return Finding(
        f"Trained on all the other corpora together, {model} scores {versus(both.pool.mean())} the "
        f"target's own model; trained on just one, {versus(both['mean'].mean())}.",
        f"The pool beats the best single source on {(both.pool > both['max']).sum()} of "
        f"{counted(len(both), 'target')}.",
    )
