"""Annotated relations as a table, whether or not a candidate stands for them.

It has the columns of `pairing.candidates`, a `label`, and a `direction`: 1 from head to tail, -1
back, or 0 for none. `head_key` and `tail_key` say what is related: two mentions, or two concepts.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import product
from typing import NamedTuple, TypeVar

import pandas as pd

from bioshift.corpora.model import ConceptRelation, Corpus, Document, Relation, Schema
from bioshift.tasks.relations import pairing
from bioshift.tasks.relations.pairing import UNANNOTATED, Placed
from bioshift.tasks.subsets import DISTINCT_PAIRS, Subset
from bioshift.tasks.words import Words

NO_MENTION = Placed(0, 0, 0, -1, UNANNOTATED, 0, 0, 0)  # of a concept that the text never names
AnyRelation = TypeVar("AnyRelation", Relation, ConceptRelation)


class Annotated(NamedTuple):
    document: int
    label: str
    head: Placed
    tail: Placed
    head_key: int
    tail_key: int


def of_mentions(corpus: Corpus, pairs: pd.DataFrame, words: Words, subset: Subset) -> pd.DataFrame:
    """Relations between mentions. `pairs` are the corpus's candidates.

    A relation between concepts holds for each of its candidates, or else for its nearest mentions.
    """
    schema, found = corpus.info.schema, []
    related: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for index, head, tail in pairs.loc[pairs.gold == 1, ["document", "head", "tail"]].to_numpy():
        related[index] += [(head, tail), (tail, head)]
    for index, document in enumerate(corpus.documents):
        if DISTINCT_PAIRS in subset.corrections:
            document = pairing.merged(document, schema)
        relations = _studied(document.relations, schema)
        between_concepts = _studied(document.concept_relations, schema)
        placed = (
            pairing.place(document, index, schema, words) if relations or between_concepts else []
        )
        found += [Annotated(index, kind, placed[a], placed[b], a, b) for kind, a, b in relations]
        mentions = mentions_by_concept(document, placed) if between_concepts else {}
        for number, (kind, first, second) in enumerate(between_concepts):
            reached = [
                (placed[a], placed[b])
                for a, b in related[index]
                if first in document.mentions[a].concepts
                and second in document.mentions[b].concepts
            ]
            for head, tail in reached or [_nearest(mentions, first, second)]:
                keys = (end.mention if end.mention >= 0 else -1 - number for end in (head, tail))
                found.append(Annotated(index, kind, head, tail, *keys))
    return _table(corpus, found, words, subset.directed)


def of_concepts(corpus: Corpus, words: Words, subset: Subset) -> pd.DataFrame:
    """Relations between concepts, each shown at its nearest mentions. Keys index `concepts`."""
    schema, found = corpus.info.schema, []
    for index, document in enumerate(corpus.documents):
        if relations := concept_relations(document, schema):
            mentions = mentions_by_concept(document, pairing.place(document, index, schema, words))
            keys = {concept: key for key, concept in enumerate(concepts(document))}
            found += [
                Annotated(index, kind, *_nearest(mentions, a, b), keys[a], keys[b])
                for kind, a, b in relations
            ]
    return _table(corpus, found, words, subset.directed)


def concepts(document: Document) -> list[str]:
    """The ids of the document's mentions in order, then those that only a relation names."""
    named = sorted({concept for mention in document.mentions for concept in mention.concepts})
    ends = {end for relation in document.concept_relations for end in relation[1:]}
    return named + sorted(ends.difference(named))


def concept_relations(document: Document, schema: Schema) -> list[ConceptRelation]:
    """The studied ones, with those between mentions that have ids."""
    lifted = [
        ConceptRelation(kind, *ends)
        for kind, head, tail in document.relations
        for ends in product(document.mentions[head].concepts, document.mentions[tail].concepts)
    ]
    return _studied([*document.concept_relations, *lifted], schema)


def mentions_by_concept(document: Document, placed: Iterable[Placed]) -> dict[str, list[Placed]]:
    """Each in reading order."""
    found = defaultdict(list)
    for mention in sorted(placed):
        for concept in document.mentions[mention.mention].concepts:
            found[concept].append(mention)
    return found


def _studied(relations: Iterable[AnyRelation], schema: Schema) -> list[AnyRelation]:
    return sorted({relation for relation in relations if relation.type in schema.relation_types})


def _nearest(mentions: dict[str, list[Placed]], head: str, tail: str) -> pairing.Pair:
    both = list(product(mentions.get(head, [NO_MENTION]), mentions.get(tail, [NO_MENTION])))
    in_order = {(min(pair), max(pair)): pair for pair in both}
    return in_order[pairing.nearest(in_order)]


def _table(
    corpus: Corpus, found: list[Annotated], words: Words, directed: Collection[str]
) -> pd.DataFrame:
    """As in a candidate, the earlier mention is the head."""
    rows, labels = [], []
    for index, label, head, tail, head_key, tail_key in found:
        step = 1 if head <= tail else -1
        pair = min(head, tail), max(head, tail)
        rows.append(pairing.row_of(index, corpus.documents[index], pair, 0, True))
        labels.append((*(head_key, tail_key)[::step], label, step * (label in directed)))
    kinds = {"head_key": "int64", "tail_key": "int64", "label": "str", "direction": "int64"}
    named = pd.DataFrame(labels, columns=list(kinds)).astype(kinds)
    return pairing.table_of(rows, words).join(named).drop_duplicates(ignore_index=True)
