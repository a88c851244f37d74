"""Did adapting an encoder pay? Only its own parent can tell, since they share a vocabulary."""

from typing import NamedTuple

import pandas as pd

from bioshift.stats.pairs import (
    FoldRecord,
    Underpowered,
    across_corpora,
    fold_record,
    underpowered,
    within_corpora,
)
from bioshift.stats.scores import Scores


class Adaptation(NamedTuple):
    tests: pd.DataFrame  # of each child `a` against its parent `b`, as in `stats.pairs`
    fold_records: dict[str, FoldRecord]  # by child, unless `tests` are of folds themselves
    power: Underpowered | None
    absent: list[tuple[str, str]]  # children with their parents, which are not in the comparison


def against_parents(scores: Scores, margin: float, t_test: str) -> Adaptation:
    """Tests each adapted encoder among the scores against the one that it was adapted from."""
    family = [(model, scores.parents[model]) for model in scores.models if model in scores.parents]
    pairs = [(child, parent) for child, parent in family if parent in scores.models]
    absent = [pair for pair in family if pair not in pairs]
    within = within_corpora(scores, pairs, margin, t_test)
    if scores.only_within:
        return Adaptation(within, {}, None, absent)
    across = across_corpora(scores, pairs, margin)
    records = {child: fold_record(within[within["a"] == child], child) for child, _ in pairs}
    return Adaptation(across, records, underpowered(across), absent)
