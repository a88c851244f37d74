"""What each part of the transfer recipe gives, on the dev splits of the development corpora.

python benchmarks/recipe_ablation.py relations [--pooled]
python benchmarks/recipe_ablation.py entities

Runs that the workspace holds are not trained again.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.metrics import f1_score

from bioshift.corpora.model import POOL
from bioshift.errors import UserError
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.runs import Cell
from bioshift.studies.study import StudyPlan
from bioshift.studies.type_mapping import ENTITY_TYPES
from bioshift.tasks import count_scores
from bioshift.tasks.entities import tagging
from bioshift.tasks.entities.matching import Matching
from bioshift.tasks.examples import Examples, of_subset
from bioshift.training.neural import Neural
from bioshift.training.recipes import consistency, structure
from bioshift.training.recipes.transfer import unlabelled
from bioshift.worker import evaluate, trained
from bioshift.worker.execute import execute
from bioshift.worker.machine import Machine

CORPORA = ("bc5cdr", "phaedra", "chemprot", "maccrobat", "chia")
Scores = Iterator[tuple[str, float]]


def retyped(examples: Examples, name: str) -> Examples:
    """`name` is a format for the old type."""
    types = {key: examples.table[key].map(name.format) for key in ("head_type", "tail_type")}
    return replace(examples, table=examples.table.assign(**types))


def relation_variants(study: StudyPlan, cell: Cell, stored: trained.Trained) -> Scores:
    data, _ = of_subset(study.task, cell.subset)
    text = unlabelled(study.task, replace(cell.subset, splits=("train",)))
    model = evaluate.adapted(study.runs[cell.run], stored, cell.subset)[0].model

    def f1(logits: np.ndarray) -> float:
        return f1_score(data.table.gold, logits > 0, average="macro")

    def margin(weights=structure.WEIGHTS, name="{}") -> np.ndarray:
        threshold = structure.threshold(retyped(text, name), weights)
        return structure.scores(retyped(data, name), weights) - threshold

    network, vote = logit(Neural.predict(model, data).values), model.vote(data).values
    yield "standard recipe", f1(network)
    yield "transfer recipe", f1(margin() + vote)
    yield "without the network", f1(margin())
    yield "network always trusted", f1(margin() + network)
    yield "without unlabelled text", f1(logit(stored.model.predict(data).values))
    for name in structure.WEIGHTS:
        yield f"without the rule: {name}", f1(margin(structure.WEIGHTS | {name: 0}) + vote)
    yield "rules alone, all mentions of one type", f1(margin(name="thing"))
    if cell.source == cell.target:
        renamed, names = retyped(data, "other {}"), retyped(text, "other {}")
        yield "types renamed", f1(logit(model.adapted(names).predict(renamed).values))


def entity_variants(study: StudyPlan, cell: Cell, stored: trained.Trained) -> Scores:
    """Strict F1: on shared types, and in-corpus on all."""
    data, documents = of_subset(study.task, cell.subset)
    model = evaluate.adapted(study.runs[cell.run], stored, cell.subset)[0].model
    own = {name: name for name in model.types}
    gold_types = own if cell.source == cell.target else ENTITY_TYPES.of(study.corpora[cell.target])
    types = (
        own if cell.source in (cell.target, POOL) else ENTITY_TYPES.of(study.corpora[cell.source])
    )

    def f1(tags: np.ndarray) -> float:
        found = tagging.to_spans(tags, model.types, data.table, data.words)
        counts = Matching(data.spans, found, documents, gold_types, types).strict()
        return float(count_scores.f1(counts.sum((0, 1))))

    def whole(tags: np.ndarray) -> np.ndarray:
        return tags * ~consistency.broken(tags, model.types, data)

    standard, agreed = Neural.predict(model, data).values, model.agreed(data).values
    yield "standard recipe", f1(standard)
    yield "transfer recipe", f1(whole(agreed))
    yield "without unlabelled text", f1(stored.model.predict(data).values)
    yield "without votes", f1(whole(standard))
    yield "broken mentions kept", f1(agreed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=VARIANTS)
    parser.add_argument("--pooled", action="store_true")
    parser.add_argument("--model", default="bert-tiny")
    asked = parser.parse_args()
    design = Design(task=asked.task, corpora=CORPORA, models=(asked.model,), recipe="transfer")
    study = plan(
        replace(design, pooled=asked.pooled, score_on="dev", max_train=6000, max_test=3000)
    )
    rows = []
    for job in (job for job in study.jobs() if not job.baseline):
        if failure := execute(job._replace(targets={}), Machine()).failure:
            raise UserError(failure)
        stored = trained.load(job.run)
        for cell in (cell for cell in study.cells if cell.run == job.id):
            kind = {cell.target: "in-corpus", POOL: "pooled"}.get(cell.source, "one source")
            scores = VARIANTS[asked.task](study, cell, stored)
            rows += [(variant, kind, cell.target, 100 * f1) for variant, f1 in scores]
    table = pd.DataFrame(rows, columns=["variant", "kind", "target", "f1"])
    print(table.pivot_table("f1", "variant", "kind", sort=False).round(1).to_string())
    recipes = table[table.variant.str.endswith("recipe")]
    print(recipes.pivot_table("f1", ["kind", "variant"], "target").round(1).to_string())


VARIANTS = {"relations": relation_variants, "entities": entity_variants}

if __name__ == "__main__":
    main()
