"""The transfer matrix, and how far its cross-corpus cells drop."""

from collections.abc import Iterable, Iterator
from functools import partial

import pandas as pd

from bioshift.reporting import caveats, matrices
from bioshift.reporting.blocks import Block, Caution, Choice, Finding, Heading, Table, Widget
from bioshift.reporting.matrices import POOL_ROW
from bioshift.reporting.sections import benchmarks
from bioshift.reporting.sections.common import (
    basis,
    by_model,
    matrix_chart,
)
from bioshift.reporting.sections.gap import companion_sentence, gap_finding
from bioshift.reporting.sections.ranking import flattery_note
from bioshift.scoring.results import Results
from bioshift.stats import transfer
from bioshift.wording import capitalised, counted, sentences, versus

SOURCE_NOTE = (
    "Drop is measured from each target's own model. Row drop is the paper's, from the source's own "
    "score. A row's means cover its number of cross-corpus cells."
)
COUNTS = {"mentions": "Mentions", "unseen": "Unseen", "inexpressible": "Not expressible as tags"}

DROP_ORIGINS = {"drop": "The target's own model", "row_drop": "The source's score (the paper's)"}


def scores(results: Results) -> Iterator[Block]:
    offered = matrices.scores_of(results)

    def of_score(model: str, score: str) -> Iterator[Block]:
        yield gap_finding(results, model)
        yield matrix_chart(matrices.score_matrix(results, model, score), model)
        for other in {results.task.scorer.companion} & offered.keys() - {score}:
            yield Heading(capitalised(offered[other]))
            beside = matrix_chart(matrices.score_matrix(results, model, other), model)
            yield beside._replace(caption="")  # the same key
        yield Widget("examples link", (model,))
        yield Caution(caveats.warnings(results, model))
        yield from filter(None, [pooling_finding(results, model)])
        yield cells_in_full(results, model)

    def of_model(model: str) -> Iterable[Block]:
        show = partial(of_score, model)
        return (
            [Choice("measure", "Score", offered, show)] if len(offered) > 1 else show(results.lead)
        )

    yield by_model(results, of_model)
    yield from benchmarks.blocks(results)
    rows = partial(source_table, results)
    yield Table(f"Every model's {results.measure}", rows, SOURCE_NOTE, folded=True)


def drops(results: Results) -> Iterator[Block]:
    def of_origin(model: str, score: str) -> Iterator[Block]:
        yield drop_finding(results, model, score)
        yield matrix_chart(matrices.score_matrix(results, model, score), model)
        yield Caution(caveats.warnings(results, model))

    def of_model(model: str) -> Iterator[Block]:
        yield Choice("from", "Measured from", DROP_ORIGINS, partial(of_origin, model), buttons=True)

    yield by_model(results, of_model)
    rows = partial(source_table, results)
    yield Table("Both drops, for every model", rows, SOURCE_NOTE, folded=True)


def cells_in_full(results: Results, model: str) -> Table:
    return Table(f"The cells of {model} in full", partial(cell_table, results, model), folded=True)


def drop_finding(results: Results, model: str, score: str) -> Finding:
    if not (drop := transfer.drop(results, model, score)):
        return gap_finding(results, model)
    origin = "the target's own model" if score == "drop" else "its score on its source"
    return Finding(
        f"Cross-corpus, {model} scores {versus(drop.mean)} {origin} on average{basis(results)}. "
        "It does worst "
        f"from {drop.worst_source} to {drop.worst_target}, {versus(drop.worst)}.",
        sentences(
            score != "drop"
            and "This drop compares two test sets, so a hard target looks like poor transfer.",
            drop.by_relation
            and f"It is {versus(drop.by_relation[0])} where the corpora annotate the same "
            f"relation, and {versus(drop.by_relation[1])} where they do not.",
            flattery_note(results),
            *(
                companion_sentence(results, gap)
                for gap in transfer.transfer_gaps(results, model)[:1]
            ),
        ),
    )


def pooling_finding(results: Results, model: str) -> Finding | None:
    if not (found := transfer.pooling(results, model)):
        return None
    return Finding(
        f"Leave-one-corpus-out, {model} scores {versus(found.pool)} the target's own model; from "
        f"a single source, {versus(found.single)}.",
        f"The pool beats the best single source on {found.wins} of "
        f"{counted(found.targets, 'target')}.",
    )


def source_table(results: Results) -> pd.DataFrame:
    """The paper's Table 4. A row's means cover the number of cross-corpus cells beside them."""
    means = results.means.dropna(subset="lead")
    means = means.assign(source=means.source.where(means.kind != "pooled", POOL_ROW))
    rows = pd.MultiIndex.from_product([[*results.corpora, POOL_ROW], results.models])
    grid = means.pivot(index=["source", "model"], columns="target", values="lead")
    grid = grid.reindex(index=rows, columns=results.corpora).dropna(how="all")
    outside = means[means.kind != "in"].groupby(["source", "model"])
    headings = {"lead": "Cross-corpus mean", "drop": "Drop", "row_drop": "Row drop"}
    summary = outside[list(headings)].mean(skipna=False).rename(columns=headings)
    summary = (100 * summary).assign(Cells=outside.size()).reindex(grid.index)
    table = pd.concat({"To": 100 * grid, "": summary.astype({"Cells": "Int64"})}, axis=1)
    return table.rename_axis(["Trained on", "Model"])


def cell_table(results: Results, model: str) -> pd.DataFrame:
    """All that is known of each of a model's cells."""
    cells = results.means[results.means.model == model]
    scores = {
        results.lead: results.measure,
        "low": "95% low",
        "high": "95% high",
        "sd": "SD over seeds",
    }
    scores |= matrices.scores_of(results) | {"drop": "drop", "row_drop": "row drop"}
    shown = 100 * cells[list(scores)].rename(columns=scores)
    counts = cells[[name for name in COUNTS if name in cells]].round().astype("Int64")
    words = {
        "Seeds": cells.runs,
        "Relation": transfer.relation_kinds(results, cells),
        "Types": cells.get("types", ""),
        "Predicts only": cells.one_class,
        "Why empty": cells.reason,
    }
    places = cells[["source", "target"]].set_axis(["Trained on", "Tested on"], axis=1)
    table = pd.concat([places, shown, counts.rename(columns=COUNTS)], axis=1).assign(**words)
    table = table.rename(columns=capitalised)
    return table.replace("", None).dropna(axis=1, how="all").reset_index(drop=True)
