"""Which model transfers best."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bioshift.reporting import caveats
from bioshift.reporting.blocks import Block, Caution, Chart, Finding, Table
from bioshift.reporting.figures.transfer import ranking_figure
from bioshift.reporting.sections.common import basis, provisional, why_no_transfer
from bioshift.scoring.results import Results
from bioshift.stats import transfer
from bioshift.stats.significance import Verdict
from bioshift.wording import counted, interval, listed, percent, points, sentences

INTERVALS_NOTE = (
    "Intervals resample the test documents, and allow for the spread of any seeds. "
    "Those of the gaps are paired, and hold for all pairs of models at once."
)


def is_ranked(results: Results) -> bool:
    return not transfer.ranking(results).empty


def blocks(results: Results) -> Iterator[Block]:
    yield lead_finding(results)
    yield chart(results)
    note = sentences(len(results.gaps) and INTERVALS_NOTE, flattery_note(results))
    yield Table("Ranking", partial(ranking_table, results), note)
    yield Caution(caveats.warnings(results))


def chart(results: Results) -> Chart:
    return Chart("Ranking", partial(ranking_figure, results))


def lead_finding(results: Results) -> Finding:
    if not (lead := transfer.lead(results)):
        return why_no_transfer(results)
    first, score = lead.model, f"{percent(lead.f1)} {results.measure}"
    scope = sentences(
        f"The means cover the {counted(lead.cells, 'cross-corpus cell')} that every model has.",
        lead.unranked
        and f"Left out, since they have no cross-corpus cell: {listed(lead.unranked)}.",
        _by_relation(results),
        basis(results) and "Scores are from gold entities.",
        provisional(results),
    )
    if not lead.rival:
        return Finding(f"{first} scores {score} cross-corpus, with no model to rival it.", scope)
    record = f"{first} is ahead in {lead.wins} of {counted(lead.cells, 'cell')}"
    ahead = f"{score}, {points(lead.gap)} ahead of {lead.rival}"
    if lead.verdict is Verdict.UNTESTED:
        sentence = f"{first} has the highest cross-corpus mean: {ahead}."
        return Finding(sentence, f"{record}; the difference has no interval. {scope}")
    return Finding(
        f"{first} transfers best on these test sets: {ahead}."
        if lead.verdict is Verdict.SIGNIFICANT
        else f"{first} ({score}) and {lead.rival} cannot be told apart cross-corpus.",
        sentences(
            f"{record} (paired difference: {interval(lead.low, lead.high)}).",
            results.about.design.seeds == 1 and "With one seed, chance in training is not counted.",
            scope,
        ),
    )


def _by_relation(results: Results) -> str:
    if "same" not in (table := transfer.ranking(results)):
        return ""
    same, other = (f"{table[k].idxmax()} ({percent(table[k].max())})" for k in ("same", "other"))
    return f"The highest mean on the same relation is that of {same}, and on another of {other}."


def flattery_note(results: Results) -> str:
    if not (found := transfer.flattering_drop(results)):
        return ""
    share = "all" if found.weaker >= found.less else percent(found.weaker)
    return (
        f"A small drop can flatter a weak model: of the {points(found.less)} by which "
        f"{found.steady} drops less than {found.strong}, {share} are due to its lower in-corpus "
        "score. Rank by cross-corpus F1."
    )


def ranking_table(results: Results) -> pd.DataFrame:
    table = transfer.ranking(results)
    headings = {
        "f1": f"Cross-corpus {results.measure}",
        "low": "95% low",
        "high": "95% high",
        "gap": "Gap to the best",
        "gap_low": "Gap, low",
        "gap_high": "Gap, high",
        "same": "Same relation",
        "other": "Another relation",
        "own_f1": "In-corpus",
        "drop": "Drop",
    }
    shown = (100 * table.filter(headings)).rename(columns=headings).dropna(axis=1, how="all")
    wins = (table.wins.astype(str) + " of " + table.cells.astype(str)).iloc[1:]
    return shown.assign(**{"Beats the best in": wins}).rename_axis("Model")
