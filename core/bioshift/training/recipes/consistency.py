"""Two corrections to a tagger on unfamiliar text: a word keeps its type, and a mention is whole."""

import numpy as np
import pandas as pd

from bioshift.tasks.entities import tagging
from bioshift.tasks.examples import Examples
from bioshift.tasks.words import ranges

PULL = 0.7  # of a word's other uses on this one
LEAST_PROBABILITY = 1e-9
BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}
DANGLING = ("-", ",", ";", "/", "and", "or", "of", "with")


def uses(examples: Examples) -> pd.DataFrame:
    """The `document`, `place` and lower-cased `word` of each word that is tagged."""
    table = examples.table
    places = ranges(table["first"], table["stop"])
    words = np.array(examples.words.lowered(), object)[examples.words.codes[places]]
    documents = np.repeat(table.document.to_numpy(), table["stop"] - table["first"])
    return pd.DataFrame({"document": documents, "place": places, "word": words})


def by_type(log_probabilities: np.ndarray, type_of_tag: np.ndarray) -> pd.DataFrame:
    """The probability of being outside, and of each type, wherever in a mention."""
    firsts = np.unique(type_of_tag, return_index=True)[1]
    summed = np.add.reduceat(np.exp(log_probabilities), firsts, axis=1)
    return pd.DataFrame(summed + LEAST_PROBABILITY)


def agreed(
    log_probabilities: np.ndarray,
    type_of_tag: np.ndarray,
    used: pd.DataFrame,
    elsewhere: pd.DataFrame | None = None,
) -> np.ndarray:
    """Pull each word's types towards their mean over its uses in its document, and `elsewhere`,
    which has their sums by word. Where a mention begins is left to the tagger."""
    own = by_type(log_probabilities, type_of_tag)
    votes = own.groupby([used.document, used.word]).transform("sum").to_numpy()
    if elsewhere is not None:
        votes = votes + elsewhere.reindex(used.word, fill_value=0).to_numpy()
    change = 1 - PULL + PULL * votes / votes.sum(1, keepdims=True) / own.to_numpy()
    change[~used.word.str[0].str.isalpha().to_numpy(bool)] = 1  # a comma or a 2 has no one type
    return log_probabilities + np.log(change)[:, type_of_tag]


def broken(tags: np.ndarray, types: list[str], examples: Examples) -> np.ndarray:
    """The words of mentions that leave a bracket unmatched or end as no name does."""
    used = uses(examples)
    spans = tagging.to_spans(tags, types, examples.table, examples.words)
    first = np.searchsorted(used.place, spans["first"])
    stop = first + (spans["stop"] - spans["first"]).to_numpy()
    depth = np.append(0, np.cumsum(used.word.map(BRACKETS).fillna(0)))
    cut = (depth[first] != depth[stop]) | used.word.isin(DANGLING).to_numpy()[stop - 1]
    return np.isin(np.arange(len(tags)), ranges(first[cut], stop[cut]))
