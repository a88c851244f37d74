"""Domain shift: how far apart a model puts the corpora, and whether that explains its scores."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from bioshift.reporting.blocks import Block, Chart, Columns, Finding, Table
from bioshift.reporting.figures.shift import correlation_figure, distances_figure
from bioshift.reporting.sections import maps, sources
from bioshift.reporting.sections.common import by_model, recipe_note
from bioshift.scoring.results import Results
from bioshift.stats import shift, transfer
from bioshift.stats.significance import Verdict
from bioshift.wording import counted, p_clause, sentences, signed

CORRELATION_COLUMNS = [
    *("Model", "ρ off the diagonal", "Cells", "p", "ρ within sources", "p within sources"),
    *("ρ with the diagonal", "Cells with it"),
]

CORRELATION_FORMATS = {name: "%.3f" for name in CORRELATION_COLUMNS if name[0] in "ρp"}
MOST_SIDE_BY_SIDE = 6  # corpora; the matrix of more needs the page's width


def blocks(results: Results) -> Iterator[Block]:
    if models := shift.models_with_vectors(results):
        yield by_model(results, partial(_of_model, results), models)
        return
    yield Finding(
        "No finished model of this study has context vectors, so there is no distance to measure.",
        "The neural models have them: an encoder such as bert-tiny, or lstm-ca and cnn-a.",
    )
    yield from sources.blocks(results, transfer.leading_model(results))


def _of_model(results: Results, model: str) -> Iterator[Block]:
    yield distance_finding(results, model)
    charts = [
        Chart(
            f"{model} F1 and distance",
            partial(correlation_figure, results, model),
            "Each dot is a cell. Open dots are in-corpus.",
        ),
        Chart(
            f"{model} distances",
            partial(distances_figure, results, model),
            "Each row is measured in the space of the model trained on it.",
        ),
    ]
    yield from [Columns(charts)] if len(results.corpora) <= MOST_SIDE_BY_SIDE else charts
    rows = partial(correlation_table, results)
    yield Table("Every model's correlations", rows, formats=CORRELATION_FORMATS, folded=True)
    yield from maps.blocks(results, model)
    yield from sources.blocks(results, model)


def distance_finding(results: Results, model: str) -> Finding:
    corpora, between, within, paper = shift.correlations(results, model)
    if np.isnan(between.rho):
        return Finding(
            f"{model} has too few differing cells to correlate distance with F1.",
            "That takes three corpora, and a verdict takes five.",
        )
    value = f"Spearman's ρ is {signed(between.rho, 2)} over {between.cells} cross-corpus cells"
    tested = f"{value} ({p_clause(between.p)})."
    sentence = {
        Verdict.UNTESTED: f"{counted(corpora, 'corpus')} are too few to say whether distance "
        f"predicts {model}'s score: that takes five. {value}.",
        Verdict.UNDECIDED: f"Distance between corpora does not clearly predict {model}'s score: "
        f"{tested}",
        Verdict.SIGNIFICANT: f"{model}'s score {'falls' if between.rho < 0 else 'rises'} with the "
        f"distance between corpora: {tested}",
    }[between.verdict]
    return Finding(
        sentence,
        sentences(
            between.verdict is not Verdict.UNTESTED
            and f"The cells are not independent, so p comes from shuffling the {corpora} corpora.",
            np.isfinite(within.rho)
            and f"Comparing only cells with the same source, ρ is {signed(within.rho, 2)}.",
            f"Adding the in-corpus cells, as the paper does, gives {signed(paper.rho, 2)}, but "
            "their distance is 0 by definition.",
            recipe_note(results, model),
        ),
    )


def correlation_table(results: Results) -> pd.DataFrame:
    rows = []
    for model in shift.models_with_vectors(results):
        _, between, within, paper = shift.correlations(results, model)
        rows.append((model, *between, within.rho, within.p, paper.rho, paper.cells))
    return pd.DataFrame(rows, columns=CORRELATION_COLUMNS)
