"""Relations scored from raw text: what is lost to the entities, and what to the relations."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bioshift.reporting.blocks import Block, Finding, Table
from bioshift.reporting.matrices import POOL_ROW, score_matrix
from bioshift.reporting.sections.common import by_model, matrix_chart
from bioshift.scoring.results import Results
from bioshift.stats.transfer import leading_model
from bioshift.tasks.relations.end_to_end import GOLD_ENTITIES, RELAXED, STRICT, with_losses
from bioshift.wording import percent, points, sentences

NOTE = (
    "In percent, over the positive classes and all annotated relations. Strict needs both "
    "mentions' exact offsets, and relaxed an overlap. “Both found” is the share of relations "
    "whose two mentions the entity model found exactly."
)
BY_CONCEPT = (
    "A found mention takes the ids of the gold one that it matches, so linking is not scored."
)
HEADINGS = {
    GOLD_ENTITIES: "From gold entities",
    STRICT: "From raw text",
    RELAXED: "Relaxed",
    "entity_ceiling": "Both found",
    "entity_loss": "Lost to entities",
    "relation_loss": "Lost to relations",
}


def applies(results: Results) -> bool:
    return STRICT in results.cells and results.cells[STRICT].notna().any()


def blocks(results: Results) -> Iterator[Block]:
    def of_model(model: str) -> Iterator[Block]:
        yield finding(results, model)
        if results.kind.is_matrix:
            yield matrix_chart(score_matrix(results, model, STRICT), model)
        note = sentences(NOTE, results.task.scorer.by_concept and BY_CONCEPT)
        yield Table(f"The losses of {model}", partial(loss_table, results, model), note)

    scored = [
        m for m in results.models if results.cells[STRICT][results.cells.model == m].notna().any()
    ]
    yield by_model(results, of_model, scored, leading_model(results))


def finding(results: Results, model: str) -> Finding:
    cells = with_losses(results.means[results.means.model == model]).dropna(subset=STRICT)
    if cells.empty:
        return Finding(f"{model} has no score from raw text.")
    means = cells.groupby("kind")[list(HEADINGS)].mean()
    names = {"in": "In-corpus", "out": "Cross-corpus"}
    said = [
        f"{names[kind]}, {model} scores {percent(row[STRICT])} F1 from raw text, against "
        f"{percent(row[GOLD_ENTITIES])} from gold entities."
        for kind, row in means.filter(names, axis=0).iterrows()
    ]
    first = means.iloc[0]
    return Finding(
        sentences(*said),
        f"{names.get(means.index[0], 'Pooled')}, the relation model loses "
        f"{points(first.relation_loss)}, and {results.about.design.entities}'s entities "
        f"{'cost' if first.entity_loss >= 0 else 'give back'} {points(first.entity_loss)}. "
        f"If overlapping mentions count, the score is {percent(first[RELAXED])}.",
    )


def loss_table(results: Results, model: str) -> pd.DataFrame:
    cells = with_losses(results.means[results.means.model == model]).dropna(subset=STRICT)
    cells = cells.assign(source=cells.source.where(cells.kind != "pooled", POOL_ROW))
    table = 100 * cells.set_index(["source", "target"])[list(HEADINGS)].rename(columns=HEADINGS)
    return table.rename_axis(["Trained on", "Tested on"])
