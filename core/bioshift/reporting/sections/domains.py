"""The relations paper's two research questions."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd

from bioshift.reporting.blocks import Block, Chart, Finding, Heading, Table
from bioshift.reporting.figures.transfer import domain_figure
from bioshift.reporting.sections.common import provisional, why_no_transfer
from bioshift.scoring.results import Results
from bioshift.stats import domains
from bioshift.stats.significance import Verdict
from bioshift.wording import counted, listed, p_clause, p_text, sentences, versus

OVERESTIMATE = "Does testing on the training corpus overestimate a model?"
SAME_DOMAIN = "Does a model transfer better within its own text domain?"


def blocks(results: Results) -> Iterator[Block]:
    yield from (Heading(OVERESTIMATE), overestimate_finding(results))
    yield from (Heading(SAME_DOMAIN), domain_finding(results))
    yield Chart("Text domains", partial(domain_figure, results))
    yield Table("Each model, by what changes", partial(domain_table, results), folded=True)


def overestimate_finding(results: Results) -> Finding:
    if not (found := domains.overestimate(results)):
        return why_no_transfer(results)
    verb = "overestimates" if found.is_consistent else "does not consistently overestimate"
    evidence = (
        "is clearly lower (its 95% interval lies below)" if found.has_intervals else "is lower"
    )
    both = found.by_relation
    return Finding(
        f"In-corpus testing {verb}: a cross-corpus model scores {versus(found.mean_drop)} the "
        "target's own.",
        sentences(
            f"Over {counted(found.models, 'model')}, the score {evidence} in {found.lower} of "
            f"{counted(found.cells, 'cell')}.",
            found.changes_relation
            and not found.keeps_relation
            and "Each of these cells changes the relation as well as the text.",
            len(both)
            and f"On {listed(both.index)}, it is {versus(both['same'].mean())} if the source "
            f"annotates the same relation, and {versus(both['other'].mean())} if not.",
            provisional(results),
        ),
    )


def domain_finding(results: Results) -> Finding:
    if not (effect := domains.domain_effect(results)):
        return why_no_transfer(results)
    if effect.verdict is Verdict.UNTESTED:
        return Finding(
            "This study cannot say whether the text domain matters.",
            "That needs a target with sources both from its own text domain and from another.",
        )
    size = f"a source from the target's domain scores {versus(effect.gap)} one from another"
    return Finding(
        f"Transfer is better within a text domain: {size}."
        if effect.verdict is Verdict.SIGNIFICANT
        else f"Whether the text domain matters is undecided: {size}.",
        sentences(
            f"Shuffling the corpora's domains gives {p_clause(effect.p)}.",
            effect.verdict is Verdict.UNDERPOWERED
            and f"With these {len(results.corpora)} corpora it could not have fallen below "
            f"{p_text(effect.floor)}, so a verdict takes more corpora.",
            results.task.maps_types
            and "Each cell is measured from the target's own model on the same types.",
            results.task.relates_mentions and _confounding(effect),
            provisional(results),
        ),
    )


def _confounding(effect: domains.DomainEffect) -> str:
    if effect.relations == {"same"}:
        return "All the corpora annotate one relation, so only the text changes."
    if effect.relations == {"other"}:
        return "Every cell also changes the relation, so this mixes the text with the task."
    if "" in effect.relations:
        return (
            "Not every corpus says what its relation means, so a cell may change the task as well "
            "as the text."
        )
    gap = effect.gap_across_relations
    return sentences(
        "Some cells keep the relation and others change it.",
        math.isfinite(gap)
        and f"Among those that change it, the same domain scores {versus(gap)} another.",
    )


def domain_table(results: Results) -> pd.DataFrame:
    """Each model's mean F1 and drop, by whether the text domain and the relation change."""
    cells = domains.studied_cells(results).rename(columns=str.capitalize)
    kinds = ["Model", "Domain", *(["Relation"] if cells.Relation.any() else [])]
    grouped = cells.replace({"Relation": {"": "not stated"}}).groupby(kinds)
    table = 100 * grouped[["Lead", "Drop"]].mean().rename(columns={"Lead": results.measure})
    return (
        table.assign(Cells=grouped.size()).reset_index().rename(columns={"Domain": "Text domain"})
    )
