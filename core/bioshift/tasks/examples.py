"""What models read: rows that point into the words of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from bioshift.corpora import library, overlap
from bioshift.corpora.model import Corpus, Schema
from bioshift.tasks import subsets
from bioshift.tasks.entities import tagging
from bioshift.tasks.relations import pairing
from bioshift.tasks.subsets import Subset
from bioshift.tasks.words import Words

TASKS = ("relations", "entities")


@dataclass(frozen=True, eq=False)
class Examples:
    table: pd.DataFrame  # candidate pairs, or sentences; `source` numbers the corpora of a pool
    words: Words
    spans: pd.DataFrame = field(default_factory=pd.DataFrame)  # for entities: the gold spans
    types: tuple[tuple[str, ...], ...] = ()  # for entities: the types that each source annotates
    by_word: bool = False  # an encoder tokenises each word alone, and not within its sentence

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: np.ndarray) -> "Examples":
        table = self.table.iloc[rows].reset_index(drop=True)
        if self.spans.empty:
            return replace(self, table=table)
        kept = self.spans.sentence_first.isin(table["first"])
        return replace(self, table=table, spans=self.spans[kept].reset_index(drop=True))


def of_corpus(
    task: str,
    corpus: Corpus,
    rule: str = "sentence",
    all_related: bool = False,
    distinct: bool = True,
    only_visible: bool = True,
) -> Examples:
    words = Words.of([document.text for document in corpus.documents], only_visible)
    if task == "relations":
        pairs = pairing.candidates(corpus, rule, all_related, words, distinct)
        return Examples(pairs.assign(source=0), words)
    table, spans = tagging.sentences(corpus, words), tagging.gold_spans(corpus, words)
    home = np.searchsorted(table["first"], spans["first"], "right") - 1
    spans["sentence_first"] = table["first"].to_numpy()[home.clip(0)]
    return Examples(table.assign(source=0), words, spans, (corpus.info.schema.entity_types,))


@lru_cache(maxsize=12)
def _of_stored_corpus(
    task: str, corpus_id: str, rule: str, all_related: bool, unmerged: bool, *corrected: bool
) -> Examples:
    corpus = library.load(corpus_id)
    if unmerged:
        studied = corpus.info.schema.studied_type
        own = {m.type for document in corpus.documents for m in document.mentions if studied(m)}
        corpus = replace(corpus, info=replace(corpus.info, schema=Schema(tuple(sorted(own)))))
    return of_corpus(task, corpus, rule, all_related, *corrected)


def of_whole(task: str, subset: Subset) -> Examples:
    """Every example of the subset's corpus, made as the subset says."""
    corrected = (
        name in subset.corrections for name in (subsets.DISTINCT_PAIRS, subsets.VISIBLE_WORDS)
    )
    made = subset.rule, subset.all_related, subset.unmerged
    whole = _of_stored_corpus(task, subset.corpus, *made, *corrected)
    return replace(whole, by_word=subsets.OWN_SUBWORDS not in subset.corrections)


def of_subset(
    task: str, subset: Subset, documents: np.ndarray | None = None
) -> tuple[Examples, np.ndarray]:
    """The subset's examples, and its documents, which include those that give no example."""
    whole = of_whole(task, subset)
    documents = subsets.documents(subset) if documents is None else documents
    owner = whole.table.document.to_numpy()
    generator = np.random.default_rng(subset.seed)
    in_fold = np.ones(len(whole), bool)
    if subset.by_sentence:
        splits = subsets.fold_splits(np.arange(len(whole)), subset.folds, subset.fold)
        in_fold = np.isin(splits, subset.splits)
    if subset.max_examples and subset.whole_documents:
        order = generator.permutation(documents)
        counted = owner[in_fold] if subsets.FOLD_SAMPLE in subset.corrections else owner
        sizes = np.bincount(counted, minlength=len(whole.words.document_starts))[order]
        documents = np.sort(order[np.cumsum(sizes) - sizes < subset.max_examples])
    rows = np.flatnonzero(np.isin(owner, documents) & in_fold)
    if subset.max_examples and not subset.whole_documents:
        rows = np.sort(generator.permutation(rows)[: subset.max_examples])
    return _renamed(whole.take(rows), dict(subset.renamed)), documents


def _renamed(examples: Examples, shared: dict[str, str]) -> Examples:
    if not shared:
        return examples
    spans = examples.spans.assign(type=examples.spans["type"].map(shared)).dropna()
    return replace(examples, spans=spans, types=(tuple(sorted(set(shared.values()))),))


def pooled(task: str, sources: Sequence[Subset]) -> Examples:
    """The examples of several parts. A document that two of them hold counts once."""
    if len(sources) == 1:
        return of_subset(task, sources[0])[0]
    kept: list[tuple[str, np.ndarray]] = []
    pool = []
    for subset in sources:
        fresh, by_any_id = subsets.documents(subset), subsets.POOL_COPIES not in subset.corrections
        for corpus_id, documents in kept:
            fresh = fresh[~overlap.is_copy(subset.corpus, fresh, corpus_id, documents, by_any_id)]
        kept.append((subset.corpus, fresh))
        pool.append(of_subset(task, subset, fresh)[0])
    return concatenate(pool)


def concatenate(pool: Sequence[Examples]) -> Examples:
    """Examples to train on together. Their offsets and document numbers stay their sources'."""
    vocabulary: list[str] = []
    codes: list[np.ndarray] = []
    tables, spans = [], []
    for source, examples in enumerate(pool):
        words_before = sum(map(len, codes))
        tables.append(_shifted(examples.table, words_before).assign(source=source))
        spans.append(_shifted(examples.spans, words_before))
        codes.append(examples.words.codes + len(vocabulary))
        vocabulary += examples.words.vocabulary
    nowhere = np.zeros(0, np.int64)
    return Examples(
        pd.concat(tables, ignore_index=True),
        Words(vocabulary, np.concatenate(codes), nowhere, nowhere, nowhere),
        pd.concat(spans, ignore_index=True),
        tuple(types for examples in pool for types in examples.types),
        all(examples.by_word for examples in pool),
    )


def _shifted(table: pd.DataFrame, words: int) -> pd.DataFrame:
    columns = [name for name in table.columns if name.endswith(("first", "stop"))]
    return table.assign(**{name: table[name] + words for name in columns})
