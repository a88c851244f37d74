"""Corpus -> every pair of concepts in a document, each as a few pairs of their mentions.

The mentions are the evidence that a model reads. Cues say what the rest of the document shows.
"""

from bisect import bisect_right
from collections import defaultdict
from itertools import combinations, product
from typing import NamedTuple

import pandas as pd

from bioshift.corpora.model import Corpus, Document, Schema
from bioshift.tasks.relations import gold, pairing
from bioshift.tasks.relations.pairing import ROLES, Pair, Placed
from bioshift.tasks.words import Words

MOST_EVIDENCE = 3  # sentences for one pair of concepts
COUNTS = (1, 2, 3, 4, 6, 10)  # the least of each bucket


class ConceptCues(NamedTuple):
    mentions: int
    rank: int  # how many concepts of its type are mentioned more often
    rivals: int  # other concepts of its type
    opening: int  # sentences before its first mention
    closing: int  # and after its last
    broader: bool  # one of its names lies within a rival's, as "hepatitis" in "viral hepatitis"


class PairCues(NamedTuple):
    shared: int  # sentences that have both
    apart: int  # sentences from one to the other, where they are nearest
    opening: int  # how many of the two are in the first sentence
    closing: bool  # they share one of the last two
    ranks: int


def candidates(corpus: Corpus, words: Words) -> pd.DataFrame:
    """The columns of `pairing.candidates`, the concepts' keys as `gold.of_concepts` has them, and
    a column for each cue, whose name holds "cue_". `gold` is left 0."""
    schema, rows, extras = corpus.info.schema, [], []
    for index, document in enumerate(corpus.documents):
        placed = [
            m
            for m in pairing.place(document, index, schema, words)
            if any(m.type in pair for pair in schema.pairs)
        ]
        mentions = gold.mentions_by_concept(document, placed)
        keys = {concept: key for key, concept in enumerate(gold.concepts(document))}
        own = {concept: _of_concept(document, concept, mentions) for concept in mentions}
        for a, b in combinations(mentions, 2):
            if not (evidence := _evidence(mentions[a], mentions[b], schema)):
                continue
            cues = _of_pair(evidence, own[a], own[b], len(document.sentences))
            for first, second in evidence[:MOST_EVIDENCE]:
                head, tail = (a, b) if first in mentions[a] and second in mentions[b] else (b, a)
                rows.append(pairing.row_of(index, document, (first, second), 0, False))
                extras.append((keys[head], keys[tail], *own[head], *own[tail], *cues))
    names = [f"{role}_key" for role in ROLES]
    names += [f"{role}_cue_{name}" for role in ROLES for name in ConceptCues._fields]
    names += [f"cue_{name}" for name in PairCues._fields]
    return pairing.table_of(rows, words).join(pd.DataFrame(extras, columns=names, dtype="int64"))


def _evidence(first: list[Placed], second: list[Placed], schema: Schema) -> list[Pair]:
    """The nearest mentions in each sentence that has both concepts, or else in the document."""
    ordered = ((min(pair), max(pair)) for pair in product(first, second))
    pairs = [(a, b) for a, b in ordered if tuple(sorted((a.type, b.type))) in schema.pairs]
    shared = defaultdict(list)
    for a, b in pairs:
        if a.sentence == b.sentence:
            shared[a.sentence].append((a, b))
    groups = [shared[sentence] for sentence in sorted(shared)] or [pairs]
    return [pairing.nearest(group) for group in groups if group]


def _of_concept(document: Document, concept: str, mentions: dict[str, list[Placed]]) -> ConceptCues:
    own = mentions[concept]
    rivals = [
        each for other, each in mentions.items() if other != concept and each[0].type == own[0].type
    ]

    def names(placed: list[Placed]) -> set[str]:
        return {document.text[m.start : m.end].casefold() for m in placed}

    others = set().union(*map(names, rivals))
    return ConceptCues(
        bisect_right(COUNTS, len(own)),
        min(sum(len(rival) > len(own) for rival in rivals), 3),
        bisect_right(COUNTS, len(rivals)),
        min(own[0].sentence, 3),
        min(len(document.sentences) - 1 - own[-1].sentence, 3),
        any(name in other and name != other for name in names(own) for other in others),
    )


def _of_pair(evidence: list[Pair], a: ConceptCues, b: ConceptCues, sentences: int) -> PairCues:
    (head, tail), last = evidence[0], evidence[-1][0]
    together = head.sentence == tail.sentence
    return PairCues(
        bisect_right(COUNTS, len(evidence) * together),
        bisect_right(COUNTS, tail.sentence - head.sentence),
        (a.opening == 0) + (b.opening == 0),
        together and last.sentence >= sentences - 2,
        a.rank + b.rank,
    )
