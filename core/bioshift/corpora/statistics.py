"""What a corpus holds, laid out as Tables 1 and 2 of the relations paper."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import pandas as pd

from bioshift.corpora import library
from bioshift.corpora.model import SPLITS, CorpusInfo, Document, Mention, Schema
from bioshift.corpora.words import WORD

Ends = tuple[Mention, Mention]

NOTHING = "–"
CONTEXT_NOTE = (
    "Train includes dev, as in the paper. A context is the words between a relation's two "
    "mentions; for a relation between concepts, between their nearest mentions."
)


def summary(info: CorpusInfo) -> str:
    """One sentence on the corpus, counting only what its schema studies."""
    unit = "documents" if info.has_documents else "loose sentences"
    mentions, relations = entity_table(info.id), _relations(info.id)
    types = "one type" if len(mentions) == 1 else f"{len(mentions)} types"
    linked = f"{len(relations):,} relations" if len(relations) else "no relations"
    return (
        f"{info.title} has {sum(info.documents.values()):,} {info.domain} {unit}, with "
        f"{mentions['All'].sum():,} mentions of {types} and {linked}."
    )


def overview(corpora: list[CorpusInfo]) -> pd.DataFrame:
    """Table 1: a column for each corpus."""
    columns = {info.name: _column(info) for info in corpora}
    return pd.DataFrame(columns).rename_axis("Statistic").reset_index(allow_duplicates=True)


def _column(info: CorpusInfo) -> dict[str, str]:
    relations = _relations(info.id)
    context, in_test = relations.context.dropna(), (relations.split == "Test").sum()
    return {
        "Domain": info.domain,
        "Documents": f"{sum(info.documents.values()):,}",
        "Train / dev / test": " / ".join(f"{info.documents[split]:,}" for split in SPLITS),
        "Entity types": str(len(info.schema.entity_types)),
        "Mentions": f"{entity_table(info.id)['All'].sum():,}",
        "Relation types": str(len(info.schema.relation_types)),
        "Mean context, words": f"{context.mean():.1f}" if len(context) else NOTHING,
        "Longest context, words": f"{context.max():,.0f}" if len(context) else NOTHING,
        "Relations in train": f"{len(relations) - in_test:,}",
        "Relations in test": f"{in_test:,}",
    }


def relation_table(corpus_id: str) -> pd.DataFrame:
    """Table 2: the number of relations of each type, and the length of their contexts."""
    relations = _relations(corpus_id)
    kinds = relations["type"].value_counts().index
    groups = [(kind, relations[relations["type"] == kind]) for kind in kinds]
    rows = []
    for kind, group in groups + ([("All types", relations)] if len(groups) > 1 else []):
        parts = {split: group.context[group.split == split] for split in ("Train", "Test")}
        parts["All"] = group.context
        rows.append(
            {"Relation": kind}
            | {split: len(part) for split, part in parts.items()}
            | {f"Mean, {split.lower()}": part.mean() for split, part in parts.items()}
            | {f"Longest, {split.lower()}": part.max() for split, part in parts.items()}
        )
    return pd.DataFrame(rows)


@lru_cache(maxsize=32)
def entity_table(corpus_id: str) -> pd.DataFrame:
    """Mentions of each studied type, by split, commonest first."""
    corpus = library.load(corpus_id)
    studied = corpus.info.schema.studied_type
    counts = Counter(
        (studied(mention), document.split)
        for document in corpus.documents
        for mention in document.mentions
    )
    kinds = corpus.info.schema.entity_types
    table = pd.DataFrame({split.title(): [counts[k, split] for k in kinds] for split in SPLITS})
    table["All"] = table.sum(axis=1)
    table.insert(0, "Type", kinds)
    return table.sort_values("All", ascending=False, kind="stable", ignore_index=True)


@lru_cache(maxsize=32)
def _relations(corpus_id: str) -> pd.DataFrame:
    corpus = library.load(corpus_id)
    rows = [
        (kind, "Test" if document.split == "test" else "Train", _context(document, pair))
        for document in corpus.documents
        for kind, pair in nearest_mentions(document, corpus.info.schema)
    ]
    return pd.DataFrame(rows, columns=["type", "split", "context"]).astype({"context": float})


def nearest_mentions(document: Document, schema: Schema) -> Iterator[tuple[str, Ends | None]]:
    """Each studied relation's type and ends; no ends if one of its concepts is never mentioned."""
    mentions_of = defaultdict(list)
    for mention in document.mentions if document.concept_relations else ():
        for concept in mention.concepts:
            mentions_of[concept].append(mention)
    mentions = document.mentions
    ends = [(kind, [(mentions[head], mentions[tail])]) for kind, head, tail in document.relations]
    for kind, first, second in document.concept_relations:
        ends.append((kind, list(product(mentions_of[first], mentions_of[second]))))
    for kind, pairs in ends:
        studied = [pair for pair in pairs if schema.can_relate(*pair)]
        if kind in schema.relation_types and (studied or not pairs):
            yield kind, min(studied, key=_gap, default=None)


def _gap(pair: Ends) -> int:
    return max(pair[0].start, pair[1].start) - min(pair[0].end, pair[1].end)


def _context(document: Document, pair: Ends | None) -> int | None:
    if pair is None:
        return None
    start = min(pair[0].end, pair[1].end)
    return len(WORD.findall(document.text, start, start + max(0, _gap(pair))))
