"""A cell's scores on parts of its examples, and at other thresholds."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.inspection.cases import Case
from bioshift.studies.runs import Run
from bioshift.tasks import TASKS, examples
from bioshift.tasks.count_scores import f1, precision, recall
from bioshift.tasks.entities import tagging
from bioshift.tasks.words import Words

# The least number in each bucket.
EDGES = {"distance": (0, 2, 5, 10, 20), "length": (0, 15, 25, 40, 60), "mention": (0, 2, 3, 5)}
FEWEST = 20  # of each class, before a bucket's score is put in a sentence
THRESHOLDS = np.arange(1, 100) / 100


@lru_cache(maxsize=8)
def words_of(corpus_id: str) -> Words:
    return Words.of([document.text for document in library.load(corpus_id).documents])


@lru_cache(maxsize=4)
def training_examples(run: Run) -> examples.Examples:
    return examples.pooled(TASKS[run.task], run.sources)


@lru_cache(maxsize=32)
def buckets(case: Case, by: str) -> pd.Categorical:
    """The bucket of each of the case's items."""
    items, inspector = case.items, case.inspector
    if by == "relation":
        return pd.Categorical(items.relation)
    if by == "types":
        types = items[[f"{role}_type" for role in inspector.roles]].to_numpy()
        return pd.Categorical([" + ".join(sorted(each)) for each in types])
    if by == "seen":
        seen = pd.Categorical.from_codes(_seen(case), inspector.seen_names)
        return seen.remove_unused_categories()
    if by == "distance":
        return _binned(items.distance, EDGES[by])
    located = _located(case, f"{inspector.roles[0]}_" if by == "mention" else "")
    return _binned(located["stop"] - located["first"], EDGES[by])


def _located(case: Case, prefix: str) -> pd.DataFrame:
    items, words = case.items, words_of(case.column.corpus_id)
    first, stop = words.locate(items.document, items[f"{prefix}start"], items[f"{prefix}end"])
    return pd.DataFrame({"first": first, "stop": stop})


def _binned(numbers: pd.Series, edges: tuple[int, ...]) -> pd.Categorical:
    names = [
        str(low) if high == low + 1 else f"{low} to {high - 1}" if low else f"under {high}"
        for low, high in pairwise(edges)
    ]
    codes = np.digitize(numbers, edges[1:])
    binned = pd.Categorical.from_codes(codes, [*names, f"{edges[-1]} or more"])
    return binned.remove_unused_categories()


def _seen(case: Case) -> np.ndarray:
    """How many of an item's mentions have the words, in any letter case, of a training mention."""
    runs = {run.id: run for run in case.runs.values()}
    known = {}
    for name, run in runs.items():
        data = training_examples(run)
        known[name] = set(tagging.surface_forms(case.inspector.mentions(data), data.words))
    words, prefixes = words_of(case.column.corpus_id), [f"{r}_" for r in case.inspector.roles]
    forms = (tagging.surface_forms(_located(case, prefix), words) for prefix in prefixes)
    items = zip(case.items.document, *forms, strict=True)
    return np.array([sum(form in known[case.runs[d].id] for form in item) for d, *item in items])


def bucket_scores(case: Case, by: str) -> pd.DataFrame:
    """For each bucket the task's `f1`, the positive class's scores, and counts.

    A bucket that lacks a class has no `f1`: it would not be on the same scale as the others.
    """
    chosen = buckets(case, by)
    counts = case.counts(chosen.codes, len(chosen.categories))
    found, false_alarms, missed, rejected = counts.T
    table = {"f1": case.score(counts), "precision": precision(counts), "recall": recall(counts)}
    table |= {"positives": found + missed, "missed": missed, "false_alarms": false_alarms}
    rarer = found + missed
    if case.inspector.has_negatives:
        table |= {"positive_f1": f1(counts), "pairs": counts.sum(axis=1)}
        rarer = np.minimum(rarer, false_alarms + rejected)
    scores = pd.DataFrame(table | {"is_thin": rarer < FEWEST}, chosen.categories)
    return scores.assign(f1=scores.f1.where(rarer > 0))


@lru_cache(maxsize=16)
def threshold_scores(case: Case) -> pd.DataFrame:
    """What a cell would score if the items above each of `THRESHOLDS` were called positive."""
    scores, gold = case.items.score.to_numpy(float), case.items.gold.to_numpy(bool)
    missed, rejected = (
        np.searchsorted(np.sort(scores[chosen]), THRESHOLDS, "right") for chosen in (gold, ~gold)
    )
    counts = np.column_stack([gold.sum() - missed, (~gold).sum() - rejected, missed, rejected])
    table = {"precision": precision(counts), "recall": recall(counts)}
    return pd.DataFrame({"f1": case.score(counts)} | table, THRESHOLDS)
