"""Two models at a time: the difference, its interval, the corrected p and a verdict."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from bioshift.stats import significance
from bioshift.stats.scores import Scores, fold_mean
from bioshift.stats.significance import ALPHA, Floats, settled
from bioshift.wording import counted, listed

Pair = tuple[str, str]

BETTER, EQUIVALENT, UNDECIDED = "better", "equivalent", "undecided"
# Two one-sided tests at ALPHA each amount to an interval of this confidence.
EQUIVALENCE_CONFIDENCE = 1 - 2 * ALPHA

_MEASURED = ["a", "b", "n", "wins", "losses", "difference", "low", "high", "confidence", "p"]


def pairs_of(scores: Scores, reference: str | None = None) -> list[Pair]:
    """Each other model against the reference, or all pairs when there is none."""
    if reference is None:
        return list(combinations(scores.models, 2))
    return [(model, reference) for model in scores.models if model != reference]


def across_corpora(scores: Scores, pairs: Sequence[Pair], margin: float) -> pd.DataFrame:
    """Wilcoxon's test of a − b for each pair, with one difference a corpus."""
    means = np.array([fold_mean(folds) for folds in _differences(scores, pairs).values()])
    rows = []
    for (a, b), column in zip(pairs, settled(means.T), strict=False):
        values = column[~np.isnan(column)]
        row = {"a": a, "b": b, "n": len(values), **_record(values)}
        if len(values):
            row |= significance.hodges_lehmann(values)._asdict()
            row |= significance.wilcoxon(values)._asdict()
            row["mean_difference"] = values.mean()
        rows.append(row)
    tests = pd.DataFrame(rows, columns=[*_MEASURED, "mean_difference", "direction"])
    floors = significance.wilcoxon_floor(tests["n"].to_numpy(dtype=float))
    tests["p_floor"] = significance.holm(np.where(tests["n"] > 0, floors, np.nan))
    return _judged(tests, margin, "corpus")


def within_corpora(
    scores: Scores, pairs: Sequence[Pair], margin: float, t_test: str
) -> pd.DataFrame:
    """The cross-validation t-test of a − b for each pair on each corpus that has folds."""
    columns = ["corpus", *_MEASURED, "t", "direction"]
    parts = []
    for corpus, folds in _differences(scores, pairs).items():
        if len(folds) > 1:
            test = significance.cross_validation_t(folds.T, t_test)
            facts = {"corpus": corpus, "n": (~np.isnan(folds)).sum(axis=0), "confidence": 1 - ALPHA}
            names = {"a": [a for a, _ in pairs], "b": [b for _, b in pairs]}
            parts.append(pd.DataFrame(names | facts | _record(folds) | test._asdict()))
    tests = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)
    return _judged(tests.assign(direction=np.sign(tests["difference"]))[columns], margin, "fold")


def _differences(scores: Scores, pairs: Sequence[Pair]) -> dict[str, Floats]:
    """For each corpus, a fold x pair array of a − b."""
    a, b = ([scores.models.index(pair[side]) for pair in pairs] for side in (0, 1))
    return {corpus: settled(folds[:, a] - folds[:, b]) for corpus, folds in scores.by_fold.items()}


def _record(differences: Floats) -> dict[str, object]:
    return {"wins": (differences > 0).sum(axis=0), "losses": (differences < 0).sum(axis=0)}


def _judged(tests: pd.DataFrame, margin: float, unit: str) -> pd.DataFrame:
    """Add Holm's correction over all the rows, and each row's verdict with its reason."""
    p_holm = significance.holm(tests["p"])
    n = tests["n"].to_numpy(dtype=int)
    low, high, confidence = tests[["low", "high", "confidence"]].to_numpy(dtype=float).T
    identical = (n > 0) & (tests["wins"] + tests["losses"] == 0).to_numpy()
    better = p_holm < ALPHA
    inside = (-margin < low) & (high < margin) & (confidence >= EQUIVALENCE_CONFIDENCE)
    # Scores that agree to the last digit are one model twice, or two that learned nothing.
    inside &= ~identical
    reasons = {
        f"no {unit} in common": n == 0,
        "identical scores": identical,
        f"only one {unit}": n == 1,
        "the same difference in every fold, so no estimate of noise": tests["p"].isna().to_numpy(),
        "by less than the margin": better & inside,
        "": better | inside,
        "too few corpora": np.asarray(tests.get("p_floor", 0 * p_holm) >= ALPHA),
    }
    return tests.drop(columns="direction").assign(
        p_holm=p_holm,
        verdict=np.select([better, inside], [BETTER, EQUIVALENT], UNDECIDED),
        winner=tests["a"].where(tests["direction"] > 0, tests["b"]).where(better),
        within_margin=inside,
        reason=np.select(list(reasons.values()), list(reasons), ""),
    )


def power_warning(tests: pd.DataFrame) -> str | None:
    """Say so if Wilcoxon's test, in a table from `across_corpora`, could not be significant."""
    tested = tests[tests["n"] > 0]
    if tested.empty or tested["p_floor"].min() < ALPHA:
        return None
    corpora, floor = int(tested["n"].max()), tested["p_floor"].min()
    needed = significance.corpora_needed(len(tested))
    if corpora == 1:
        return f"One corpus allows no test across corpora: Wilcoxon's would need {needed} or more."
    corrected = f", corrected for {len(tested)} comparisons," if len(tested) > 1 else ""
    return (
        f"Over {counted(corpora, 'corpus')}, Wilcoxon's test{corrected} cannot give a p below "
        f"{floor:.3g}, even for a model that wins on all of them. It could not have reached "
        f"significance: that takes at least {needed} corpora."
    )


def fold_record(tests: pd.DataFrame, model: str) -> str | None:
    """Where the t-test decided for or against a model, such as "better on bc5cdr and chia"."""
    decided = tests["verdict"] == BETTER
    outcomes = {
        "better": decided & (tests["winner"] == model),
        "worse": decided & (tests["winner"] != model),
        EQUIVALENT: tests["verdict"] == EQUIVALENT,
    }
    parts = [
        f"{outcome} on "
        + ("every corpus tested" if rows.all() else listed(list(tests.loc[rows, "corpus"])))
        for outcome, rows in outcomes.items()
        if rows.any()
    ]
    return "; ".join(parts) or None
