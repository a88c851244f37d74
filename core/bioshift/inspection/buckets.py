"""A cell's scores on parts of its examples, and at other thresholds."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.inspection.cases import Case
from bioshift.reporting.findings import Finding, percent
from bioshift.studies.study import Run
from bioshift.tasks import examples
from bioshift.tasks.count_scores import f1, precision, recall
from bioshift.tasks.entities import tagging
from bioshift.tasks.relations import relation_scores
from bioshift.tasks.words import Words

BUCKETINGS = {
    "relations": {
        "distance": "Words between the mentions",
        "length": "Words in the sentence",
        "types": "Types",
        "seen": "Mentions seen in training",
    },
    "entities": {
        "seen": "Mention seen in training",
        "mention": "Words in the mention",
        "length": "Words in the sentence",
        "types": "Type",
    },
}
# The least number in each bucket.
EDGES = {"distance": (0, 2, 5, 10, 20), "length": (0, 15, 25, 40, 60), "mention": (0, 2, 3, 5)}
FEWEST = 20  # of each class, before a bucket's score is put in a sentence
THRESHOLDS = np.arange(1, 100) / 100
USED_THRESHOLD = 0.5


@lru_cache(maxsize=8)
def words_of(corpus_id: str) -> Words:
    return Words.of([document.text for document in library.load(corpus_id).documents])


@lru_cache(maxsize=4)
def training_examples(run: Run) -> examples.Examples:
    return examples.pooled(run.task, run.sources)


@lru_cache(maxsize=32)
def buckets(case: Case, by: str) -> pd.Categorical:
    """The bucket of each of the case's items."""
    items, is_pair = case.items, case.task == "relations"
    if by == "types" and is_pair:
        return pd.Categorical(
            [
                " + ".join(sorted(ends))
                for ends in zip(items.head_type, items.tail_type, strict=True)
            ]
        )
    if by == "types":
        return pd.Categorical(items["type"])
    if by == "seen":
        names = ["neither seen", "one seen", "both seen"] if is_pair else ["unseen", "seen"]
        return pd.Categorical.from_codes(_seen(case), names).remove_unused_categories()
    if by == "distance":
        return _binned(items.distance, EDGES[by])
    located = _located(case, "span_" if by == "mention" else "")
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
    data, prefixes, mentions = training_examples(case.run), ["span_"], None
    if case.task == "relations":
        prefixes = ["head_", "tail_"]
        ends = [data.table[[f"{role}first", f"{role}stop"]].to_numpy() for role in prefixes]
        mentions = pd.DataFrame(np.concatenate(ends), columns=["first", "stop"]).drop_duplicates()
    known = set(tagging.surface_forms(data.spans if mentions is None else mentions, data.words))
    words = words_of(case.column.corpus_id)
    forms = (tagging.surface_forms(_located(case, prefix), words) for prefix in prefixes)
    return np.array([sum(form in known for form in item) for item in zip(*forms, strict=True)])


def bucket_scores(case: Case, by: str) -> pd.DataFrame:
    """For each bucket the task's `f1`, the related pairs' or mentions' scores, and counts.

    A bucket that lacks a class has no `f1`: it would not be on the same scale as the others.
    """
    chosen = buckets(case, by)
    counts = case.counts(chosen.codes, len(chosen.categories))
    found, false_alarms, missed, rejected = counts.T
    table = {"f1": case.score(counts), "precision": precision(counts), "recall": recall(counts)}
    table |= {"positives": found + missed, "missed": missed, "false_alarms": false_alarms}
    rarer = found + missed
    if case.task == "relations":
        table |= {"related_f1": f1(counts), "pairs": counts.sum(axis=1)}
        rarer = np.minimum(rarer, false_alarms + rejected)
    scores = pd.DataFrame(table | {"is_thin": rarer < FEWEST}, chosen.categories)
    return scores.assign(f1=scores.f1.where(rarer > 0))


def weakest_bucket(case: Case, by: str) -> Finding:
    scores, name = bucket_scores(case, by), BUCKETINGS[case.task][by].lower()
    solid = scores.f1[~scores.is_thin]
    needed = "pairs of one class" if case.task == "relations" else "mentions"
    thin = f"Pale bars have under {FEWEST} {needed}, and are not compared." * bool(
        scores.is_thin.any()
    )
    if len(solid) < 2:
        return Finding(f"By {name}, no two buckets are large enough to compare.", thin)
    return Finding(
        f"By {name}, {case.cell.model} does worst on “{solid.idxmin()}”, at "
        f"{percent(solid.min())} {case.measure}, and best on “{solid.idxmax()}”, at "
        f"{percent(solid.max())}.",
        thin,
    )


@lru_cache(maxsize=16)
def threshold_scores(case: Case) -> pd.DataFrame:
    """What a relation cell would score if pairs above each of `THRESHOLDS` were called related."""
    scores, gold = case.items.score.to_numpy(float), case.items.gold.to_numpy(bool)
    missed, rejected = (
        np.searchsorted(np.sort(scores[chosen]), THRESHOLDS, "right") for chosen in (gold, ~gold)
    )
    counts = np.column_stack([gold.sum() - missed, (~gold).sum() - rejected, missed, rejected])
    table = {"precision": precision(counts), "recall": recall(counts)}
    return pd.DataFrame({"f1": relation_scores.macro_f1(counts)} | table, THRESHOLDS)


def at_threshold(case: Case, threshold: float) -> Finding:
    scores = threshold_scores(case)
    here, best = scores.loc[round(threshold, 2)], scores.f1.idxmax()
    shares = (
        f", finding {percent(here.recall)}% of related pairs "
        f"at {percent(here.precision)}% precision"
        if here.notna().all()
        else ""
    )
    return Finding(
        f"At a threshold of {threshold:.2f}, {case.cell.model} would score {percent(here.f1)} "
        f"macro-F1{shares}.",
        f"The study reports {percent(float(case.score(case.counts()[0])))}, at {USED_THRESHOLD}. "
        f"With hindsight, the best threshold is {best:.2f}, at {percent(scores.f1[best])}.",
    )
