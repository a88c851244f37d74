"""The catalogue's published scores that match a study's task and test set."""

from collections.abc import Iterator

import pandas as pd

from bioshift.corpora.catalogue import Published, catalogue
from bioshift.scoring.results import Results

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
