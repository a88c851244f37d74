import numpy as np
from analysis.made_up_scores import scores_of

from bioshift.reporting.compare.comparison import compare

RNG = np.random.default_rng(0)
BASE = np.linspace(50, 85, 9)
WOBBLE = RNG.uniform(-0.3, 0.3, 9)
NOISE = RNG.normal(0, 0.3, (3, 5, 5))


def advice(**arguments):
    return compare(scores_of(**arguments)).advice


def test_a_clear_winner_is_named_with_its_cost():
    found = advice(small=BASE, large=BASE + 4, seconds={"small": 20, "large": 600})
    assert (found.model, found.headline) == ("large", "Use large: it is better than small.")
    assert found.cost == (
        "A run of large takes 10 min to train, and one of small 20 s. "
        "The extra time changes the mean F1 by +4.00 points."
    )


def test_a_cheaper_model_is_chosen_only_when_shown_to_be_within_the_margin():
    seconds = {"small": 20, "large": 600}
    assert advice(small=BASE, large=BASE + 0.2 + WOBBLE, seconds=seconds).model == "small"
    unsure = advice(
        small=BASE, large=BASE + 20 * (WOBBLE - np.median(WOBBLE)) + 0.1, seconds=seconds
    )
    assert unsure.model is None
    assert unsure.headline.endswith("the tests do not separate it from small.")


def test_with_five_corpora_the_folds_can_still_decide():
    low, middle, high = NOISE + np.array([50, 60, 70])[:, None, None]
    found = advice(low=low, middle=middle, high=high)
    assert found.headline == "Use high on these corpora: it is better than low and middle."
    assert "Nemenyi's test, allowing for all pairs, puts it ahead of low." in found.evidence
    assert "Against middle, fold by fold, it is better on every corpus tested." in found.evidence


def test_a_leader_that_loses_on_one_corpus_is_only_a_best_guess():
    found = advice(a=NOISE[0] + 60, b=NOISE[1] + np.array([[70]] * 4 + [[50]]))
    assert found.model is None
    assert found.evidence[-1].endswith("better on c0, c1, c2 and c3; worse on c4.")


def test_an_adapted_encoder_is_tested_against_its_own_parent():
    found = advice(
        base=BASE, gain=BASE + 3, loss=BASE - 3, same=BASE + WOBBLE, orphan=BASE + 9,
        parents={"gain": "base", "loss": "base", "same": "base", "orphan": "elsewhere"},
    )  # fmt: skip
    summary, gain, loss, same, orphan = found.adaptation
    assert summary == "Of the 3 adapted encoders whose parent is here, gain beat it."
    assert gain.startswith("gain beat its parent, base: +3.00 points")
    assert loss.startswith("loss is worse than its parent, base: −3.00 points")
    assert same.startswith("same is equivalent, within ±1 point, to its parent")
    assert "unknown" in orphan
    assert "elsewhere" in orphan


def test_on_one_corpus_the_folds_test_the_parent():
    found = advice(base=NOISE[0, :1] + 60, adapted=NOISE[1, :1] + 65, parents={"adapted": "base"})
    assert found.adaptation[0].startswith("adapted beat its parent, base: +")
