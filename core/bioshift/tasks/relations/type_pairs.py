"""What the mentions' types do to the candidate pairs: which they discard, and what they give away.

Types that are roles or ids, such as "agent" and "target", were assigned by someone who knew the
relations. A model that reads them, or a schema that keeps only their related pairs, is flattered.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, combinations
from typing import NamedTuple

from bioshift import workspace
from bioshift.corpora import library
from bioshift.corpora.model import Document, Schema
from bioshift.tasks.relations import pairing

# Types give the label away if they alone reach this positive-class F1, and gain this much by it.
TELLING_F1, TELLING_GAIN = 0.8, 0.1
FEWEST_RELATED = 20
VERSION = 2

TypePair = tuple[str, str]


class TypePairs(NamedTuple):
    """Of the pairs of studied mentions that share a sentence, or that the files list."""

    pairs: int
    related: int
    discarded: int  # by the schema
    discarded_related: int
    f1: float  # the best positive-class F1 from calling all pairs of some types related
    unlisted: int  # pairs in a sentence that the files' list of candidates leaves out

    @property
    def co_occurrence_f1(self) -> float:
        return 2 * self.related / max(self.related + self.pairs, 1)

    @property
    def give_label_away(self) -> bool:
        least = max(TELLING_F1, self.co_occurrence_f1 + TELLING_GAIN)
        return self.related >= FEWEST_RELATED and self.f1 >= least

    @property
    def sentence(self) -> str:
        said = f"The schema keeps all {self.pairs:,} pairs of mentions."
        if self.discarded:
            said = (
                f"The schema discards {self.discarded:,} of {self.pairs:,} pairs of mentions for "
                f"their types, of which {self.discarded_related:,} are related."
            )
        if self.unlisted:
            said += f" The files do not list {self.unlisted:,} more, which are not studied."
        return said


def of(corpus_id: str) -> TypePairs:
    """The counts for a stored corpus, computed once for a workspace."""

    def count() -> TypePairs:
        corpus = library.load(corpus_id)
        return under(corpus.info.schema, corpus.documents)

    return TypePairs(*workspace.remembered("corpus-facts", ["types", VERSION, corpus_id], count))


def under(schema: Schema, documents: list[Document]) -> TypePairs:
    """The counts for these documents under any schema."""
    pairs, related, unlisted = Counter[TypePair](), Counter[TypePair](), 0
    for document in documents if schema.relation_types else ():
        for types, is_related, is_listed in _pairs(document, schema):
            pairs[types] += is_listed
            related[types] += is_listed and is_related
            unlisted += not is_listed and types in schema.pairs
    best = called = hits = 0.0
    for pair in sorted(+related, key=lambda pair: -related[pair] / pairs[pair]):
        called, hits = called + pairs[pair], hits + related[pair]
        best = max(best, 2 * hits / (called + related.total()))
    unpaired = pairs.keys() - set(schema.pairs)
    discarded, lost = (sum(counts[pair] for pair in unpaired) for counts in (pairs, related))
    return TypePairs(pairs.total(), related.total(), discarded, lost, best, unlisted)


def _pairs(document: Document, schema: Schema) -> Iterator[tuple[TypePair, bool, bool]]:
    """Each pair's types, whether it is related, and whether any list of candidates has it."""
    kept, document = set(pairing.originals(document, schema)), pairing.merged(document, schema)
    types = {i: kind for i in sorted(kept) if (kind := schema.studied_type(document.mentions[i]))}
    annotated = pairing.annotated(document, schema)
    starts, by_sentence = [start for start, _ in document.sentences], defaultdict(list)
    for index in types:
        by_sentence[bisect_right(starts, document.mentions[index].start)].append(index)
    listed = {
        (min(ends), max(ends))
        for ends in document.candidates or ()
        if len({*ends} & types.keys()) == 2
    }
    near = (pair for together in by_sentence.values() for pair in combinations(together, 2))
    for a, b in chain(listed, (pair for pair in near if pair not in listed)):
        is_related = bool(annotated) and not annotated.isdisjoint(pairing.claimed(document, a, b))
        is_listed = document.candidates is None or (a, b) in listed
        yield (min(types[a], types[b]), max(types[a], types[b])), is_related, is_listed
