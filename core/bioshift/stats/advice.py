"""Which model to use.

The leader is picked after seeing the scores, so every claim about it allows for all pairs of
models, not just for the leader's own.
"""

from enum import StrEnum, auto
from typing import NamedTuple

import pandas as pd

from bioshift.stats import significance
from bioshift.stats.pairs import (
    FoldRecord,
    across_corpora,
    fold_record,
    over_these_corpora,
    pairs_of,
    underpowered,
    within_corpora,
)
from bioshift.stats.ranks import mean_ranks, rank_models
from bioshift.stats.scores import Scores
from bioshift.stats.significance import ALPHA

SIMILAR_COST = 1.25  # training times closer than this differ as much from one run to the next


class Obstacle(StrEnum):
    """Why no model can be recommended."""

    NO_SCORES = auto()
    ONE_MODEL = auto()
    NO_COMMON_CORPUS = auto()
    IDENTICAL = auto()


class Decider(StrEnum):
    """The test that sets the leader against its rivals. The table's size alone picks it."""

    WILCOXON = auto()
    NEMENYI = auto()
    FOLDS = auto()
    DOCUMENTS = auto()


class Recommendation(NamedTuple):
    leader: str  # by mean rank
    rivals: list[str]
    test: Decider
    beaten: list[str]  # by that test
    fold_records: dict[str, FoldRecord]  # against the other rivals
    beaten_here: list[str]  # on these corpora, which says nothing of a new one
    close: list[str]  # shown to be within the margin
    cheaper: str | None  # the close rival that is cheapest to train, if it is cheaper

    @property
    def unresolved(self) -> list[str]:
        settled = {*self.beaten, *self.beaten_here, *self.close}
        return [rival for rival in self.rivals if rival not in settled]

    @property
    def model(self) -> str | None:
        """The one to use, if the tests support a choice."""
        return self.cheaper or (None if self.unresolved else self.leader)


def recommend(scores: Scores, margin: float, t_test: str) -> Recommendation | Obstacle:
    """`margin` is the difference, as a fraction, that is too small to matter."""
    if obstacle := _obstacle(scores):
        return obstacle
    leader, *rivals = mean_ranks(scores.complete).index
    across = across_corpora(scores, pairs_of(scores), margin)
    folds = _against(leader, within_corpora(scores, pairs_of(scores), margin, t_test))
    duels = (folds if scores.only_within else _against(leader, across)).set_index("rival")
    within = Decider.FOLDS if scores.has_folds else Decider.DOCUMENTS
    test = within if scores.only_within else Decider.WILCOXON
    beaten = list(duels.index[duels["winner"] == leader])
    if not scores.only_within and underpowered(across) and (ranks := rank_models(scores.complete)):
        test, beaten = Decider.NEMENYI, list(ranks.nemenyi.index[ranks.nemenyi[leader] < ALPHA])

    others = [] if scores.only_within else [rival for rival in rivals if rival not in beaten]
    records = {rival: fold_record(folds[folds["rival"] == rival], leader) for rival in others}
    here = [rival for rival in others if len(records[rival].better) == len(scores.corpora)]
    if within is Decider.DOCUMENTS:
        mean = _against(leader, over_these_corpora(scores, pairs_of(scores), margin))
        here = [rival for rival in mean.rival[mean.winner == leader] if rival in others]
    close = [rival for rival in rivals if duels.within_margin.get(rival)]
    times = scores.seconds.reindex(close).dropna()
    quicker = times[times * SIMILAR_COST < scores.seconds.get(leader, 0)]
    cheaper = quicker.idxmin() if len(quicker) else None
    return Recommendation(leader, rivals, test, beaten, records, here, close, cheaper)


def _obstacle(scores: Scores) -> Obstacle | None:
    if len(scores.models) < 2:
        return Obstacle.ONE_MODEL if scores.models else Obstacle.NO_SCORES
    if scores.complete.empty:
        return Obstacle.NO_COMMON_CORPUS
    table = significance.settled(scores.complete)
    return Obstacle.IDENTICAL if (table == table[:, :1]).all() else None


def _against(model: str, tests: pd.DataFrame) -> pd.DataFrame:
    own = tests[(tests["a"] == model) | (tests["b"] == model)]
    return own.assign(rival=own["b"].where(own["a"] == model, own["a"]))
