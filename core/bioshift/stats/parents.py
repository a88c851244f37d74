"""Did adapting an encoder pay? Only its own parent can tell, since they share a vocabulary."""

from typing import Any

import pandas as pd

from bioshift.stats.pairs import (
    BETTER,
    EQUIVALENT,
    across_corpora,
    fold_record,
    power_warning,
    within_corpora,
)
from bioshift.stats.scores import Scores
from bioshift.wording import interval_text, listed, margin_text, p_clause, points


def against_parents(scores: Scores, margin: float, t_test: str) -> tuple[str, ...]:
    """Sentences on each adapted encoder, of which the first sums up the rest."""
    family = [(model, scores.parents[model]) for model in scores.models if model in scores.parents]
    pairs = [(child, parent) for child, parent in family if parent in scores.models]
    within = within_corpora(scores, pairs, margin, t_test)
    on_folds = scores.only_folds
    tests = within if on_folds else across_corpora(scores, pairs, margin)
    sentences = [_summary(tests)] if len(tests) > 1 else []
    for test in tests.itertuples():
        sentence = _against_parent(test, margin)
        if not on_folds and (record := fold_record(within[within["a"] == test.a], test.a)):
            sentence += f" Fold by fold, it is {record}."
        sentences.append(sentence)
    if not on_folds and (warning := power_warning(tests)):
        sentences.append(warning)
    return (
        *sentences,
        *(
            f"Whether {child} beat its parent is unknown: {parent} is not in this comparison."
            for child, parent in family
            if parent not in scores.models
        ),
    )


def _summary(tests: pd.DataFrame) -> str:
    winners = list(tests.loc[tests["winner"] == tests["a"], "a"])
    scope = f"Of the {len(tests)} adapted encoders whose parent is here"
    if not winners:
        return f"{scope}, none is shown to beat it."
    return f"{scope}, {listed(winners)} beat it."


def _against_parent(test: Any, margin: float) -> str:
    if test.verdict == BETTER:
        claim = f"{test.a} {'beat' if test.winner == test.a else 'is worse than'} its parent"
    elif test.verdict == EQUIVALENT:
        claim = f"{test.a} is equivalent, within {margin_text(margin)}, to its parent"
    else:
        claim = f"It is undecided whether {test.a} beat its parent"
    if pd.isna(test.p) or test.n < 2:
        return f"{claim}, {test.b}: {test.reason}."
    interval = interval_text(test.low, test.high, test.confidence)
    return (
        f"{claim}, {test.b}: {points(test.difference)} points, interval {interval}, "
        f"corrected {p_clause(test.p_holm)}."
    )
