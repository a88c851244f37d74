"""Fixed rules that rank pairs by their place in the sentence, whatever the relation means.

They read no label, no word of a mention and no type's name. A pair's score depends on the other
candidates in its sentence, so the examples must hold whole sentences.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bioshift.tasks.examples import Examples
from bioshift.tasks.words import ranges

WEIGHTS = {
    "rank": -0.25,
    "distance": -0.5,
    "same type": -2.0,
    "listed": -2.0,
    "nested": -3.0,
    "contrast": -2.0,
    "conjunction": -1.0,
    "bracketed": 2.0,
}
RELATED_SHARE = 0.3  # the same for every corpus: estimating it does harm
SAME_TYPE_WEIGHT = 0.1  # of a pair in that share, as few are related where types differ too
FARTHER_THAN_ANY = 2**40

CONJUNCTIONS = ("and", "or", "nor", "/", "&")
CONTRASTS = (
    *("but", "whereas", "while", "although", "however", "because", "when", "if"),
    *("not", "no", "without"),
)
OPENINGS = ("(", "[")
WITHIN_A_LIST = (*CONJUNCTIONS, *OPENINGS, ")", "]", ",", "the", "a", "an")


def mentions(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct mentions by type and place, and which they are, as [head or tail, pair]."""
    ends = [
        table[[f"{role}_type", f"{role}_first", f"{role}_stop", "first"]].set_axis(
            ["type", "first", "stop", "window"], axis=1
        )
        for role in ("head", "tail")
    ]
    grouped = pd.concat(ends).groupby(["type", "first", "stop"])
    return grouped.first().reset_index(), grouped.ngroup().to_numpy().reshape(2, -1)


def _count(marked: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    before = np.append(0, np.cumsum(marked))
    return (before[stop] - before[first]).clip(0)


def _lists(found: pd.DataFrame, joins: np.ndarray) -> np.ndarray:
    """A number for each mention, shared by those of one type in a list such as "A, B and C"."""
    first, previous = found["first"].to_numpy(), found["stop"].shift(fill_value=0).to_numpy()
    kind = found[["type", "window"]]
    alike = (kind == kind.shift()).all(axis=1).to_numpy()
    return np.cumsum(~(alike & (first > previous) & (_count(~joins, previous, first) == 0)))


def cues(examples: Examples) -> dict[str, np.ndarray]:
    """A value for each pair under each name in WEIGHTS."""
    table, codes = examples.table, examples.words.codes
    vocabulary = pd.Series(examples.words.lowered(), dtype=object)

    def among(*words: str) -> np.ndarray:
        return vocabulary.isin(words).to_numpy()[codes]

    found, ends = mentions(table)
    free = np.ones(len(codes), bool)
    free[ranges(found["first"], found["stop"])] = False
    after_head, tail = table.head_stop.to_numpy(), table.tail_first.to_numpy()
    distance, conjunctions = table.distance.to_numpy(), among(*CONJUNCTIONS) & free
    content = vocabulary.str.isalpha().to_numpy(bool)[codes] & free & ~conjunctions
    separators = _count(conjunctions | (among(",") & free), after_head, tail)

    # The members of a list are all as near to a mention as the nearest of them.
    lists = _lists(found, among(*WITHIN_A_LIST))
    after_list = found["stop"].groupby(lists).transform("max").to_numpy()[ends[0]]
    next_list = found["first"].groupby(lists).transform("min").to_numpy()[ends[1]]
    in_one_list = lists[ends[0]] == lists[ends[1]]
    gap = np.where(in_one_list, distance, (next_list - after_list).clip(0))
    rivals = pd.Series(np.tile(np.where(in_one_list, FARTHER_THAN_ANY, gap), 2))
    ranks = rivals.groupby(lists[ends].ravel()).rank(method="dense").to_numpy()
    return {
        "rank": np.log(ranks).reshape(2, -1).sum(0),
        "distance": (np.log1p(distance) + np.log1p(gap)) / 2,
        "same type": (table.head_type == table.tail_type).to_numpy(),
        "listed": (separators > 0) & (_count(content, after_head, tail) == 0),
        "nested": tail < after_head,
        "contrast": np.log1p(_count(among(*CONTRASTS) & free, after_head, tail)),
        "conjunction": np.log1p(_count(conjunctions, after_list, next_list)),
        "bracketed": (distance == 1) & (_count(among(*OPENINGS), after_head, tail) == 1),
    }


def scores(examples: Examples, weights: Mapping[str, float] = WEIGHTS) -> np.ndarray:
    values = cues(examples)
    return np.sum([weight * values[name] for name, weight in weights.items()], axis=0)


def threshold(examples: Examples, weights: Mapping[str, float] = WEIGHTS) -> float:
    """The score above which lies the usual share of related pairs, as nearly as ties allow."""
    same_type = examples.table.head_type == examples.table.tail_type
    levels, level_of = np.unique(scores(examples, weights).round(9), return_inverse=True)
    sizes = np.bincount(level_of, np.where(same_type, SAME_TYPE_WEIGHT, 1))
    if len(levels) == 1:
        return float(levels[0])
    above = 1 - np.cumsum(sizes)[:-1] / sizes.sum()
    cut = np.abs(above - RELATED_SHARE).argmin()
    return float(levels[cut : cut + 2].mean())
