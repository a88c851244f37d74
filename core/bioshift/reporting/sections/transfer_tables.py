"""A transfer study's tables, with scores as percentages under headings for people."""

import pandas as pd

from bioshift.reporting.findings import Finding
from bioshift.reporting.published import published_relations
from bioshift.reporting.sections import shift
from bioshift.reporting.sections.matrices import POOL_ROW, scores_of
from bioshift.reporting.sections.transfer import cells_of, ranking, relation_kinds
from bioshift.scoring.results import Results

SOURCE_NOTE = (
    "Drop is measured from each target's own model. Row drop is the paper's, from the source's own "
    "score. A row's means cover its number of out-of-domain cells."
)
PRINTED_FINDING = Finding(
    "The paper's means follow from its tables. Its correlation of distance with F1 comes from "
    "the diagonal: without that, it is weak for one model and reversed for the other.",
    "One of its row drops is misprinted by a point.",
)
COUNTS = {"mentions": "Mentions", "unseen": "Unseen", "inexpressible": "Not expressible as tags"}


def ranking_table(results: Results) -> pd.DataFrame:
    table = ranking(results)
    headings = {
        "f1": f"Out-of-domain {results.measure}",
        "low": "95% low",
        "high": "95% high",
        "gap": "Gap to the best",
        "gap_low": "Gap, low",
        "gap_high": "Gap, high",
        "own_f1": "In-domain",
        "drop": "Drop",
    }
    shown = (100 * table[list(headings)]).rename(columns=headings).dropna(axis=1, how="all")
    wins = (table.wins.astype(str) + " of " + table.cells.astype(str)).iloc[1:]
    return shown.assign(**{"Beats the best in": wins}).rename_axis("Model")


def source_table(results: Results) -> pd.DataFrame:
    """The paper's Table 4. A row's means cover the number of out-of-domain cells beside them."""
    means = results.means.dropna(subset="f1")
    means = means.assign(source=means.source.where(means.kind != "pooled", POOL_ROW))
    rows = pd.MultiIndex.from_product([[*results.corpora, POOL_ROW], results.models])
    grid = means.pivot(index=["source", "model"], columns="target", values="f1")
    grid = grid.reindex(index=rows, columns=results.corpora).dropna(how="all")
    outside = means[means.kind != "in"].groupby(["source", "model"])
    headings = {"f1": "Mean out", "drop": "Drop", "row_drop": "Row drop"}
    summary = outside[list(headings)].mean(skipna=False).rename(columns=headings)
    summary = (100 * summary).assign(Cells=outside.size()).reindex(grid.index)
    table = pd.concat({"To": 100 * grid, "": summary.astype({"Cells": "Int64"})}, axis=1)
    return table.rename_axis(["Trained on", "Model"])


def cell_table(results: Results, model: str) -> pd.DataFrame:
    """All that is known of each of a model's cells."""
    cells = results.means[results.means.model == model]
    scores = {"f1": results.measure, "low": "95% low", "high": "95% high", "sd": "SD over seeds"}
    scores |= scores_of(results) | {"drop": "drop", "row_drop": "row drop"}
    shown = 100 * cells[list(scores)].rename(columns=scores)
    counts = cells[[name for name in COUNTS if name in cells]].round().astype("Int64")
    words = {
        "Seeds": cells.runs,
        "Relation": relation_kinds(results, cells),
        "Types": cells.get("types", ""),
        "Predicts only": cells.one_class,
        "Why empty": cells.reason,
    }
    places = cells[["source", "target"]].set_axis(["Trained on", "Tested on"], axis=1)
    table = pd.concat([places, shown, counts.rename(columns=COUNTS)], axis=1).assign(**words)
    table = table.rename(columns=lambda name: name[0].upper() + name[1:])
    return table.replace("", None).dropna(axis=1, how="all").reset_index(drop=True)


def printed_and_recomputed() -> pd.DataFrame:
    """The figures in the relations paper's text, beside those that its own tables give."""
    results = published_relations.results()
    means = 100 * ranking(results)[["own_f1", "f1"]]
    rows = []
    for model, (inside, outside, rho) in published_relations.PRINTED.items():
        found = shift.correlations(results, model)
        rows += [
            (f"Mean in-domain F1, {model}", inside, means.own_f1[model]),
            (f"Mean out-of-domain F1, {model}", outside, means.f1[model]),
            (f"Spearman's ρ with the diagonal, {model}", rho, found.with_diagonal.rho),
            (f"Spearman's ρ without it, {model}", None, found.between.rho),
        ]
    made = 100 * cells_of(results, "LSTM+CA", "out").query("source == 'MADE'").row_drop.mean()
    rows.append(("Row drop from MADE, LSTM+CA", published_relations.PRINTED_MADE_DROP, made))
    return pd.DataFrame(rows, columns=["Figure", "Printed", "Recomputed"])
