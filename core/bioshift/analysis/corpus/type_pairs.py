"""What the mentions' types do to the candidate pairs: which they discard, and what they give away.

Types that are roles or ids, such as "agent" and "target", were assigned by someone who knew the
relations. A model that reads them, or a schema that keeps only their related pairs, is flattered.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

from bioshift import workspace
from bioshift.corpora import library
from bioshift.corpora.model import Document, Schema
from bioshift.tasks import relations

# Types give the label away if they alone reach this positive-class F1, and gain this much by it.
TELLING_F1, TELLING_GAIN = 0.8, 0.1
FEWEST_RELATED = 20
VERSION = 1

TypePair = tuple[str, str]


class TypePairs(NamedTuple):
    """Of the pairs of studied mentions that share a sentence, or that the files list."""

    pairs: int
    related: int
    discarded: int  # by the schema
    discarded_related: int
    f1: float  # the best positive-class F1 from calling all pairs of some types related

    @property
    def co_occurrence_f1(self) -> float:
        return 2 * self.related / max(self.related + self.pairs, 1)

    @property
    def give_label_away(self) -> bool:
        least = max(TELLING_F1, self.co_occurrence_f1 + TELLING_GAIN)
        return self.related >= FEWEST_RELATED and self.f1 >= least

    @property
    def sentence(self) -> str:
        if not self.discarded:
            return f"The schema keeps all {self.pairs:,} pairs of mentions."
        return (
            f"The schema discards {self.discarded:,} of {self.pairs:,} pairs of mentions for "
            f"their types, of which {self.discarded_related:,} are related."
        )


def of(corpus_id: str) -> TypePairs:
    def count() -> TypePairs:
        corpus = library.load(corpus_id)
        return under(corpus.info.schema, corpus.documents)

    return TypePairs(*workspace.remembered("corpus-facts", ["types", VERSION, corpus_id], count))


def under(schema: Schema, documents: list[Document]) -> TypePairs:
    pairs, related = Counter[TypePair](), Counter[TypePair]()
    for document in documents if schema.relation_types else ():
        _count(document, schema, pairs, related)
    best = called = hits = 0.0
    for pair in sorted(related, key=lambda pair: -related[pair] / pairs[pair]):
        called, hits = called + pairs[pair], hits + related[pair]
        best = max(best, 2 * hits / (called + related.total()))
    unpaired = pairs.keys() - set(schema.pairs)
    discarded, lost = (sum(counts[pair] for pair in unpaired) for counts in (pairs, related))
    return TypePairs(pairs.total(), related.total(), discarded, lost, best)


def _count(
    document: Document, schema: Schema, pairs: Counter[TypePair], related: Counter[TypePair]
) -> None:
    first = relations.originals(document, schema)
    types = {i: kind for i in set(first) if (kind := schema.studied_type(document.mentions[i]))}
    annotated = relations.annotated(relations.merged(document, schema), schema)
    starts, by_sentence = [start for start, _ in document.sentences], defaultdict(list)
    for index in types:
        by_sentence[bisect_right(starts, document.mentions[index].start)].append(index)
    for together in by_sentence.values() if document.candidates is None else document.candidates:
        for a, b in combinations({first[i] for i in together} & types.keys(), 2):
            pair = min(types[a], types[b]), max(types[a], types[b])
            pairs[pair] += 1
            if annotated and not annotated.isdisjoint(relations.claimed(document, a, b)):
                related[pair] += 1
