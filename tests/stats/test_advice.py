"""Which model is recommended, and whether an adapted encoder beat its parent."""

import numpy as np
import pytest
from made_up_scores import scores_of

from bioshift.stats.advice import Decider, recommend
from bioshift.stats.pairs import BETTER, EQUIVALENT, FoldRecord
from bioshift.stats.parents import against_parents

RNG = np.random.default_rng(0)
BASE = np.linspace(50, 85, 9)
WOBBLE = RNG.uniform(-0.3, 0.3, 9)
NOISE = RNG.normal(0, 0.3, (3, 5, 5))
SECONDS = {"small": 20, "large": 600}


def recommended(**arguments):
    return recommend(scores_of(**arguments), 0.01, "nadeau-bengio")


def adaptation(**arguments):
    return against_parents(scores_of(**arguments), 0.01, "nadeau-bengio")


def test_a_clear_winner_is_chosen_whatever_it_costs():
    found = recommended(small=BASE, large=BASE + 4, seconds=SECONDS)
    assert (found.model, found.test, found.beaten) == ("large", Decider.WILCOXON, ["small"])
    assert (found.close, found.cheaper) == ([], None)


def test_a_cheaper_model_is_chosen_only_when_shown_to_be_within_the_margin():
    close = recommended(small=BASE, large=BASE + 0.2 + WOBBLE, seconds=SECONDS)
    assert (close.leader, close.close, close.model) == ("large", ["small"], "small")
    noisy = BASE + 20 * (WOBBLE - np.median(WOBBLE)) + 0.1
    unsure = recommended(small=BASE, large=noisy, seconds=SECONDS)
    assert (unsure.leader, unsure.unresolved, unsure.model) == ("large", ["small"], None)


def test_with_five_corpora_the_folds_can_still_decide():
    low, middle, high = NOISE + np.array([50, 60, 70])[:, None, None]
    found = recommended(low=low, middle=middle, high=high)
    assert (found.model, found.test) == ("high", Decider.NEMENYI)
    assert (found.beaten, found.beaten_here) == (["low"], ["middle"])
    assert found.fold_records == {"middle": FoldRecord(["c0", "c1", "c2", "c3", "c4"], [], [], 5)}


def test_a_leader_that_loses_on_one_corpus_is_only_a_best_guess():
    found = recommended(a=NOISE[0] + 60, b=NOISE[1] + np.array([[70]] * 4 + [[50]]))
    assert (found.leader, found.model) == ("b", None)
    assert found.fold_records == {"a": FoldRecord(["c0", "c1", "c2", "c3"], ["c4"], [], 5)}


def test_an_adapted_encoder_is_tested_against_its_own_parent():
    found = adaptation(
        base=BASE, gain=BASE + 3, loss=BASE - 3, same=BASE + WOBBLE, orphan=BASE + 9,
        parents={"gain": "base", "loss": "base", "same": "base", "orphan": "elsewhere"},
    )  # fmt: skip
    assert found.tests[["a", "b", "verdict", "winner"]].fillna("").to_numpy().tolist() == [
        ["gain", "base", BETTER, "gain"],
        ["loss", "base", BETTER, "base"],
        ["same", "base", EQUIVALENT, ""],
    ]
    assert found.tests.difference[:2].tolist() == pytest.approx([0.03, -0.03])
    assert (found.absent, found.power) == ([("orphan", "elsewhere")], None)


def test_on_one_corpus_the_folds_test_the_parent():
    base, adapted = NOISE[0, :1] + 60, NOISE[1, :1] + 65
    found = adaptation(base=base, adapted=adapted, parents={"adapted": "base"})
    (test,) = found.tests.itertuples()
    assert (test.corpus, test.n, test.winner) == ("c0", 5, "adapted")
    assert test.difference == pytest.approx((adapted - base).mean() / 100)
