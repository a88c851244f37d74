"""Which source to train on for a target with no labels, and how far to trust that."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bioshift.corpora.store import records as stored_corpora
from bioshift.inspection import sources
from bioshift.reporting.blocks import Block, Chart, Choice, Details, Finding, Heading, Table
from bioshift.reporting.figures.sources import measure_figure
from bioshift.scoring.results import Results
from bioshift.stats.significance import Verdict
from bioshift.stats.sources import trust
from bioshift.wording import counted, listed, p_clause, percent, points, sentences, signed

FORMATS = {name.capitalize(): "%.3f" for name in sources.NAMES.values()}
FORMATS |= {"Mean rank": "%.2f", "Gap in mention distances": "%.1f"}
FORMATS |= {"ρ within targets": "%.2f", "p (Holm)": "%.3f"}
OTHER_MEASURES = (
    "The other measures need the corpora's text, which reports and packs leave out. "
    "`bioshift sources` adds them, and may rank the sources otherwise."
)


def blocks(results: Results, model: str) -> Iterator[Block]:
    """The ranking of sources, for a target in the study or, if that is live, any imported one."""
    if len(results.corpora) < 2 or not (results.is_live or results.means.distance.notna().any()):
        return
    others = (record.info.name for record in (stored_corpora() if results.is_live else ()))
    yield Heading("Which source?")
    yield Choice(
        "for",
        "For the target",
        {name: name for name in (*results.corpora, *others)},
        partial(for_target, results, model),
        waiting="Comparing the corpora's text. This is done once, and then kept.",
    )


def for_target(results: Results, model: str, target: str) -> Iterator[Block]:
    yield nearest_finding(results, model, target)
    caption = sentences("With each measure, less is nearer.", _missing(results, model, target))
    yield Table("Sources", partial(ranking_table, results, model, target), caption, FORMATS)
    yield trust_finding(results, model)
    if (record := sources.track_record(results, model)).empty:
        return
    rows = partial(record_table, results, model)
    yield Table("How well each measure predicted", rows, formats=FORMATS)

    def plot(measure: str) -> Iterator[Block]:
        yield Chart(f"{model} score by {measure}", partial(measure_figure, results, model, measure))

    names = {key: sources.NAMES[key].capitalize() for key in record.index}
    plots = Choice("distance", "Measure", names, plot, buttons=True)
    yield Details("Each measure against the scores", [plots])


def _missing(results: Results, model: str, target: str) -> str:
    if not results.is_live:
        return ""
    has_vectors = results.means.distance[results.means.model == model].notna().any()
    is_outside = target not in results.corpora
    if has_vectors and is_outside and "centre" not in sources.ranking(results, model, target):
        return (
            "Centre distance needs the models to read this target: run bioshift sources "
            f"{results.about.id} --target {target} --model {model}"
        )
    return ""


def nearest_finding(results: Results, model: str, target: str) -> Finding:
    table = sources.ranking(results, model, target)
    used = [sources.NAMES[name] for name in table.columns.drop(["mean_rank", "f1"])]
    if len(table) < 2:
        return Finding(f"This study has no two sources whose distance to {target} is known.")
    if not used:
        return Finding(f"No distance to {target} is known for every source.")
    first = list(table.index[table.mean_rank == table.mean_rank.min()])
    basis = f"the mean rank of {len(used)} measures" if len(used) > 1 else used[0]
    opening = "The nearest source" if len(first) == 1 else "Tied as the nearest source"
    sentence = f"{opening} for {target}, by {basis}: {listed(first)}."
    alone = not results.is_live and OTHER_MEASURES
    if table.f1.isna().any() or results.task.maps_types:
        return Finding(sentence, sentences(alone))
    best = table.f1.idxmax()
    outcome = f"Its labels, which the ranking does not use, show that {model} does best from {best}"
    rival = "" if best in first else f", against {percent(table.f1[first[0]])} from {first[0]}"
    outcome += f": {percent(table.f1[best])} {results.measure}{rival}."
    return Finding(sentence, sentences(outcome, alone))


def trust_finding(results: Results, model: str) -> Finding:
    """Whether the measures predicted this study's scores."""
    record, names = sources.track_record(results, model), sources.NAMES
    if not (found := trust(record)):
        return Finding(
            f"{model} has too few differing cells to check these measures against its scores.",
            "That takes three corpora, and a verdict takes five.",
        )
    chosen = record.iloc[-1]
    picks = (
        f"The nearest source by {names[record.index[-1]]} was the best one for {chosen.hits:.0f} "
        f"of {counted(int(chosen.targets), 'target')}, and {points(chosen.loss)} behind it on "
        f"average; a random source is {points(chosen.random_loss)} behind."
    )
    if not (best := found.best):
        return Finding(
            f"Too few corpora have scores to say whether any measure predicts {model}'s: a "
            "verdict takes five.",
            picks,
        )
    return Finding(
        f"In this study, nearer sources give {model} higher scores, by "
        f"{listed(map(names.__getitem__, found.predictive))}."
        if found.verdict is Verdict.SIGNIFICANT
        else f"No measure clearly predicts {model}'s score here, so take the ranking as a hint.",
        f"The best is {names[best]}: Spearman's ρ within targets is {signed(record.rho[best], 2)} "
        f"({p_clause(record.p_holm[best])}, with Holm's correction). {picks}",
    )


def ranking_table(results: Results, model: str, target: str) -> pd.DataFrame:
    table = sources.ranking(results, model, target)
    titles = {key: name.capitalize() for key, name in sources.NAMES.items()} | {
        "f1": "Actual F1" if results.lead == "f1" else f"Actual {results.measure}"
    }
    table = table.assign(f1=100 * table.f1).dropna(axis="columns", how="all")
    return table.rename(columns=titles).rename_axis("Source")


def record_table(results: Results, model: str) -> pd.DataFrame:
    record = sources.track_record(results, model)
    table = {
        "ρ within targets": record.rho,
        "p (Holm)": record.p_holm,
        "Best source picked": record.hits.astype(str) + " of " + record.targets.astype(str),
        "Points lost": 100 * record.loss,
        "Points lost at random": 100 * record.random_loss,
    }
    named = pd.DataFrame(table).rename(index=lambda key: sources.NAMES[key].capitalize())
    return named.dropna(axis="columns", how="all").rename_axis("Measure")
