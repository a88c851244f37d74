"""Which relation types a model takes for which."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from bioshift.corpora.model import POOL
from bioshift.reporting.blocks import Block, Chart, Choice, Finding
from bioshift.reporting.figures.confusion import confusion_figure
from bioshift.reporting.matrices import POOL_ROW
from bioshift.reporting.sections.common import by_model
from bioshift.scoring.results import Results
from bioshift.stats.transfer import leading_model
from bioshift.tasks.relations.matching import NONE
from bioshift.wording import counted


def applies(results: Results) -> bool:
    return not results.confusions.empty


def blocks(results: Results) -> Iterator[Block]:
    def of_cell(model: str, cells: pd.DataFrame, name: str) -> Iterator[Block]:
        source, target = cells.loc[name]
        table = confusion_table(results, model, source, target)
        yield finding(table, model, name)
        caption = "Counts of pairs: means over seeds, and sums over folds. Colour is a row's share."
        yield Chart(f"{model} confusion", partial(confusion_figure, table), caption, lambda: table)

    def of_model(model: str) -> Iterator[Block]:
        cells = results.confusions.loc[results.confusions.model == model, ["source", "target"]]
        cells = cells.drop_duplicates()
        cells = cells.iloc[np.argsort(cells.source != cells.target, kind="stable")]
        sources = (
            cells.source.replace(POOL, POOL_ROW) if results.about.design.pooled else cells.source
        )
        cells.index = (sources + " → " + cells.target).where(sources != cells.target, cells.target)
        names = {name: name for name in cells.index}
        yield Choice("cell", "Cell", names, partial(of_cell, model, cells))

    scored = [model for model in results.models if model in set(results.confusions.model)]
    leader = leading_model(results)
    yield by_model(results, of_model, scored, leader if leader in scored else None)


def confusion_table(results: Results, model: str, source: str, target: str) -> pd.DataFrame:
    """Gold type x predicted type, with no relation last."""
    rows = results.confusions
    rows = rows[(rows.model == model) & (rows.source == source) & (rows.target == target)]
    names = [*sorted({*rows.gold, *rows.predicted} - {NONE}), NONE]
    table = rows.pivot_table("count", "gold", "predicted", "sum") / rows.seed.nunique()
    table = table.reindex(index=names, columns=names).fillna(0).round().astype(int)
    return table.rename_axis(index="Gold type", columns=None)


def finding(table: pd.DataFrame, model: str, cell: str) -> Finding:
    typed = table.iloc[:-1, :-1]
    swaps = typed.where(~np.eye(len(typed), dtype=bool), 0).stack()
    missed, spurious = table.iloc[:-1, -1].sum(), table.iloc[-1, :-1].sum()
    gold, predicted = swaps.idxmax() if len(swaps) else ("", "")
    return Finding(
        f"On {cell}, {model} gives {counted(swaps.sum(), 'relation')} the wrong type, misses "
        f"{missed:,} and finds {spurious:,} that are not there.",
        f"Most often it takes {gold} for {predicted} ({swaps.max():,})." if swaps.any() else "",
    )
