"""Each verdict of a comparison of models, and the evidence that it needs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up_scores import scores_of
from scipy import stats

from bioshift.errors import UserError
from bioshift.reporting.compare.comparison import compare, natural_reference
from bioshift.stats.advice import Decider, Obstacle
from bioshift.stats.pairs import BETTER, EQUIVALENT, UNDECIDED, Underpowered, underpowered
from bioshift.stats.ranks import Unranked, why_unranked
from bioshift.stats.scores import MissingScores, Scores

BASE = np.array([60, 65, 70, 75, 80, 85, 62, 72])
WOBBLE = np.array([0.1, -0.2, 0.3, -0.4, 0.25, -0.15, 0.05, -0.35])
FOLDS = np.array([70, 72, 74, 71, 73])
NAN = float("nan")
NOTHING_MISSING = MissingScores([], [], {}, [], [])


def verdicts(tests):
    return list(tests[["verdict", "winner", "reason"]].fillna("").itertuples(False, None))


def test_each_verdict_needs_its_own_evidence():
    scores = scores_of(
        base=BASE, up=BASE + 5 + WOBBLE, down=BASE - 5 + WOBBLE, near=BASE + WOBBLE,
        noisy=BASE + 20 * WOBBLE, barely=BASE + 0.5 + WOBBLE,
    )  # fmt: skip
    pairs = compare(scores, "base").pairs
    assert verdicts(pairs) == [
        (BETTER, "up", ""),
        (BETTER, "base", ""),
        (EQUIVALENT, "", ""),
        (UNDECIDED, "", ""),
        (BETTER, "barely", "by less than the margin"),
    ]
    assert pairs["p"][2] == pairs["p"][3] > 0.5  # so a large p alone decided nothing
    assert verdicts(compare(scores, "base", margin=0.001).pairs)[2] == (UNDECIDED, "", "")


def test_five_corpora_cannot_reach_significance_and_say_so():
    comparison = compare(scores_of(a=BASE[:5] + 30 * abs(WOBBLE[:5]), b=BASE[:5]))
    assert verdicts(comparison.pairs) == [(UNDECIDED, "", "too few corpora")]
    assert underpowered(comparison.pairs) == Underpowered(5, 1, floor=0.0625, needed=6)
    interval = comparison.pairs.loc[0, ["low", "high", "confidence"]]
    assert interval.tolist() == pytest.approx([0.03, 0.12, 0.9375])


def test_four_corpora_cannot_show_equivalence():
    assert compare(scores_of(a=BASE[:4], b=(BASE + WOBBLE)[:4])).pairs["verdict"][0] == UNDECIDED


@pytest.mark.parametrize("f1", [np.zeros((8, 5)), BASE[:, None] + FOLDS / 100])
def test_identical_scores_give_no_verdict(f1):
    comparison = compare(scores_of(a=f1, b=f1, c=f1))
    assert set(verdicts(comparison.pairs) + verdicts(comparison.fold_pairs)) == {
        (UNDECIDED, "", "identical scores")
    }
    assert comparison.friedman_p is None
    assert comparison.recommendation is Obstacle.IDENTICAL
    assert why_unranked(comparison.scores.complete) is Unranked.IDENTICAL


def test_a_model_that_learned_nothing_is_pointed_out():
    missing = scores_of(a=[50, 0], b=[60, 70]).missing()
    assert missing == NOTHING_MISSING._replace(zeros=[("a", "c1")])


def test_a_mean_copied_into_every_fold_is_no_evidence():
    comparison = compare(scores_of(a=[[80.1] * 5], b=[[80] * 5]))
    ((verdict, _, reason),) = verdicts(comparison.fold_pairs)
    assert verdict == UNDECIDED and "no estimate of noise" in reason
    assert comparison.recommendation.model is None


def test_a_missing_cell_neither_counts_as_zero_nor_lifts_a_mean():
    a, b, c = BASE + 2, BASE + 1 + WOBBLE, np.array([NAN, *BASE[1:]])
    comparison = compare(scores_of(a=a, b=b, c=c))
    assert list(comparison.pairs["n"]) == [8, 7, 7]
    assert comparison.friedman_p == pytest.approx(stats.friedmanchisquare(a[1:], b[1:], c[1:])[1])
    assert (100 * comparison.scores.means).tolist() == pytest.approx(
        np.mean([a, b, c], 1, where=c > 0)
    )
    assert comparison.scores.missing() == NOTHING_MISSING._replace(cells=[("c", "c0")])


def test_a_failed_fold_is_dropped_for_both_models():
    hard_last = np.array([80, 81, 82, 83, 20])
    lucky = np.array([*(hard_last - 2 + WOBBLE[:5])[:4], NAN])
    comparison = compare(scores_of(lucky=[lucky], steady=[hard_last]))
    assert comparison.fold_pairs["n"][0] == 4
    assert comparison.pairs["difference"][0] == pytest.approx(-0.0205)
    assert comparison.recommendation.model == "steady"
    assert comparison.scores.missing() == NOTHING_MISSING._replace(folds={("lucky", "c0"): (4, 5)})
    assert comparison.scores.means["steady"] == pytest.approx(0.815)


def test_a_model_that_always_failed_does_not_stop_the_others():
    comparison = compare(scores_of(a=BASE + 5, b=BASE, broken=BASE * NAN))
    assert comparison.recommendation.model == "a"
    assert comparison.scores.missing() == NOTHING_MISSING._replace(names=["broken"])


def test_models_with_no_corpus_in_common_are_not_compared():
    comparison = compare(scores_of(a=[90, NAN], b=[NAN, 10]))
    assert verdicts(comparison.pairs) == [(UNDECIDED, "", "no corpus in common")]
    assert comparison.recommendation is Obstacle.NO_COMMON_CORPUS


def test_one_model_has_nothing_to_be_compared_with():
    comparison = compare(scores_of(a=[FOLDS, FOLDS]))
    assert comparison.pairs.empty
    assert comparison.fold_pairs.empty
    assert comparison.recommendation is Obstacle.ONE_MODEL


def test_one_corpus_is_judged_by_its_folds_or_not_at_all():
    single = compare(scores_of(a=[90], b=[50], c=[10]))
    assert set(verdicts(single.pairs)) == {(UNDECIDED, "", "only one corpus")}
    assert (single.friedman_p, single.recommendation.model) == (None, None)
    assert underpowered(single.pairs).corpora == 1
    folded = compare(scores_of(a=[FOLDS + 5 + WOBBLE[:5]], b=[FOLDS])).recommendation
    assert (folded.model, folded.test, folded.beaten) == ("a", Decider.FOLDS, ["b"])


def test_the_papers_t_test_is_the_bolder_one():
    scores = scores_of(a=[FOLDS + np.arange(1, 6)], b=[FOLDS])
    p_values = [compare(scores, t_test=t).fold_pairs["p"][0] for t in ("paper", "nadeau-bengio")]
    assert p_values == pytest.approx([0.0268, 0.0474], abs=5e-5)
    assert compare(scores).fold_pairs["p"][0] == p_values[1]


def test_seeds_are_averaged_and_add_no_degrees_of_freedom():
    once = scores_of(a=[FOLDS + np.arange(1, 6)], b=[FOLDS])
    shifts = enumerate([-0.01, 0.01, NAN])
    seeded = [once.rows.assign(seed=seed, f1=once.rows["f1"] + shift) for seed, shift in shifts]
    comparison = compare(replace(once, rows=pd.concat(seeded)))
    assert comparison.fold_pairs["p"][0] == pytest.approx(0.0474, abs=5e-5)
    assert comparison.scores.missing() == NOTHING_MISSING._replace(seeds=[("a", "c0"), ("b", "c0")])


def test_the_usual_reference_does_not_depend_on_the_scores():
    assert natural_reference(scores_of(first=BASE, best=BASE + 5)) == "first"
    assert natural_reference(scores_of(a=BASE + 5, b=BASE, parents={"a": "b"})) == "b"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": "z"}, "Choose one of: a, b"),
        ({"margin": 2}, "as a fraction"),
        ({"margin": NAN}, "as a fraction"),
        ({"t_test": "student"}, "nadeau-bengio or paper"),
    ],
)
def test_a_wrong_option_names_its_remedy(options, message):
    with pytest.raises(UserError, match=message):
        compare(scores_of(a=BASE, b=BASE), **options)


def test_too_many_models_are_refused():
    with pytest.raises(UserError, match="61 models"):
        Scores(pd.DataFrame({"corpus": "c", "model": map(str, range(61)), "f1": 0.5}))
