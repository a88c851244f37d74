"""Published scores beside a study's own, where it has their task, entities and test set."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bioshift.reporting.blocks import Block, Heading, Note, Table
from bioshift.reporting.matrices import POOL_ROW
from bioshift.reporting.published.benchmarks import matches, of_task, published
from bioshift.scoring.results import Results
from bioshift.wording import capitalised, listed, sentences

TITLE = "Beside published scores"


def blocks(results: Results) -> Iterator[Block]:
    if found := matches(results):
        names = dict.fromkeys(results.task.scorer.metrics[each.metric].name for _, each in found)
        remarks = dict.fromkeys(each.remark for _, each in found)
        caption = sentences(
            f"{capitalised(listed(names))} in percent, from gold entities.", *remarks
        )
        yield Heading(TITLE)
        yield Table("Published scores", partial(table, results), caption)
    others = dict.fromkeys(name for name, _, is_same in of_task(results) if not is_same)
    if others and results.about.design.score_on != "dev":
        yield Note(
            f"Published scores for {listed(others)} are on other test documents, and are not "
            "shown. They need the untouched test set (--keep-overlap), and for the protein "
            "corpora all documents (--score-on all)."
        )


def table(results: Results) -> pd.DataFrame:
    theirs, parts = published(results), []
    kinds = {"in": "in-corpus", "out": "mean cross-corpus", "pooled": POOL_ROW}
    for (name, metric), rows in theirs.groupby(["corpus", "metric"], sort=False):
        cells = results.means[(results.means.target == name) & ~results.means.baseline.astype(bool)]
        ours = cells.groupby(["model", "kind"], sort=False)[metric].mean().dropna()
        systems = [f"{model}, {kinds[kind]}" for model, kind in ours.index]
        own = {"corpus": name, "system": systems, "score": ours.to_numpy(), "source": "This study"}
        parts.append(pd.concat([pd.DataFrame(own), rows]).sort_values("score", ascending=False))
    both = pd.concat(parts, ignore_index=True)[["corpus", "system", "score", "source"]]
    return both.assign(score=100 * both.score).rename(columns=str.capitalize)
