"""Propose a schema from a corpus's annotations, and check one that a user has edited."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement

from bioshift.corpora.formats import DEFINING_PAIRS
from bioshift.corpora.model import Document, Mention, Schema
from bioshift.errors import UserError

COVERAGE = 0.95
COMMON_SHARE = 0.02  # a pair with this share of the relations is never rare

PROTEIN = "Protein"
DRUG_TYPES = {"drug", "brand", "group", "drug_n"}  # by which the drug dialect is known
USUAL_MERGES = {"GENE-Y": "GENE", "GENE-N": "GENE"}  # ChemProt marks whether a gene has an id


def mention_types(documents: list[Document]) -> Counter[str]:
    return Counter(mention.type for document in documents for mention in document.mentions)


def relation_types(documents: list[Document]) -> Counter[str]:
    return Counter(
        relation[0]
        for document in documents
        for relation in (*document.relations, *document.concept_relations)
    )


def related_pairs(documents: list[Document], schema: Schema) -> Counter[tuple[str, str]]:
    """How many of the studied relations join each pair of studied types."""
    pairs: Counter[tuple[str, str]] = Counter()
    for document in documents:
        for kind, head, tail in related_mentions(document):
            first, second = schema.studied_type(head), schema.studied_type(tail)
            if first and second and kind in schema.relation_types:
                pairs[min(first, second), max(first, second)] += 1
    return pairs


def related_mentions(document: Document) -> Iterator[tuple[str, Mention, Mention]]:
    """Each relation's type and ends. A concept is represented by its first mention."""
    for kind, head, tail in document.relations:
        yield kind, document.mentions[head], document.mentions[tail]
    if document.concept_relations:
        mentions_of = defaultdict(list)
        for mention in document.mentions:
            for concept in mention.concepts:
                mentions_of[concept].append(mention)
        for kind, first, second in document.concept_relations:
            if mentions_of[first] and mentions_of[second]:
                yield kind, mentions_of[first][0], mentions_of[second][0]


def propose(documents: list[Document], formats: Sequence[str] = ()) -> Schema:
    """Every type, and the type pairs of the candidates that the files list or their format defines.

    Failing that, the commonest type pairs, up to 95% of the relations outside the test split.
    """
    found = mention_types(documents)
    merged = _misspellings(found) | {old: new for old, new in USUAL_MERGES.items() if old in found}
    merged |= as_proteins(found, formats)
    entity_types = {merged.get(kind, kind) for kind in found}
    schema = Schema.of(entity_types, relation_types(documents), merged_types=merged)
    pairs: list[Sequence[str]] = [
        [str(schema.studied_type(document.mentions[end])) for end in ends]
        for document in documents
        for ends in document.candidates or ()
    ]
    if DEFINING_PAIRS.intersection(formats) and schema.relation_types:
        pairs += combinations_with_replacement(entity_types, 2)
    pairs += _commonest(related_pairs([d for d in documents if d.split != "test"], schema))
    return Schema.of(entity_types, schema.relation_types, pairs, merged_types=merged)


def as_proteins(types: Iterable[str], formats: Sequence[str]) -> dict[str, str]:
    """Interaction XML's protein dialect has one type; its `type` may hold an id or a role."""
    folded = {kind.casefold() for kind in types}
    if list(formats) != ["interaction"] or folded & DRUG_TYPES or folded == {"protein"}:
        return {}
    return {kind: PROTEIN for kind in types if kind != PROTEIN}


def _commonest(counts: Counter[tuple[str, str]]) -> list[tuple[str, str]]:
    total, covered, least = counts.total(), 0, 0
    for count in sorted(counts.values(), reverse=True):
        if covered < COVERAGE * total or count >= COMMON_SHARE * total:
            covered, least = covered + count, count
    return [pair for pair, count in counts.items() if count >= least]


def _misspellings(types: Counter[str]) -> dict[str, str]:
    """`drug` and `Drug.` are typed for a commoner `Drug`."""
    usual: dict[str, str] = {}
    spelt = {
        kind: usual.setdefault(unicodedata.normalize("NFKC", kind).casefold().rstrip("."), kind)
        for kind, _ in types.most_common()
    }
    return {old: new for old, new in spelt.items() if old != new}


def merged(schema: Schema, merges: dict[str, str]) -> Schema:
    """The schema with each type in `merges` studied as another, in its pairs too."""

    def renamed(kind: str) -> str:
        return merges.get(kind) or kind

    all_merges = {old: renamed(new) for old, new in schema.merged_types.items()} | merges
    return Schema.of(
        map(renamed, schema.entity_types),
        schema.relation_types,
        [(renamed(first), renamed(second)) for first, second in schema.pairs],
        schema.meaning,
        {old: new for old, new in all_merges.items() if new and old != new},
        schema.directed,
    )


def edited(
    schema: Schema,
    entity_types: Sequence[str] | None,
    relation_types: Sequence[str] | None,
    pairs: Iterable[Sequence[str]] | None,
    meaning: str | None,
    directed: Iterable[str] | None = None,
) -> Schema:
    """The schema with the given parts replaced. A type that goes takes its pairs with it."""
    kinds, relations = entity_types or schema.entity_types, relation_types or schema.relation_types
    return Schema.of(
        kinds,
        relations,
        pairs or [pair for pair in schema.pairs if set(pair) <= set(kinds)],
        schema.meaning if meaning is None else " ".join(meaning.split()),
        schema.merged_types,
        set(schema.directed) & set(relations) if directed is None else directed,
    )


def check(schema: Schema, documents: list[Document], current: Schema) -> None:
    """Refuse types that neither the corpus nor its current schema has, and impossible pairs."""
    in_files = {*mention_types(documents), *current.merged_types, *current.entity_types}
    entity_types = {schema.merged_types.get(kind, kind) for kind in in_files}
    known_relations = {*relation_types(documents), *current.relation_types}
    paired = {kind for pair in schema.pairs for kind in pair}
    for role, named, known in (
        ("merged type", schema.merged_types, in_files),
        ("entity type", schema.entity_types, entity_types),
        ("relation type", schema.relation_types, known_relations),
        ("directed type", schema.directed, set(schema.relation_types)),
        ("paired type", paired, set(schema.entity_types)),
    ):
        if unknown := sorted(set(named) - known):
            choices = ", ".join(sorted(known)) or "none"
            raise UserError(f"The {role} {unknown[0]!r} is unknown. Choose from: {choices}.")
    if not schema.entity_types:
        raise UserError("The schema studies no entity type. Keep at least one.")
