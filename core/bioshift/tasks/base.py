"""What every task provides. Other packages ask a task, and never compare its name."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from bioshift.corpora.model import Corpus, CorpusInfo, Document, Mention
from bioshift.errors import UserError
from bioshift.tasks.examples import Examples
from bioshift.tasks.external import ExternalFormat
from bioshift.tasks.inspector import Inspector
from bioshift.tasks.new_text import Predictor, Readings
from bioshift.tasks.scorer import Scorer
from bioshift.tasks.subsets import Subset
from bioshift.tasks.words import Words

if TYPE_CHECKING:
    from bioshift.models.base import Prediction


class Preset(NamedTuple):
    """Ready-made settings for the launch form."""

    models: tuple[str, ...]
    epochs: int | None = None
    vectors: str | None = None
    kind: str = ""
    corpora: tuple[str, ...] = ()


class Task(ABC):
    """Turns a corpus into examples, and a model's output into a table of predictions."""

    name: str  # in `--task`, and in ids
    title: str  # "Relation extraction"
    short_title: str  # begins a study's title
    description: str  # completes "We studied ..."
    example: str  # the noun for one example
    positive: str  # the noun for what is to be found

    baseline: str  # the model that every study adds
    scorer: Scorer
    inspector: Inspector | None = None  # without one, the Errors page has nothing to show
    external: ExternalFormat | None = None  # without one, `bioshift score` refuses

    relates_mentions = False  # it is given a text's mentions, and studies their relations
    has_rules = False  # `--rule` chooses its candidate pairs
    maps_types = False  # its labels are a corpus's own types, which corpora name differently
    corrections: tuple[str, ...] = ()  # those in `studies.corrections` that concern it alone
    fewest_steps = 200  # that an encoder takes by default, however small the corpus

    quick = Preset(())
    paper = Preset(())
    paper_caveat = ""  # how the paper's protocol misleads
    paper_shuffles_sentences = False  # in making its folds

    def check(self, corpus: CorpusInfo) -> None:  # noqa: B027
        """Raise `UserError` if the corpus cannot be studied."""

    def subset(self, corpus: CorpusInfo, subset: Subset, paper: bool, rule: str | None) -> Subset:
        """The subset with the task's own settings for making examples."""
        return subset

    def describe_examples(self, paper: bool, rules: Mapping[str, str]) -> str:
        """How examples were made, for a methods section. `rules` has each corpus's rule."""
        return ""

    @abstractmethod
    def examples(self, corpus: Corpus, words: Words, subset: Subset) -> Examples:
        """Every example of the corpus, made with the subset's settings."""

    def annotated(
        self, corpus: Corpus, pairs: pd.DataFrame, words: Words, subset: Subset
    ) -> pd.DataFrame:
        """For a task that relates mentions: all that is to be found, given its examples' table."""
        raise NotImplementedError

    def with_mentions(self, document: Document, mentions: list[Mention]) -> Document:
        """For a task that relates mentions: the document with these, and no other annotation."""
        return Document(document.id, document.text, mentions, sentences=document.sentences)

    def renamed(self, examples: Examples, shared: Mapping[str, str]) -> Examples:
        """For a task that maps types: the examples under shared types. Others are left out."""
        return examples

    def unlabelled(self, examples: Examples) -> Examples:
        """The same examples without their labels."""
        return replace(examples, table=examples.table.assign(gold=0))

    def missing_class(self, examples: Examples) -> str:
        """The noun for a class that the examples lack, so that nothing can be learnt; or ""."""
        return ""

    def class_weights(self, examples: Examples) -> tuple[float, ...] | None:
        """Each class's weight in the loss, or None to weigh them equally."""
        return None

    def training_mentions(self, examples: Examples) -> set[str]:
        """What a run must remember of its training examples, for `gold_tables`."""
        return set()

    def constant(self, examples: Examples, positive: bool) -> np.ndarray:
        """The output of a model that always gives one answer."""
        return np.full(len(examples), float(positive))

    @abstractmethod
    def decode(self, examples: Examples, values: np.ndarray, types: Sequence[str]) -> pd.DataFrame:
        """A model's output as the table of predictions, which has a `document` column."""

    @abstractmethod
    def dev_score(self, examples: Examples, predictions: pd.DataFrame) -> float:
        """The score for early stopping. It is 0 while the model finds nothing."""

    def gold_tables(
        self, examples: Examples, output: "Prediction", types: Sequence[str], seen: set[str]
    ) -> dict[str, pd.DataFrame]:
        """By name, the tables that the scorer needs beside the predictions."""
        return {}

    def annotate(
        self, model: Predictor, documents: list[Document], readings: Readings
    ) -> pd.DataFrame:
        """What the model finds in new documents, by their ids.

        `readings` is for a task that relates mentions: the documents then carry theirs.
        """
        raise UserError(f"Models of the task {self.name} cannot be applied to new text.")
