"""Corpus -> sentences and their gold spans; spans <-> a tag for each word.

Tag 0 is outside. Type number t has tag 2t + 1 on a mention's first word and 2t + 2 on the others.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bioshift.corpora.model import Corpus
from bioshift.tasks.words import Words, ranges

SPAN = ["document", "start", "end", "type"]


def sentences(corpus: Corpus, words: Words) -> pd.DataFrame:
    """A row for each sentence: `document`, `sentence`, `start`, `end`, `first` and `stop`."""
    rows = [
        (index, number, *span)
        for index, document in enumerate(corpus.documents)
        for number, span in enumerate(document.sentences)
    ]
    table = pd.DataFrame(rows, columns=["document", "sentence", "start", "end"], dtype="int64")
    first, table["stop"] = words.locate(table.document, table.start, table.end)
    # A word that a sentence boundary cuts belongs to the earlier sentence.
    table["first"] = np.maximum(first, table["stop"].shift(fill_value=0))
    return table[table["stop"] > table["first"]].reset_index(drop=True)


def gold_spans(corpus: Corpus, words: Words | None = None) -> pd.DataFrame:
    """Every distinct studied mention, and whether tags can express it.

    They cannot if it is in fragments, starts or ends inside a word, or overlaps a longer one.
    """
    words = words or Words.of([document.text for document in corpus.documents])
    rows = []
    for index, document in enumerate(corpus.documents):
        spans = {
            (m.start, m.end, studied, m.fragments)
            for m in document.mentions
            if (studied := corpus.info.schema.studied_type(m))
        }
        rows += [(index, start, end, kind, not gaps) for start, end, kind, gaps in sorted(spans)]
    columns = {"document": int, "start": int, "end": int, "type": "str", "contiguous": bool}
    table = pd.DataFrame(rows, columns=list(columns)).astype(columns)
    first, stop = words.locate(table.document, table.start, table.end)
    base = words.document_starts[table.document]
    aligned = np.isin(base + table.start, words.starts) & np.isin(base + table.end, words.ends)
    fits = np.flatnonzero(aligned & table.contiguous & (stop > first))
    taken = bytearray(len(words.codes))
    expressible = np.zeros(len(table), bool)
    for row in fits[np.argsort((first - stop)[fits], kind="stable")]:
        if not any(taken[first[row] : stop[row]]):
            taken[first[row] : stop[row]] = b"\1" * (stop[row] - first[row])
            expressible[row] = True
    return table.assign(first=first, stop=stop, expressible=expressible)


def to_tags(spans: pd.DataFrame, types: Sequence[str], size: int) -> np.ndarray:
    """A tag for each of `size` words, from the expressible spans of these types."""
    spans = spans[spans.expressible & spans["type"].isin(types)]
    first, stop = spans["first"].to_numpy(), spans["stop"].to_numpy()
    begin = 2 * pd.Index(types).get_indexer(spans["type"]) + 1
    tags = np.zeros(size, np.int64)
    tags[ranges(first, stop)] = np.repeat(begin + 1, stop - first)
    tags[first] = begin
    return tags


def to_spans(
    tags: np.ndarray, types: Sequence[str], table: pd.DataFrame, words: Words
) -> pd.DataFrame:
    """The spans in `tags`, which cover the words of the table's sentences in turn.

    An inside tag that continues nothing starts a span, so tags with no beginnings work too.
    """
    sizes = (table["stop"] - table["first"]).to_numpy()
    kind = (tags + 1) // 2
    breaks = (tags % 2 == 1) | (kind != np.roll(kind, 1))
    breaks[np.cumsum(sizes) - sizes] = True
    edges = np.append(np.flatnonzero(breaks), len(tags))
    inside = kind[edges[:-1]] > 0
    begin, length = edges[:-1][inside], np.diff(edges)[inside]
    first = ranges(table["first"], table["stop"])[begin]
    documents = np.repeat(table.document.to_numpy(), sizes)[begin]
    start, end = words.offsets(documents, first, first + length)
    names = pd.array(np.array(types, object)[kind[begin] - 1], dtype="str")
    columns = {"document": documents, "start": start, "end": end, "type": names}
    return pd.DataFrame(columns).assign(first=first, stop=first + length)


def likeliest_tags(log_probabilities: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Viterbi over all sentences at once: an inside tag must continue a mention of its type."""
    starts = np.cumsum(sizes) - sizes
    best = log_probabilities.copy()
    best[starts, 2::2] = -np.inf
    steps = [starts[sizes > step] + step for step in range(1, sizes.max(initial=0))]
    for at in steps:
        before = best[at - 1]
        arrival = np.repeat(before.max(1, keepdims=True), best.shape[1], 1)
        arrival[:, 2::2] = np.maximum(before[:, 1::2], before[:, 2::2])
        best[at] += arrival
    tags = best.argmax(1)
    for at in reversed(steps):
        at = at[(tags[at] > 0) & (tags[at] % 2 == 0)]
        tags[at - 1] = tags[at] - (best[at - 1, tags[at] - 1] >= best[at - 1, tags[at]])
    return tags


def surface_forms(spans: pd.DataFrame, words: Words) -> list[str]:
    """Each span's words in lower case: what it means for a mention to have been seen."""
    lowered = np.array(words.lowered(), object)[words.codes]
    return [" ".join(lowered[a:b]) for a, b in zip(spans["first"], spans["stop"], strict=True)]
