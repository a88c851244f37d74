"""The one input of a model comparison, whether it came from a study, a file or a paper."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.errors import UserError
from bioshift.stats.significance import Floats

MAX_MODELS = 60
MAX_CORPORA = 100
MAX_FOLDS = 200


class MissingScores(NamedTuple):
    """What a table of scores lacks. A cell is a model and a corpus."""

    names: list[str]  # of models and corpora with no score at all
    cells: list[tuple[str, str]]
    folds: dict[tuple[str, str], tuple[int, int]]  # how many are scored, and of how many
    seeds: list[tuple[str, str]]
    zeros: list[tuple[str, str]]  # cells that score 0, and so probably learnt nothing


@dataclass(frozen=True, eq=False)
class Scores:
    """Scores in long form, with what is known of their corpora and models.

    `rows` has `corpus`, `model` and `f1` (a fraction; NaN where a run failed), and may have
    `fold`, `seed` and `seconds` of training.
    """

    rows: pd.DataFrame
    measure: str = "F1"
    corpus_domains: Mapping[str, str] = field(default_factory=dict)
    model_domains: Mapping[str, str] = field(default_factory=dict)
    parents: Mapping[str, str] = field(default_factory=dict)
    sizes: Mapping[str, int] = field(default_factory=dict)  # layers x width², as the arithmetic is
    remarks: tuple[str, ...] = ()  # on how the scores were made
    cautions: tuple[str, ...] = ()  # remarks that could change a reader's choice
    in_corpus_only: bool = False  # their study also scored the models on other corpora
    duels: pd.DataFrame = field(default_factory=pd.DataFrame)  # as `scoring.paired` describes

    def __post_init__(self) -> None:
        limits = (
            ("model", "models", MAX_MODELS),
            ("corpus", "corpora", MAX_CORPORA),
            ("fold", "folds", MAX_FOLDS),
        )
        for column, noun, limit in limits:
            if column in self.rows and (found := self.rows[column].nunique()) > limit:
                raise UserError(
                    f"These scores have {found:,} {noun}, and a comparison takes at most {limit}. "
                    "Compare fewer at a time."
                )

    @cached_property
    def models(self) -> list[str]:
        return self._scored("model")

    @cached_property
    def corpora(self) -> list[str]:
        return self._scored("corpus")

    def _scored(self, column: str) -> list[str]:
        scored = set(self.rows.loc[self.rows["f1"].notna(), column])
        return [name for name in self.rows[column].unique() if name in scored]

    @cached_property
    def by_fold(self) -> dict[str, Floats]:
        """For each corpus, a fold x model array.

        Seeds are averaged: they share their test documents, so they are no new evidence.
        """
        rows = self.rows.assign(fold=self.rows.get("fold", 0))
        means = rows.groupby(["corpus", "fold", "model"], dropna=False)["f1"].mean()
        wide = means.unstack("model").reindex(columns=self.models)
        return {corpus: wide.loc[corpus].to_numpy(dtype=float) for corpus in self.corpora}

    @property
    def only_within(self) -> bool:
        """Whether there is one corpus, whose folds or documents are then all that can be tested."""
        return len(self.corpora) == 1 and (self.has_folds or not self.duels.empty)

    @property
    def has_folds(self) -> bool:
        return any(len(folds) > 1 for folds in self.by_fold.values())

    @cached_property
    def table(self) -> pd.DataFrame:
        """Corpus x model: each cell's mean over the folds that it has."""
        means = [fold_mean(folds) for folds in self.by_fold.values()]
        return self._frame(means)

    @cached_property
    def spread(self) -> pd.DataFrame:
        """Corpus x model: the standard deviation over folds."""
        return self._frame(
            [pd.DataFrame(folds).std().to_numpy() for folds in self.by_fold.values()]
        )

    @cached_property
    def complete(self) -> pd.DataFrame:
        """The rows of `table` that every model has, over the folds that every model has."""
        shared = [folds[~np.isnan(folds).any(axis=1)] for folds in self.by_fold.values()]
        return self._frame([fold_mean(folds) for folds in shared]).dropna()

    @property
    def means(self) -> pd.Series:
        """Each model's mean over the same corpora and folds: missing a hard one gains nothing."""
        return self.complete.mean()

    @cached_property
    def seconds(self) -> pd.Series:
        """Each model's mean training time for a run, over the corpora where all were timed."""
        if "seconds" not in self.rows:
            return pd.Series(dtype=float)
        times = self.rows.groupby(["corpus", "model"])["seconds"].mean().unstack("model")
        return times.reindex(columns=self.models).dropna(axis=1, how="all").dropna().mean().dropna()

    def _frame(self, rows: list[Floats]) -> pd.DataFrame:
        index = pd.Index(self.corpora, name="corpus")
        return pd.DataFrame(rows, index=index, columns=self.models, dtype=float)

    def model_named(self, name: str) -> str:
        """A model's name as the scores spell it, from the name in any letter case."""
        alike = [model for model in self.models if model.casefold() == name.casefold()]
        if not alike:
            raise UserError(
                f"There are no scores for a model named '{name}'. "
                f"Choose one of: {', '.join(self.models)}."
            )
        return name if name in alike else alike[0]

    def without(self, models: Iterable[str]) -> "Scores":
        left_out = [self.model_named(name) for name in models]
        return replace(self, rows=self.rows[~self.rows["model"].isin(left_out)])

    def within(self, corpora: Iterable[str]) -> "Scores":
        return replace(self, rows=self.rows[self.rows["corpus"].isin(list(corpora))])

    def missing(self) -> MissingScores:
        absent = [
            name
            for column, scored in (("model", self.models), ("corpus", self.corpora))
            for name in self.rows[column].unique()
            if name not in scored
        ]
        folds = {
            (model, corpus): (int(done), len(values))
            for corpus, values in self.by_fold.items()
            for model, done in zip(self.models, (~np.isnan(values)).sum(axis=0), strict=True)
            if done < len(values)
        }
        keys = [column for column in ("model", "corpus", "fold") if column in self.rows]
        runs = self.rows.groupby(keys, dropna=False, sort=False)["f1"].agg(["count", "size"])
        short = runs[runs["count"].between(1, runs["size"] - 1)]
        return MissingScores(
            absent,
            [cell for cell, (done, _) in folds.items() if not done],
            {cell: counts for cell, counts in folds.items() if counts[0]},
            list(dict.fromkeys(place[:2] for place in short.index)),
            [(model, corpus) for (corpus, model), f1 in self.table.stack().items() if f1 == 0],
        )


def fold_mean(folds: Floats) -> Floats:
    """The mean along the first axis, skipping NaN; NaN where there is nothing else."""
    with np.errstate(invalid="ignore"):
        return np.nansum(folds, axis=0) / (~np.isnan(folds)).sum(axis=0)
