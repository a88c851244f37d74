"""Annotate or transfer? The learning curve."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from bioshift.reporting import caveats
from bioshift.reporting.blocks import Block, Caution, Chart, Finding, Table, Widget
from bioshift.reporting.figures.curve import curve_figure
from bioshift.reporting.sections.common import by_model
from bioshift.scoring.results import Results
from bioshift.stats import curve
from bioshift.wording import interval, listed, percent, sentences, signed

BARS_NOTE = (
    "Bars are 95% intervals from resampling the test documents, which all points share. "
    "The number of documents is on a log scale."
)


def blocks(results: Results) -> Iterator[Block]:
    def of_model(model: str) -> Iterator[Block]:
        yield meeting_finding(results, model)
        yield chart(results, model)
        yield Caution(caveats.warnings(results, model))
        rows = partial(points_table, results, model)
        yield Table(f"The points of {model} in full", rows, folded=True)
        yield Widget("examples link", (model,))

    yield by_model(results, of_model, default=curve.leading_model(results))


def chart(results: Results, model: str) -> Chart:
    figure, rows = partial(curve_figure, results, model), partial(points_table, results, model)
    return Chart(f"{model} learning curve", figure, BARS_NOTE, rows)


def meeting_finding(results: Results, model: str) -> Finding:
    (source, target), table = results.about.design.corpora, curve.curve_points(results, model)
    if not (found := curve.meeting(table)):
        reasons = listed(filter(None, results.cells.reason[results.cells.model == model].unique()))
        return Finding(f"{model} has no score both with and without {source}: {reasons}.")
    ahead, met = found.ahead_until, found.met_by
    if ahead is None:
        verdict = (
            f"have met by {met:,} documents of {target}: from there on, {source} adds at most a "
            "point"
        )
    elif met is None:
        size = f"all {ahead:,}" if ahead == table.index[-1] else f"{ahead:,}"
        verdict = f"do not meet: {source} still adds over a point with {size} documents of {target}"
    else:
        verdict = (
            f"meet between {ahead:,} and {met:,} documents of {target}: with more, {source} adds "
            "at most a point"
        )
    gains = listed(_gain(size, table.loc[size]) for size in (ahead, met) if size)
    worth = f"which {table.alone.last_valid_index():,} documents of {target} alone do not reach"
    if found.worth:
        worth = f"which {target} alone first reaches at {found.worth:,} documents"
    return Finding(
        f"For {model}, the curves {verdict}.",
        sentences(
            f"Adding {source} gives {gains}.",
            found.is_doubtful and "That lead could be chance, so they may meet sooner.",
            np.isfinite(found.source_alone)
            and f"With no annotation, {source} gives {percent(found.source_alone)} "
            f"{results.measure}, {worth}.",
        ),
    )


def _gain(size: int, point: pd.Series) -> str:
    ends = interval(point.gain_low, point.gain_high)
    return sentences(f"{signed(100 * point.gain)} points at {size:,}", ends and f"({ends})")


def points_table(results: Results, model: str) -> pd.DataFrame:
    source, target = results.about.design.corpora
    names = {"with_source": f"With {source}", "alone": f"{target} alone", "gain": "Gain"}
    names |= {"gain_low": "95% low", "gain_high": "95% high"}
    table = 100 * curve.curve_points(results, model)[list(names)]
    return table.rename(columns=names).rename_axis("Target documents")
