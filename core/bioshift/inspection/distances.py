"""How far apart two corpora are, measured with no label but the places of their mentions."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.corpora import library
from bioshift.corpora.model import Corpus, Schema
from bioshift.tasks import examples
from bioshift.tasks.base import Task
from bioshift.tasks.entities import tagging
from bioshift.tasks.examples import Examples
from bioshift.tasks.relations import pairing
from bioshift.tasks.words import Words, ranges

VERSION = 1  # raise it when the same corpora would give other numbers
MOST_SENTENCES = 2000  # of a corpus, rounded up to whole documents
FEWEST_SENTENCES = 10  # in each half, for the classifier
HASHED_WORDS = 2**16


@dataclass(frozen=True, eq=False)
class Sample:
    """Documents of a corpus in a seeded order, with their relations removed."""

    corpus: Corpus

    @cached_property
    def words(self) -> Words:
        return Words.of([document.text for document in self.corpus.documents])

    @cached_property
    def tokens(self) -> np.ndarray:
        """Its words in lower case, without punctuation."""
        vocabulary = np.array(self.words.lowered(), object)
        is_word = np.array([word.isalnum() for word in vocabulary], bool)
        return vocabulary[self.words.codes[is_word[self.words.codes]]]

    @cached_property
    def halves(self) -> tuple[Any, Any]:
        """The sentences as bags of words. At most one document has some in both halves."""
        from sklearn.feature_extraction import FeatureHasher

        table = tagging.sentences(self.corpus, self.words)
        lowered = np.array(self.words.lowered(), object)[self.words.codes]
        sizes = (table["stop"] - table["first"]).to_numpy()
        sentences = np.split(lowered[ranges(table["first"], table["stop"])], np.cumsum(sizes)[:-1])
        hasher = FeatureHasher(HASHED_WORDS, input_type="string", alternate_sign=False)
        bags = hasher.transform(map(set, sentences))
        return bags[: len(table) // 2], bags[len(table) // 2 :]

    @cached_property
    def distances(self) -> np.ndarray:
        """The words between the mentions of each candidate pair."""
        return pairing.candidates(self.corpus, words=self.words).distance.to_numpy()

    def examples(self, task: Task, rule: str) -> Examples:
        return examples.of_corpus(task, self.corpus, rule)


def sample(corpus_id: str) -> Sample:
    return _sample(workspace.home(), corpus_id)


@lru_cache(maxsize=32)
def _sample(_home: Path, corpus_id: str) -> Sample:
    corpus = library.load(corpus_id)
    held = [document for document in corpus.documents if document.split != "test"]
    held = held or corpus.documents
    shuffled = [held[index] for index in np.random.default_rng(0).permutation(len(held))]
    sizes = np.array([len(document.sentences) for document in shuffled])
    chosen = shuffled[: int((np.cumsum(sizes) - sizes < MOST_SENTENCES).sum())]
    schema = corpus.info.schema
    if not schema.pairs:  # nobody has said what can be related, so any two mentions can
        pairs = combinations_with_replacement(schema.entity_types, 2)
        schema = Schema.of(schema.entity_types, (), pairs, merged_types=schema.merged_types)
    unlabelled = [replace(document, relations=[], concept_relations=[]) for document in chosen]
    return Sample(Corpus(replace(corpus.info, schema=schema), unlabelled))


def vocabulary_divergence(a: Sample, b: Sample) -> float:
    """Jensen-Shannon, in bits, between equally many words of each: it grows as samples shrink."""
    from scipy.spatial.distance import jensenshannon

    if not (size := min(len(a.tokens), len(b.tokens))):
        return np.nan
    codes, names = pd.factorize(np.concatenate([a.tokens[:size], b.tokens[:size]]))
    counts = (np.bincount(half, minlength=len(names)) for half in np.split(codes, 2))
    return float(jensenshannon(*counts, base=2) ** 2)


def classifier_accuracy(a: Sample, b: Sample) -> float:
    """The balanced accuracy with which held-out sentences are told apart; 0.5 is chance."""
    from scipy.sparse import vstack
    from sklearn.linear_model import LogisticRegression

    if min(one.halves[0].shape[0] for one in (a, b)) < FEWEST_SENTENCES:
        return np.nan
    model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0)
    train = a.halves[0], b.halves[0]
    model.fit(vstack(train), np.repeat([0, 1], [half.shape[0] for half in train]))
    return float(1 - model.predict(a.halves[1]).mean() + model.predict(b.halves[1]).mean()) / 2


def distance_gap(a: Sample, b: Sample) -> float:
    """The earth mover's distance, in words, between their distances between mentions."""
    from scipy.stats import wasserstein_distance

    if not (len(a.distances) and len(b.distances)):
        return np.nan
    return float(wasserstein_distance(a.distances, b.distances))


OF_TEXT = {
    "vocabulary": vocabulary_divergence,
    "classifier": classifier_accuracy,
    "mention_gap": distance_gap,
}


def between(measure: str, first_id: str, second_id: str) -> float:
    """The distance between two corpora by a measure in `OF_TEXT`, computed once for a workspace."""
    ids = sorted((first_id, second_id))
    if (kept := recalled(measure, *ids)) is None:
        kept = keep(OF_TEXT[measure](*map(sample, ids)), measure, *ids)
    return kept


def _file(key: tuple[str, ...]) -> Path:
    return workspace.folder("distances") / workspace.digest([VERSION, key])


def recalled(*key: str) -> float | None:
    try:
        return float(workspace.read_json(_file(key)))
    except (OSError, ValueError, TypeError):
        return None


def keep(value: float, *key: str) -> float:
    with suppress(OSError):  # a workspace that cannot be written to can still be read
        workspace.write_json(_file(key), value)
    return value
