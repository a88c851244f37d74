"""The data model. Offsets are 0-based, end-exclusive code points into the document's text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]
SPLITS = ("train", "dev", "test")
POOL = "others"  # the source of a leave-one-corpus-out cell, so no corpus's name
DOMAINS = ("scientific", "clinical", "social")


class Mention(NamedTuple):
    start: int
    end: int
    type: str
    concepts: tuple[str, ...] = ()
    fragments: tuple[Span, ...] = ()  # only when discontinuous; start and end then enclose them


class Relation(NamedTuple):
    """Between two mentions, given by their places in `Document.mentions`."""

    type: str
    head: int
    tail: int


class ConceptRelation(NamedTuple):
    """Between two concept ids; it holds for any of their mentions in the document."""

    type: str
    head: str
    tail: str


@dataclass(slots=True)
class Document:
    id: str
    text: str
    mentions: list[Mention] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    concept_relations: list[ConceptRelation] = field(default_factory=list)
    # A stored corpus has the next three filled in. Its sentences are in order, and every mention
    # of a studied type lies inside one of them.
    sentences: list[Span] = field(default_factory=list)
    split: str = ""
    group: str = ""
    pubmed_id: str = ""
    # The pairs to classify, by their places in `mentions`, where the file lists them.
    candidates: list[tuple[int, int]] | None = None


@dataclass(frozen=True)
class Schema:
    """What is studied in a corpus. Mentions and relations of other types are kept but ignored."""

    entity_types: tuple[str, ...]
    relation_types: tuple[str, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()  # unordered type pairs that can be related, each sorted
    meaning: str = ""  # what "related" means; corpora with equal meanings annotate one relation
    merged_types: dict[str, str] = field(default_factory=dict)  # the file's type -> a studied type
    directed: tuple[str, ...] = ()  # the relation types whose head and tail cannot be swapped

    @classmethod
    def of(
        cls,
        entity_types: Iterable[str],
        relation_types: Iterable[str] = (),
        pairs: Iterable[Sequence[str]] = (),
        meaning: str = "",
        merged_types: dict[str, str] | None = None,
        directed: Iterable[str] = (),
    ) -> "Schema":
        """A schema from lists in any order, as JSON, TOML and forms give them."""
        return cls(
            tuple(sorted(set(entity_types))),
            tuple(sorted(set(relation_types))),
            tuple(sorted({(min(pair), max(pair)) for pair in pairs})),
            meaning,
            dict(sorted((merged_types or {}).items())),
            tuple(sorted(set(directed))),
        )

    def studied_type(self, mention: Mention) -> str | None:
        merged = self.merged_types.get(mention.type, mention.type)
        return merged if merged in self.entity_types else None

    def can_relate(self, *mentions: Mention) -> bool:
        return tuple(sorted(self.studied_type(mention) or "" for mention in mentions)) in self.pairs


@dataclass(frozen=True)
class CorpusInfo:
    """All that is known of a stored corpus without reading its documents."""

    id: str  # a hash of the documents and of the schema's types and pairs; never of the name
    name: str
    domain: str
    schema: Schema
    documents: dict[str, int]  # by split
    mentions: int
    relations: int
    title: str = ""
    credit: str = ""
    licence: str = ""
    synthetic: bool = False
    has_documents: bool = True  # False where the files hold only loose sentences


@dataclass(frozen=True)
class Corpus:
    info: CorpusInfo
    documents: list[Document]
