"""The relations paper's two research questions, as far as a study can answer them."""

import math
from functools import cache, lru_cache
from itertools import permutations

import numpy as np
import pandas as pd

from bioshift.reporting.findings import Finding, sentences, versus
from bioshift.reporting.sections.transfer import provisional, relation_kinds, why_no_transfer
from bioshift.scoring.results import Results
from bioshift.stats.significance import ALPHA
from bioshift.tasks.count_scores import ratio
from bioshift.wording import counted, listed, p_clause, p_text

OVERESTIMATE = "Does testing on the training corpus overestimate a model?"
SAME_DOMAIN = "Does a model transfer better within its own text domain?"
MOST_SHUFFLES = math.factorial(7)
TIE = 1e-9


@cache
def shuffles(corpora: int) -> np.ndarray:
    """Orders of the corpora, the true one first: all of them, or a seeded sample past seven."""
    if math.factorial(corpora) <= MOST_SHUFFLES:
        return np.array(list(permutations(range(corpora))))
    orders = np.tile(np.arange(corpora), (MOST_SHUFFLES, 1))
    orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)
    return orders


@lru_cache(maxsize=8)
def studied_cells(results: Results) -> pd.DataFrame:
    """The out-of-domain cells that every model has, without the baseline unless it is alone.

    Adds the `relation` ("same", "other" or "") and the text `domain` ("same" or "other").
    """
    common = results.comparable("out").index.to_frame(index=False)
    cells = results.means[results.means.f1.notna()].merge(common)
    if (others := cells.model != results.about.baseline).any():
        cells = cells[others]
    domains = {name: facts.domain for name, facts in results.about.corpora.items()}
    same = cells.source.map(domains) == cells.target.map(domains)
    return cells.assign(
        relation=relation_kinds(results, cells), domain=np.where(same, "same", "other")
    )


def overestimate(results: Results) -> Finding:
    cells = studied_cells(results)
    cells = cells[cells["drop"].notna().groupby([cells.source, cells.target]).transform("all")]
    if cells.empty:
        return why_no_transfer(results)
    mean, is_tested = cells["drop"].mean(), cells.drop_high.notna().any()
    lower = int((cells.drop_high < 0 if is_tested else cells["drop"] < 0).sum())
    judged = int(cells.drop_high.count()) if is_tested else len(cells)
    if mean >= 0 or lower <= judged / 2:
        opening = "Testing on the training corpus does not consistently overestimate"
    else:
        opening = "Testing on the training corpus overestimates"
    evidence = ", by the whole of its 95% interval" if is_tested else ", with no interval to test"
    return Finding(
        f"{opening}: a model from another corpus scores {versus(mean)} the target's own.",
        sentences(
            f"The score is lower in {lower} of the {counted(judged, 'cell')} of "
            f"{counted(cells.model.nunique(), 'model')}{evidence}.",
            _task_or_text(cells),
            provisional(results),
        ),
    )


def _task_or_text(cells: pd.DataFrame) -> str:
    drops = cells.groupby(["target", "relation"])["drop"].mean().unstack()
    if "other" not in drops:
        return ""
    if "same" not in drops:
        return "Each of these cells changes the relation as well as the text."
    both = drops[["same", "other"]].dropna()
    return (
        f"On {listed(list(both.index))}, it is {versus(both['same'].mean())} if the source "
        f"annotates the same relation, and {versus(both['other'].mean())} if not."
    ) * (len(both) > 0)


def domain_advantage(results: Results, cells: pd.DataFrame) -> tuple[float, float, float]:
    """The advantage of a same-domain source, its one-sided p, and the least p that was possible.

    Sources are compared on one target at a time, so that an easy target favours neither kind.
    Cells that share a corpus are not independent, so p comes from shuffling the corpora's domains.
    """
    names = results.corpora
    # Entity cells are scored on different types; their drops allow for that.
    values = cells["drop"] if results.task == "entities" else cells.f1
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


@lru_cache(maxsize=8)
def same_domain(results: Results) -> Finding:
    cells = studied_cells(results)
    if cells.empty:
        return why_no_transfer(results)
    gap, p, least = domain_advantage(results, cells)
    if np.isnan(gap):
        return Finding(
            "This study cannot say whether the text domain matters.",
            "That needs a target with sources both from its own text domain and from another.",
        )
    size = f"a source from the target's domain scores {versus(gap)} one from another"
    if p < ALPHA:
        sentence = f"Transfer is better within a text domain: {size}."
    else:
        sentence = f"Whether the text domain matters is undecided: {size}."
    floor = (
        f"With these {len(results.corpora)} corpora it could not have fallen below "
        f"{p_text(least)}, so a verdict takes more corpora."
    )
    return Finding(
        sentence,
        sentences(
            f"Shuffling the corpora's domains gives {p_clause(p)}.",
            floor * (least >= ALPHA),
            _confounding(results, cells),
            provisional(results),
        ),
    )


def _confounding(results: Results, cells: pd.DataFrame) -> str:
    if results.task != "relations":
        return "Each cell is measured from the target's own model on the same types."
    kinds = set(cells.relation)
    if kinds == {"same"}:
        return "All the corpora annotate one relation, so only the text changes."
    if kinds == {"other"}:
        return "Every cell also changes the relation, so this mixes the text with the task."
    if "" in kinds:
        return (
            "Not every corpus says what its relation means, so a cell may change the task as well "
            "as the text."
        )
    gap = domain_advantage(results, cells[cells.relation == "other"])[0]
    rest = f"Among those that change it, the same domain scores {versus(gap)} another."
    return sentences(
        "Some cells keep the relation and others change it.", rest * math.isfinite(gap)
    )


def domain_table(results: Results) -> pd.DataFrame:
    """Each model's mean F1 and drop, by whether the text domain and the relation change."""
    cells = studied_cells(results).rename(columns=str.capitalize)
    kinds = ["Model", "Domain", *(["Relation"] if cells.Relation.any() else [])]
    grouped = cells.replace({"Relation": {"": "not stated"}}).groupby(kinds)
    table = 100 * grouped[["F1", "Drop"]].mean().rename(columns={"F1": results.measure})
    return (
        table.assign(Cells=grouped.size()).reset_index().rename(columns={"Domain": "Text domain"})
    )
