"""Published scores beside a study's own, where it has their task, entities and test set."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bioshift.corpora.catalogue import Published, catalogue
from bioshift.reporting.blocks import Block, Heading, Note, Table
from bioshift.reporting.matrices import POOL_ROW
from bioshift.scoring.results import Results
from bioshift.wording import capitalised, listed, sentences

TITLE = "Beside published scores"
COLUMNS = ["corpus", "system", "metric", "score", "source"]


def of_task(results: Results) -> Iterator[tuple[str, Published, bool]]:
    """What the catalogue has for each corpus, and whether it is for the test set that was scored.

    A test set is known by its counts.
    """
    provenance, design = results.about.provenance, results.about.design
    if not (provenance and results.kind.is_matrix) or design.is_paper:
        return
    for target in results.targets.to_dict("records"):
        name = target["target"]
        known = catalogue().get(name.lower())
        is_known = known and known.title == provenance.corpora[name].title
        for each in known.published if known and is_known else ():
            if each.task == design.task:
                yield name, each, all(target.get(fact) == n for fact, n in each.counts.items())


def matches(results: Results) -> list[tuple[str, Published]]:
    return [(name, each) for name, each, is_same in of_task(results) if is_same]


def published(results: Results) -> pd.DataFrame:
    """The `COLUMNS` of each matching figure. Scores are fractions."""
    rows = [
        (name, system, each.metric, score / 100, each.source)
        for name, each in matches(results)
        for system, score in each.scores.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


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
