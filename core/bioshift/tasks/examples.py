"""What models read: rows that point into the words of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.corpora import library, overlap
from bioshift.corpora.model import Corpus
from bioshift.tasks import subsets
from bioshift.tasks.subsets import Subset
from bioshift.tasks.words import Words

if TYPE_CHECKING:
    from bioshift.tasks.base import Task


@dataclass(frozen=True, eq=False)
class Examples:
    table: pd.DataFrame  # candidate pairs, or sentences; `source` numbers the corpora of a pool
    words: Words
    spans: pd.DataFrame = field(default_factory=pd.DataFrame)  # for entities: the gold spans
    types: tuple[tuple[str, ...], ...] = ()  # the types, or classes, that each source annotates
    by_word: bool = False  # an encoder tokenises each word alone, and not within its sentence
    # For typed relations: all that are annotated in the documents. A pool has none.
    relations: pd.DataFrame = field(default_factory=pd.DataFrame)
    # And the `first` and `stop` word and the `type` of each mention that the corpus pairs.
    mentions: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: np.ndarray) -> "Examples":
        table = self.table.iloc[rows].reset_index(drop=True)
        if self.spans.empty:
            return replace(self, table=table)
        kept = self.spans.sentence_first.isin(table["first"])
        return replace(self, table=table, spans=self.spans[kept].reset_index(drop=True))


def of_corpus(task: "Task", corpus: Corpus, rule: str = Subset.rule) -> Examples:
    """Every example of a corpus that need not be stored, with all corrections."""
    return _made(task, corpus, Subset("", (), rule=rule, corrections=subsets.OF_EXAMPLES))


def _made(task: "Task", corpus: Corpus, settings: Subset) -> Examples:
    only_visible = subsets.VISIBLE_WORDS in settings.corrections
    words = Words.of([document.text for document in corpus.documents], only_visible)
    return task.examples(corpus, words, settings)


@lru_cache(maxsize=12)
def _of_stored_corpus(task: "Task", settings: Subset) -> Examples:
    return _made(task, library.load(settings.corpus), settings)


def of_whole(task: "Task", subset: Subset) -> Examples:
    """Every example of the subset's corpus, in any split, made with the subset's settings."""
    whole = _of_stored_corpus(task, subset.settings)
    return replace(whole, by_word=subsets.OWN_SUBWORDS not in subset.corrections)


def of_subset(
    task: "Task", subset: Subset, documents: np.ndarray | None = None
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
    chosen = whole.take(rows)
    if len(whole.relations):
        chosen = replace(
            chosen, relations=whole.relations[whole.relations.document.isin(documents)]
        )
    return task.renamed(chosen, dict(subset.renamed)) if subset.renamed else chosen, documents


def pooled(task: "Task", sources: Sequence[Subset]) -> Examples:
    """The examples of several subsets. A document that two of them hold counts once."""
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
    tables, spans, mentions = [], [], []
    for source, examples in enumerate(pool):
        words_before = sum(map(len, codes))
        tables.append(_shifted(examples.table, words_before).assign(source=source))
        spans.append(_shifted(examples.spans, words_before))
        mentions.append(_shifted(examples.mentions, words_before))
        codes.append(examples.words.codes + len(vocabulary))
        vocabulary += examples.words.vocabulary
    nowhere = np.zeros(0, np.int64)
    return Examples(
        pd.concat(tables, ignore_index=True),
        Words(vocabulary, np.concatenate(codes), nowhere, nowhere, nowhere),
        pd.concat(spans, ignore_index=True),
        tuple(types for examples in pool for types in examples.types),
        all(examples.by_word for examples in pool),
        mentions=pd.concat(mentions, ignore_index=True),
    )


def _shifted(table: pd.DataFrame, words: int) -> pd.DataFrame:
    columns = [name for name in table.columns if name.endswith(("first", "stop"))]
    return table.assign(**{name: table[name] + words for name in columns})


class Size(NamedTuple):
    examples: int
    words: float  # in all their sentences


@lru_cache(maxsize=4096)
def size(task: "Task", subset: Subset) -> Size:
    """How many examples and words the subset has: exact for training, but rough for a fold."""
    by_split, length = workspace.remembered(
        "sizes", [task.name, vars(subset.settings)], lambda: _count(task, subset)
    )
    count = sum(by_split.get(split, 0) for split in subset.splits)
    if subset.folds:
        share = 1 / subset.folds if "test" in subset.splits else 1 - 1 / subset.folds
        count = round(share * sum(by_split.values()))
    if subset.max_documents:
        count = len(of_subset(task, subset)[0])
    count = min(count, subset.max_examples or count)
    return Size(count, count * length)


def _count(task: "Task", subset: Subset) -> tuple[dict[str, int], float]:
    """The corpus's examples by split, and their mean length in words."""
    table, documents = of_whole(task, subset).table, library.load(subset.corpus).documents
    splits = table.document.map(dict(enumerate(document.split for document in documents)))
    words = int((table["stop"] - table["first"]).sum())
    return splits.value_counts().to_dict(), words / max(len(table), 1)
