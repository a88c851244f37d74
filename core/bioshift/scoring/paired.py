"""Tests two models' in-corpus scores on the same test documents, allowing for their seeds.

A table of duels has a row for each `metric`, `model`, the model that it is set `against`, and
`corpus`, where "" stands for the mean over the corpora. It gives the `groups` of documents, the
`seeds`, the mean `difference` with its 95% `low` and `high`, and a two-sided `p`.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.scoring import bootstrap, derived
from bioshift.scoring.columns import Column, columns
from bioshift.scoring.measures import Measures
from bioshift.scoring.results import Results
from bioshift.studies import study as studies
from bioshift.studies.study import StudyPlan
from bioshift.tasks import subsets
from bioshift.tasks.scorer import Tally

SWAPS = 9999
SWAPS_AT_ONCE = 1000
MOST_ENUMERATED = 13  # groups; with no more, every way of swapping them is tried
TIE = 1e-9  # two statistics this close are equal
DUEL = ["metric", "model", "against", "corpus", "groups", "seeds", "difference", "low", "high", "p"]

Seeds = dict[int, Tally]  # with a row of counts for each group of documents


class Contrast(NamedTuple):
    """One model's score less another's."""

    by_seed: pd.Series
    resampled: np.ndarray  # its mean over the seeds, on each resample of the groups
    swapped: np.ndarray  # and after each swap of the models' answers; the first swaps nothing
    groups: int

    def tested(self) -> tuple[float, float, float, float]:
        """The difference, its interval, and p."""
        seeds, chance = self.by_seed.to_numpy(), np.random.default_rng(0)
        ends = bootstrap.interval(
            self.resampled + bootstrap.seed_noise(seeds, len(self.resampled), chance)
        )
        null = self.swapped
        if seeds.std() > TIE:
            null = chance.choice(null, SWAPS) + bootstrap.seed_noise(seeds, SWAPS, chance)
            null = np.append(self.swapped[0], null)
        return seeds.mean(), *ends, float(np.mean(abs(null) >= abs(null[0]) - TIE))


def contrast(first: Seeds, second: Seeds) -> Contrast:
    """Over the seeds that both have. Whole groups are swapped, the same ones for every seed."""
    pairs = {seed: (first[seed], second[seed]) for seed in first if seed in second}
    groups = len(next(iter(first.values())).counts)
    weights = bootstrap.weights(np.arange(groups))
    differences = np.hstack([b.counts - a.counts for a, b in pairs.values()])
    moved = np.hsplit(_moved(differences[differences.any(axis=1)].astype(float)), len(pairs))
    swapped = [
        a.score(a.counts.sum(axis=0) + each) - b.score(b.counts.sum(axis=0) - each)
        for (a, b), each in zip(pairs.values(), moved, strict=True)
    ]
    return Contrast(
        pd.Series({seed: a.total() - b.total() for seed, (a, b) in pairs.items()}),
        np.mean([a.resampled(weights) - b.resampled(weights) for a, b in pairs.values()], axis=0),
        np.mean(swapped, axis=0),
        groups,
    )


def _moved(differences: np.ndarray) -> np.ndarray:
    """The counts that each swap moves from one model to the other. The first swaps nothing."""
    groups = len(differences)
    if groups <= MOST_ENUMERATED:
        return np.array(list(product((0, 1), repeat=groups))) @ differences
    chance, blocks = np.random.default_rng(0), [np.zeros(differences.shape[1])]
    for done in range(0, SWAPS, SWAPS_AT_ONCE):
        coins = chance.integers(
            256, size=(min(SWAPS_AT_ONCE, SWAPS - done), -(-groups // 8)), dtype=np.uint8
        )
        blocks.append(np.unpackbits(coins, axis=1, count=groups) @ differences)
    return np.vstack(blocks)


def _mean(contrasts: list[Contrast]) -> Contrast:
    """Over corpora, whose documents are swapped independently."""
    chance = np.random.default_rng(0)
    swaps = [np.append(each.swapped[0], chance.choice(each.swapped, SWAPS)) for each in contrasts]
    by_seed = pd.concat([each.by_seed for each in contrasts], axis=1)
    observed = by_seed.mean().mean()
    shared = by_seed.dropna().mean(axis=1) if len(by_seed.dropna()) else pd.Series([observed])
    return Contrast(
        shared - shared.mean() + observed,
        np.mean([chance.permutation(each.resampled) for each in contrasts], axis=0),
        np.mean(swaps, axis=0),
        sum(each.groups for each in contrasts),
    )


def duels(results: Results, metric: str) -> pd.DataFrame:
    """Every two models of a study with one test set a corpus. A live study's are computed once."""
    if not (results.is_live and results.kind.is_matrix):
        known = results.duels.reindex(columns=DUEL)
        return known[known.metric == metric]
    study = studies.load(results.about.id)
    key = [derived.state(study), metric]
    rows = workspace.remembered("paired-tests", key, lambda: list(_duels(study, metric)))
    return pd.DataFrame(rows, columns=DUEL).astype(dict.fromkeys(DUEL[-4:], float))


def _duels(study: StudyPlan, metric: str) -> Iterator[list[object]]:
    by_corpus = {column.cells[0].target: _in_corpus(column, metric) for column in columns(study)}
    for a, b in combinations(dict.fromkeys(cell.model for cell in study.cells), 2):
        found = {
            corpus: contrast(models[a], models[b])
            for corpus, models in by_corpus.items()
            if models[a].keys() & models[b].keys()
        }
        if len(found) > 1:
            found[""] = _mean(list(found.values()))
        for corpus, each in found.items():
            tested = [float(value) if np.isfinite(value) else None for value in each.tested()]
            yield [metric, a, b, corpus, each.groups, len(each.by_seed), *tested]


def _in_corpus(column: Column, metric: str) -> dict[str, Seeds]:
    measures, found = Measures(column), defaultdict[str, Seeds](dict)
    names, group_of = np.unique(
        subsets.groups(column.corpus_id)[column.documents], return_inverse=True
    )
    for cell in (cell for cell in column.cells if cell.source == cell.target):
        measured = measures.of(cell)
        if measured and (tally := measured.tallies.get(metric)) and np.isfinite(tally.total()):
            counts = np.zeros((len(names), tally.counts.shape[1]))
            np.add.at(counts, group_of, tally.counts)
            found[cell.model][cell.seed] = Tally(tally.score, counts)
    return found
