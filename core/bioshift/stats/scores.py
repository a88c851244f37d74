"""The one input of a model comparison, whether it came from a study, a file or a paper."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bioshift.errors import UserError
from bioshift.stats.significance import Floats
from bioshift.wording import MOST_NAMED, counted, listed

MAX_MODELS = 60
MAX_CORPORA = 100
MAX_FOLDS = 200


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
    in_domain_only: bool = False  # their study also scored the models on other corpora

    def __post_init__(self) -> None:
        limits = {"model": MAX_MODELS, "corpus": MAX_CORPORA, "fold": MAX_FOLDS}
        for column, limit in limits.items():
            if column in self.rows and (found := self.rows[column].nunique()) > limit:
                raise UserError(
                    f"These scores have {counted(found, column)}, and a comparison takes at most "
                    f"{limit}. Compare fewer at a time."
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
    def only_folds(self) -> bool:
        """With one corpus, its folds are all that can be tested."""
        return len(self.corpora) == 1 and self.has_folds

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

    def warnings(self) -> list[str]:
        """What is missing or suspect, and what the tests do about it."""
        found = list(self.cautions)
        for column, scored in (("model", self.models), ("corpus", self.corpora)):
            if absent := [name for name in self.rows[column].unique() if name not in scored]:
                found.append(f"Left out for having no scores at all: {listed(absent)}.")
        cells, folds = [], []
        for corpus, values in self.by_fold.items():
            for model, done in zip(self.models, (~np.isnan(values)).sum(axis=0), strict=True):
                if not done:
                    cells.append(f"{model} on {corpus}")
                elif done < len(values):
                    folds.append(f"{model} on {corpus} ({done} of {len(values)} scored)")
        if cells:
            found.append(
                f"No score for {listed(cells)}. Means and ranks use the corpora that every model "
                "has; a pair is tested on the corpora that both have."
            )
        if folds:
            found.append(
                f"Folds failed or have not finished for {listed(folds)}. A cell is the mean of "
                "the folds that it has; means, ranks and tests use the folds that the models share."
            )
        if zeros := [f"{m} on {c}" for (c, m), f1 in self.table.stack().items() if f1 == 0]:
            found.append(
                f"The score is 0 for {listed(zeros)}. That usually means too little training, "
                "and says little about the model."
            )
        return found + self._missing_seeds()

    def _missing_seeds(self) -> list[str]:
        keys = [column for column in ("model", "corpus", "fold") if column in self.rows]
        runs = self.rows.groupby(keys, dropna=False, sort=False)["f1"].agg(["count", "size"])
        short = runs[runs["count"].between(1, runs["size"] - 1)]
        cells = list(dict.fromkeys(f"{model} on {corpus}" for model, corpus, *_ in short.index))
        which = listed(cells) if len(cells) <= MOST_NAMED else counted(len(cells), "cell")
        return [f"Seeds are missing for {which}; the rest are averaged."] if cells else []


def fold_mean(folds: Floats) -> Floats:
    """The mean along the first axis, skipping NaN; NaN where there is nothing else."""
    with np.errstate(invalid="ignore"):
        return np.nansum(folds, axis=0) / (~np.isnan(folds)).sum(axis=0)
