"""Corpus -> candidate pairs of mentions, each related or not."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.corpora.model import Corpus, Document, Mention, Relation, Schema
from bioshift.tasks.words import Words

GU_WORDS, GU_SENTENCES = 10, 3
XU_CHARACTERS, XU_MENTIONS = 1000, 3
UNANNOTATED = "unannotated"
ROLES = ("head", "tail")
PAIR_OFFSETS = ("head_start", "head_end", "tail_start", "tail_end")


class Placed(NamedTuple):
    """A mention and its place. Sorting puts mentions in reading order, outer before inner."""

    start: int
    order: int
    end: int
    mention: int
    type: str
    sentence: int
    first: int
    stop: int


Pair = tuple[Placed, Placed]
PairRow = tuple[int | str, ...]
Allows = Callable[[Placed, Placed], bool]
RelationKey = frozenset[int | str]  # two mentions, or two concepts


def in_one_sentence(document: Document, mentions: list[Placed], allows: Allows) -> Iterator[Pair]:
    by_sentence: dict[int, list[Placed]] = {}
    for mention in mentions:
        by_sentence.setdefault(mention.sentence, []).append(mention)
    for together in by_sentence.values():
        yield from (pair for pair in combinations(together, 2) if allows(*pair))


def by_gu(document: Document, mentions: list[Placed], allows: Allows) -> Iterator[Pair]:
    """The nearest mentions of two entities in each sentence, if they are near. Two entities that
    never share a sentence give their nearest mentions in the document."""
    entity = {
        m.mention: document.mentions[m.mention].concepts or document.text[m.start : m.end].lower()
        for m in mentions
    }
    nearby = _neighbours(mentions, lambda a, b, _: b.sentence - a.sentence <= GU_SENTENCES)
    within: dict[object, Pair] = {}
    across: dict[object, Pair] = {}
    share_a_sentence = set()
    for a, b in sorted((p for p in nearby if allows(*p)), key=lambda p: p[1].first - p[0].stop):
        entities = frozenset((entity[a.mention], entity[b.mention]))
        if a.sentence != b.sentence:
            across.setdefault(entities, (a, b))
            continue
        share_a_sentence.add(entities)
        if b.first - a.stop < GU_WORDS:
            within.setdefault((entities, a.sentence), (a, b))
    yield from within.values()
    yield from (pair for entities, pair in across.items() if entities not in share_a_sentence)


def by_xu(document: Document, mentions: list[Placed], allows: Allows) -> Iterator[Pair]:
    def near(a: Placed, b: Placed, between: int) -> bool:
        return b.start - a.end < XU_CHARACTERS and between <= XU_MENTIONS

    return (pair for pair in _neighbours(mentions, near) if allows(*pair))


def _neighbours(
    mentions: list[Placed], near: Callable[[Placed, Placed, int], bool]
) -> Iterator[Pair]:
    for i, a in enumerate(mentions):
        for j in range(i + 1, len(mentions)):
            if not near(a, mentions[j], j - i - 1):
                break
            yield a, mentions[j]


RULES = {"sentence": in_one_sentence, "gu": by_gu, "xu": by_xu}


def annotated(document: Document, schema: Schema) -> set[RelationKey]:
    """The document's studied relations, whether or not any rule reaches them."""
    return {
        frozenset((relation.head, relation.tail))
        for relations in (document.relations, document.concept_relations)
        for relation in relations
        if relation.type in schema.relation_types
    }


def originals(document: Document, schema: Schema) -> list[int]:
    """For each mention, the place of the first that is the same to the study."""
    first: dict[object, int] = {}
    places = []
    for number, mention in enumerate(document.mentions):
        concepts = mention.concepts if document.concept_relations else ()
        kind = schema.studied_type(mention) or number
        places.append(first.setdefault((*mention[:2], mention.fragments, kind, concepts), number))
    return places


def merged(document: Document, schema: Schema) -> Document:
    """The document with the relations of each duplicate mention given to its original."""
    first = originals(document, schema)
    if len(set(first)) == len(first):
        return document
    relations = [Relation(kind, first[a], first[b]) for kind, a, b in document.relations]
    listed = document.candidates and [(first[a], first[b]) for a, b in document.candidates]
    return replace(document, relations=relations, candidates=listed)


def concept_pairs(document: Document, head: int, tail: int) -> set[RelationKey]:
    concepts = document.mentions[head].concepts, document.mentions[tail].concepts
    return set(map(frozenset, product(*concepts)))


def claimed(document: Document, head: int, tail: int) -> set[RelationKey]:
    """The relations that calling two mentions related asserts, in the form of `annotated`."""
    return {frozenset((head, tail)), *concept_pairs(document, head, tail)}


def candidates(
    corpus: Corpus,
    rule: str = "sentence",
    all_related: bool = False,
    words: Words | None = None,
    distinct: bool = True,
) -> pd.DataFrame:
    """One row a pair, the earlier mention as its head.

    `start` and `end` are characters; `first` and `stop` are words of the corpus. Without a prefix
    they enclose the pair's sentences. `distance` counts the words between the mentions, `between`
    the mentions. With `all_related`, as in the paper, the rule limits only the unrelated pairs.
    With `distinct`, a mention that is marked twice is paired once. Where a file lists its pairs,
    those are the candidates, and only a rule other than "sentence" narrows them.
    """
    schema = corpus.info.schema
    words = words or Words.of([document.text for document in corpus.documents])
    pairs = {*schema.pairs, *((b, a) for a, b in schema.pairs)}
    pairable = {a for a, _ in pairs}
    rows = []
    for index, document in enumerate(corpus.documents):
        document = merged(document, schema) if distinct else document
        placed = place(document, index, schema, words)
        kept = originals(document, schema) if distinct else range(len(placed))
        mentions = sorted(placed[i] for i in set(kept) if placed[i].type in pairable)
        related = annotated(document, schema)
        found = set(RULES[rule](document, mentions, lambda a, b: (a.type, b.type) in pairs))
        if document.candidates is not None:
            ends = (sorted((placed[a], placed[b])) for a, b in document.candidates if a != b)
            listed = {(a, b) for a, b in ends if (a.type, b.type) in pairs}
            found = listed if rule == "sentence" else listed & found
        if all_related:
            for relation in document.relations:
                if relation.type in schema.relation_types and relation.head != relation.tail:
                    a, b = sorted((placed[relation.head], placed[relation.tail]))
                    found.add((a, b))
        rank = {m.mention: i for i, m in enumerate(sorted(placed[i] for i in set(kept)))}
        for a, b in sorted(found):
            gold = not related.isdisjoint(claimed(document, a.mention, b.mention))
            rows.append(
                row_of(index, document, (a, b), rank[b.mention] - rank[a.mention] - 1, gold)
            )
    return table_of(rows, words)


def row_of(index: int, document: Document, pair: Pair, between: int, gold: bool) -> PairRow:
    """For `table_of`. `index` is the document's place in its corpus."""
    (a, b), sentences = pair, document.sentences or [(0, 0)]
    window = min(sentences[a.sentence][0], a.start), max(sentences[b.sentence][1], a.end, b.end)
    return index, a.sentence, *window, *_columns(a), *_columns(b), between, gold


def table_of(rows: list[PairRow], words: Words) -> pd.DataFrame:
    """The table that `candidates` describes."""
    mention_columns = ["", "_type", "_start", "_end", "_first", "_stop"]
    columns = ["document", "sentence", "start", "end"]
    columns += [role + name for role in ("head", "tail") for name in mention_columns]
    columns += ["between", "gold"]
    table = pd.DataFrame(rows, columns=columns)
    table = table.astype({name: "str" if name.endswith("_type") else "int64" for name in columns})
    table["first"], table["stop"] = words.locate(table.document, table.start, table.end)
    table["distance"] = (table.tail_first - table.head_stop).clip(lower=0)
    return table


def of_spans(corpus: Corpus, spans: np.ndarray, words: Words) -> pd.DataFrame:
    """The table of `candidates` for any pairs, as rows of a document and two starts and ends.

    A span that is no annotated mention has the type `UNANNOTATED`, and a number below 0.
    """
    schema, listed = corpus.info.schema, defaultdict(list)
    for index, *offsets in spans.tolist():
        listed[index].append((tuple(offsets[:2]), tuple(offsets[2:])))
    documents = [Document("", "") for _ in corpus.documents]
    for index, pairs in listed.items():
        document, places = corpus.documents[index], defaultdict(list)
        mentions, ends = list(document.mentions), list[tuple[int, int]]()
        for number, mention in enumerate(mentions):
            places[mention[:2]].append(number)
        for head, tail in pairs:
            for span in (head, tail):
                while len(places[span]) < 1 + (head == tail):
                    places[span].append(len(mentions))
                    mentions.append(Mention(span[0], span[1], UNANNOTATED))
            ends += product(places[head], places[tail])
        documents[index] = replace(document, mentions=mentions, candidates=ends)
    types = {schema.studied_type(m) or m.type for d in documents for m in d.mentions}
    anything = replace(schema, pairs=tuple(product(types, types)))
    table = candidates(Corpus(replace(corpus.info, schema=anything), documents), words=words)
    for role in ("head", "tail"):
        table[role] = table[role].where(table[f"{role}_type"] != UNANNOTATED, -1 - table[role])
    place_of = ["document", "head_start", "head_end", "tail_start", "tail_end"]
    return (
        table.sort_values("gold", kind="stable").drop_duplicates(place_of, keep="last").sort_index()
    )


def _columns(m: Placed) -> tuple[int, str, int, int, int, int]:
    return m.mention, m.type, m.start, m.end, m.first, m.stop


def place(document: Document, index: int, schema: Schema, words: Words) -> list[Placed]:
    """The document's mentions, in their own order."""
    starts = [mention.start for mention in document.mentions]
    first, stop = words.locate(index, starts, [mention.end for mention in document.mentions])
    sentence = np.searchsorted([start for start, _ in document.sentences], starts, "right") - 1
    places = zip(sentence.clip(0).tolist(), first.tolist(), stop.tolist(), strict=True)
    return [
        Placed(m.start, -m.end, m.end, i, schema.studied_type(m) or m.type, *place)
        for i, (m, place) in enumerate(zip(document.mentions, places, strict=True))
    ]


class Coverage(NamedTuple):
    annotated: int
    left_out: int  # annotated relations that no candidate stands for


def coverage(corpus: Corpus, pairs: pd.DataFrame) -> Coverage:
    """How many of the corpus's annotated relations its candidate `pairs` leave out."""
    schema = corpus.info.schema
    documents = [merged(document, schema) for document in corpus.documents]
    missing = [annotated(document, schema) for document in documents]
    total = sum(map(len, missing))
    first = [originals(document, schema) for document in documents]
    for index, *ends in pairs.loc[pairs.gold == 1, ["document", "head", "tail"]].to_numpy():
        missing[index] -= claimed(documents[index], *(first[index][end] for end in ends))
    return Coverage(total, sum(map(len, missing)))


def nearest(pairs: Iterable[Pair]) -> Pair:
    """The pair with the fewest sentences between its mentions, and then the fewest words."""
    return min(
        pairs, key=lambda pair: (pair[1].sentence - pair[0].sentence, pair[1].first - pair[0].stop)
    )
