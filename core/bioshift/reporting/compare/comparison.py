"""Compare models: every test, verdict and piece of advice for one set of scores."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from bioshift.errors import UserError
from bioshift.reporting.compare import verdicts
from bioshift.reporting.compare.advice import Advice, advise
from bioshift.reporting.tables import records
from bioshift.stats.advice import Obstacle, Recommendation, recommend
from bioshift.stats.pairs import (
    across_corpora,
    over_these_corpora,
    pairs_of,
    underpowered,
    within_corpora,
)
from bioshift.stats.parents import Adaptation, against_parents
from bioshift.stats.ranks import Ranking, by_domain, rank_models
from bioshift.stats.scores import Scores
from bioshift.stats.significance import T_TESTS

DEFAULT_MARGIN = 0.01
DEFAULT_T_TEST = "nadeau-bengio"


@dataclass(frozen=True, eq=False)
class Comparison:
    scores: Scores
    reference: str | None
    margin: float
    t_test: str
    recommendation: Recommendation | Obstacle
    adaptation: Adaptation
    pairs: pd.DataFrame  # Wilcoxon's test across corpora; with one test set, `document_pairs`
    within_pairs: pd.DataFrame  # on each corpus, over its folds or its test documents
    mean_pairs: pd.DataFrame  # on the test documents, of the mean over these corpora
    ranking: Ranking | None
    domains: pd.DataFrame

    @property
    def fold_pairs(self) -> pd.DataFrame:
        """The t-test on each corpus that has folds."""
        return self.within_pairs if self.scores.duels.empty else self.within_pairs[:0]

    @property
    def document_pairs(self) -> pd.DataFrame:
        """The paired test on each corpus that has one test set."""
        return self.within_pairs[:0] if self.scores.duels.empty else self.within_pairs

    @cached_property
    def advice(self) -> Advice:
        """`recommendation` and `adaptation`, in sentences."""
        return advise(self.scores, self.recommendation, self.adaptation, self.margin)

    @property
    def notes(self) -> list[str]:
        """What a reader must know about the scores before trusting the tests."""
        return [*verdicts.warnings(self.scores), *self.scores.remarks]

    @property
    def friedman_p(self) -> float | None:
        return self.ranking.friedman.p if self.ranking else None

    @property
    def friedman_finding(self) -> str:
        return verdicts.friedman_finding(self.scores.complete, self.ranking)

    @property
    def power_warning(self) -> str | None:
        found = underpowered(self.pairs) if "p_floor" in self.pairs else None
        return verdicts.power_warning(found) if found else None

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, with None for whatever could not be computed."""
        ranking = self.ranking
        return {
            "measure": self.scores.measure,
            "models": self.scores.models,
            "corpora": self.scores.corpora,
            "reference": self.reference,
            "margin": self.margin,
            "t_test": self.t_test,
            "mean_f1": self.scores.means.dropna().to_dict(),
            "friedman_p": self.friedman_p,
            "mean_ranks": ranking and ranking.mean_ranks.to_dict(),
            "critical_difference": ranking and ranking.critical_difference,
            "pairs": records(self.pairs),
            "fold_pairs": records(self.fold_pairs),
            "document_pairs": records(self.document_pairs),
            "mean_pairs": records(self.mean_pairs),
            "domains": records(self.domains),
            "advice": asdict(self.advice),
            "notes": [*self.notes, self.friedman_finding, *filter(None, [self.power_warning])],
        }


def compare(
    scores: Scores,
    reference: str | None = None,
    margin: float = DEFAULT_MARGIN,
    t_test: str = DEFAULT_T_TEST,
) -> Comparison:
    """Test each model against `reference`, or all pairs if there is none.

    `margin` is the difference in F1, as a fraction, that is too small to matter.
    """
    if t_test not in T_TESTS:
        raise UserError(f"There is no t-test named '{t_test}'. Choose {' or '.join(T_TESTS)}.")
    if not 0 <= margin < 1:
        raise UserError(
            f"A margin of {margin:g} is no difference in F1. Give it as a fraction, such as 0.01 "
            "for one point."
        )
    if reference is not None:
        reference = scores.model_named(reference)
    pairs = pairs_of(scores, reference)
    within = within_corpora(scores, pairs, margin, t_test)
    on_one_test_set = scores.only_within and not scores.has_folds
    return Comparison(
        scores,
        reference,
        margin,
        t_test,
        recommendation=recommend(scores, margin, t_test),
        adaptation=against_parents(scores, margin, t_test),
        pairs=within if on_one_test_set else across_corpora(scores, pairs, margin),
        within_pairs=within,
        mean_pairs=over_these_corpora(scores, pairs, margin),
        ranking=rank_models(scores.complete),
        domains=by_domain(scores),
    )


def natural_reference(scores: Scores) -> str | None:
    """The unadapted model that has the most children here, or else the first.

    Never the top scorer: a reference picked by its scores would make the p-values too small.
    """
    parents = [scores.parents.get(model) for model in scores.models]
    unadapted = [model for model in scores.models if model not in scores.parents]
    return max(unadapted or scores.models, key=parents.count, default=None)
