"""Two models at a time: the difference, its interval, the corrected p and a verdict."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from bioshift.scoring.paired import DUEL
from bioshift.stats import significance
from bioshift.stats.scores import Scores, fold_mean
from bioshift.stats.significance import ALPHA, Floats, settled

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
    """A test of a − b for each pair on each corpus: on its test documents, or over its folds."""
    if not scores.duels.empty:
        return _on_documents(scores, pairs, margin, scores.corpora)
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


def over_these_corpora(scores: Scores, pairs: Sequence[Pair], margin: float) -> pd.DataFrame:
    """The paired test on documents of a − b in the mean over the corpora, if there are several."""
    return _on_documents(scores, pairs, margin, [""])


def _on_documents(
    scores: Scores, pairs: Sequence[Pair], margin: float, corpora: Sequence[str]
) -> pd.DataFrame:
    duels = scores.duels.reindex(columns=DUEL)
    duels = duels.rename(columns={"model": "a", "against": "b", "groups": "n"})
    flipped = duels.assign(a=duels.b, b=duels.a, difference=-duels.difference)
    flipped = flipped.assign(low=-duels.high, high=-duels.low)
    wanted = [(corpus, *pair) for corpus in corpora for pair in pairs]
    tests = pd.concat([duels, flipped]).set_index(["corpus", "a", "b"])
    tests = tests.loc[[key for key in wanted if key in tests.index]].reset_index()
    signs = np.sign(settled(tests.difference))
    tests = tests.assign(
        wins=1 * (signs > 0), losses=1 * (signs < 0), direction=signs, confidence=1 - ALPHA
    )
    return _judged(
        tests[["corpus", *_MEASURED, "seeds", "direction"]], margin, "group of documents"
    )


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


class Underpowered(NamedTuple):
    corpora: int
    comparisons: int
    floor: float  # the least corrected p that was possible
    needed: int  # corpora


def underpowered(tests: pd.DataFrame) -> Underpowered | None:
    """The power that is lacking, if no test from `across_corpora` could have been significant."""
    tested = tests[tests["n"] > 0]
    if tested.empty or tested["p_floor"].min() < ALPHA:
        return None
    needed = significance.corpora_needed(len(tested))
    return Underpowered(int(tested["n"].max()), len(tested), tested["p_floor"].min(), needed)


class FoldRecord(NamedTuple):
    """The corpora on which `within_corpora` decided, from one model's side."""

    better: list[str]
    worse: list[str]
    equivalent: list[str]
    tested: int


def fold_record(tests: pd.DataFrame, model: str) -> FoldRecord:
    """The model's record, from the rows of `within_corpora` for one of its pairs."""
    decided, won = tests["verdict"] == BETTER, tests["winner"] == model
    chosen = decided & won, decided & ~won, tests["verdict"] == EQUIVALENT
    better, worse, equivalent = (list(tests.loc[rows, "corpus"]) for rows in chosen)
    return FoldRecord(better, worse, equivalent, len(tests))
