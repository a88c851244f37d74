"""Roughly how many seconds a job takes on this machine's CPU, from the amount of its text."""

import math
import os
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from bioshift import workspace
from bioshift.studies.catalogue import FAST_FROZEN_SHARE
from bioshift.studies.study import Run
from bioshift.tasks.subsets import DEV_SHARE, DISTINCT_PAIRS, VISIBLE_WORDS, Subset, documents

SEARCH_EPOCHS = 24  # early stopping, then training again for the best number
WORD_NETWORKS = ("lstm-ca", "cnn-a")  # they read what lies between two mentions
FP32_SLOWDOWN = 2.5  # of matrix products, on a processor without bf16


class Price(NamedTuple):
    """Seconds on two cores with native bf16."""

    run: float  # to load, and to save
    step: float = 0.0  # whatever the batch's length
    trained: float = 0.0  # a million words
    scored: float = 0.0


class Amount(NamedTuple):
    examples: float
    words: float


PRICES = {
    "lstm-ca": Price(0.3, 0.006, 30.0, 12.0),
    "cnn-a": Price(0.2, 0.003, 11.0, 5.0),
    "linear": Price(0.05, 0, 1.0, 0.5),
}
OTHERWISE = Price(0.05, 0, 0.3, 0.3)
PER_TARGET = 0.02


def training(run: Run) -> float:
    price, amounts = _price(run), [_amount(run, subset) for subset in run.sources]
    examples, words = (sum(each) for each in zip(*amounts, strict=True))
    passes = (run.epochs or SEARCH_EPOCHS) if run.checkpoint else 1
    steps = math.ceil(examples / (run.batch_size or math.inf))
    seconds = passes * (steps * price.step + words * price.trained / 1e6)
    if run.recipe == "fast":  # the frozen layers read each word once
        seconds += FAST_FROZEN_SHARE * (words * price.scored / 1e6 - seconds)
    return price.run + seconds


def scoring(run: Run, target: Subset) -> float:
    return PER_TARGET + _price(run).scored * _amount(run, target).words / 1e6


def _price(run: Run) -> Price:
    if run.architecture != "encoder" or not run.checkpoint:
        return PRICES.get(run.architecture, OTHERWISE)
    width, layers = run.checkpoint.width, run.checkpoint.layers
    weights = 12 * layers * width**2 / 1e6
    layer = width * (width * _slowness() + 700) / 9_500
    read = layers - 0.8 * (run.task == "relations")  # the last layer is needed at two places
    return Price(0.1 + 0.03 * weights, 0.003 + 0.001 * weights, read * layer, layers * layer / 3)


@cache
def _slowness() -> float:
    """Of matrix products. The dashboard never imports torch, so it cannot ask that."""
    facts = Path("/proc/cpuinfo")
    has_bf16 = facts.exists() and "avx512_bf16" in facts.read_text()
    cores = len(os.sched_getaffinity(0)) if facts.exists() else os.cpu_count() or 2
    return (1 if has_bf16 else FP32_SLOWDOWN) * (2 / cores) ** 0.7


def _amount(run: Run, subset: Subset) -> Amount:
    reads = "between" if run.architecture in WORD_NETWORKS else "sentence"
    return _counted(run.task, subset, reads)


@lru_cache(maxsize=4096)
def _counted(task: str, subset: Subset, reads: str) -> Amount:
    found = sizes(task, subset)
    count = sum(found["examples"].get(split, 0) for split in subset.splits)
    if subset.folds:
        rest = 1 - 1 / subset.folds
        shares = {"train": rest * (1 - DEV_SHARE), "dev": rest * DEV_SHARE, "test": 1 - rest}
        count = sum(found["examples"].values()) * sum(map(shares.__getitem__, subset.splits))
    if subset.max_documents:
        count *= subset.max_documents / len(documents(replace(subset, max_documents=None)))
    count = max(min(count, subset.max_examples or count), 1)
    return Amount(count, count * found["words"][reads])


def sizes(task: str, subset: Subset) -> dict[str, dict[str, float]]:
    """A corpus's examples by split, and their mean lengths. Kept in the workspace."""
    key = [task, subset.corpus, subset.rule, subset.all_related]
    key += [name for name in subset.corrections if name in (DISTINCT_PAIRS, VISIBLE_WORDS)]
    return workspace.remembered("sizes", key, lambda: _count(task, subset))


def _count(task: str, subset: Subset) -> dict[str, dict[str, float]]:
    from bioshift.corpora import library
    from bioshift.tasks import examples

    table, corpus = examples.of_whole(task, subset).table, library.load(subset.corpus)
    splits = table.document.map(dict(enumerate(d.split for d in corpus.documents)))
    lengths = {"sentence": table["stop"] - table["first"]}
    if task == "relations":
        lengths["between"] = table.distance
    return {
        "examples": splits.value_counts().to_dict(),
        # Markers and boundary tokens lengthen every example.
        "words": {name: 4 + int(n.sum()) / max(len(n), 1) for name, n in lengths.items()},
    }
