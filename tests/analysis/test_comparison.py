import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from analysis.made_up_scores import scores_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bioshift.errors import UserError
from bioshift.reporting.compare import tables
from bioshift.reporting.compare.comparison import compare, natural_reference
from bioshift.reporting.figures.comparison import difference_figure, score_figure
from bioshift.stats.scores import Scores

BASE = np.array([60, 65, 70, 75, 80, 85, 62, 72])
WOBBLE = np.array([0.1, -0.2, 0.3, -0.4, 0.25, -0.15, 0.05, -0.35])
FOLDS = np.array([70, 72, 74, 71, 73])
NAN = float("nan")


def verdicts(tests):
    return list(tables.pair_table(tests)["Verdict"])


def test_each_verdict_needs_its_own_evidence():
    scores = scores_of(
        base=BASE, up=BASE + 5 + WOBBLE, down=BASE - 5 + WOBBLE, near=BASE + WOBBLE,
        noisy=BASE + 20 * WOBBLE, barely=BASE + 0.5 + WOBBLE,
    )  # fmt: skip
    pairs = compare(scores, "base").pairs
    assert verdicts(pairs) == [
        "up is better",
        "base is better",
        "equivalent",
        "undecided",
        "barely is better (by less than the margin)",
    ]
    assert pairs["p"][2] == pairs["p"][3] > 0.5  # so a large p alone decided nothing
    assert verdicts(compare(scores, "base", margin=0.001).pairs)[2] == "undecided"


def test_five_corpora_cannot_reach_significance_and_say_so():
    comparison = compare(scores_of(a=BASE[:5] + 30 * abs(WOBBLE[:5]), b=BASE[:5]))
    assert verdicts(comparison.pairs) == ["undecided (too few corpora)"]
    assert "cannot give a p below 0.0625" in comparison.power_warning
    assert "at least 6 corpora" in comparison.power_warning
    assert tables.pair_table(comparison.pairs)["Interval"][0] == "+3.00 to +12.00 (94%)"


def test_four_corpora_cannot_show_equivalence():
    assert compare(scores_of(a=BASE[:4], b=(BASE + WOBBLE)[:4])).pairs["verdict"][0] == "undecided"


@pytest.mark.parametrize("f1", [np.zeros((8, 5)), BASE[:, None] + FOLDS / 100])
def test_identical_scores_give_no_verdict(f1):
    comparison = compare(scores_of(a=f1, b=f1, c=f1))
    assert set(verdicts(comparison.pairs) + verdicts(comparison.fold_pairs)) == {
        "undecided (identical scores)"
    }
    assert comparison.friedman_p is None
    assert "identical scores" in comparison.advice.headline
    assert "identical scores" in comparison.friedman_finding


def test_a_model_that_learned_nothing_is_pointed_out():
    assert (
        compare(scores_of(a=[50, 0], b=[60, 70])).notes[0].startswith("The score is 0 for a on c1")
    )


def test_a_mean_copied_into_every_fold_is_no_evidence():
    comparison = compare(scores_of(a=[[80.1] * 5], b=[[80] * 5]))
    assert "no estimate of noise" in verdicts(comparison.fold_pairs)[0]
    assert comparison.advice.model is None


def test_a_missing_cell_neither_counts_as_zero_nor_lifts_a_mean():
    a, b, c = BASE + 2, BASE + 1 + WOBBLE, np.array([NAN, *BASE[1:]])
    comparison = compare(scores_of(a=a, b=b, c=c))
    assert list(comparison.pairs["n"]) == [8, 7, 7]
    assert comparison.friedman_p == pytest.approx(stats.friedmanchisquare(a[1:], b[1:], c[1:])[1])
    assert (100 * comparison.scores.means).tolist() == pytest.approx(
        np.mean([a, b, c], 1, where=c > 0)
    )
    assert comparison.notes[0].startswith("No score for c on c0.")


def test_a_failed_fold_is_dropped_for_both_models():
    hard_last = np.array([80, 81, 82, 83, 20])
    lucky = np.array([*(hard_last - 2 + WOBBLE[:5])[:4], NAN])
    comparison = compare(scores_of(lucky=[lucky], steady=[hard_last]))
    assert comparison.fold_pairs["n"][0] == 4
    assert comparison.pairs["difference"][0] == pytest.approx(-0.0205)
    assert comparison.advice.model == "steady"
    assert "lucky on c0 (4 of 5 scored)" in comparison.notes[0]
    assert "81.5" in comparison.advice.evidence[0]


def test_a_model_that_always_failed_does_not_stop_the_others():
    comparison = compare(scores_of(a=BASE + 5, b=BASE, broken=BASE * NAN))
    assert comparison.advice.model == "a"
    assert comparison.notes == ["Left out for having no scores at all: broken."]


def test_models_with_no_corpus_in_common_are_not_compared():
    comparison = compare(scores_of(a=[90, NAN], b=[NAN, 10]))
    assert verdicts(comparison.pairs) == ["undecided (no corpus in common)"]
    assert "cannot be ranked" in comparison.advice.headline


def test_one_model_has_nothing_to_be_compared_with():
    comparison = compare(scores_of(a=[FOLDS, FOLDS]))
    assert comparison.pairs.empty
    assert comparison.fold_pairs.empty
    assert comparison.advice.headline.startswith("Only a has scores")


def test_one_corpus_is_judged_by_its_folds_or_not_at_all():
    single = compare(scores_of(a=[90], b=[50], c=[10]))
    assert set(verdicts(single.pairs)) == {"undecided (only one corpus)"}
    assert (single.friedman_p, single.advice.model) == (None, None)
    assert single.power_warning.startswith("One corpus")
    folded = compare(scores_of(a=[FOLDS + 5 + WOBBLE[:5]], b=[FOLDS]))
    assert folded.advice.headline == "Use a on c0: it is better than b."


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
    assert comparison.notes[0].startswith("Seeds are missing for a on c0 and b on c0")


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


@st.composite
def patchy_scores(draw):
    shape = [draw(st.integers(1, most)) for most in (4, 7, 3)]
    size = int(np.prod(shape))
    cells = draw(st.lists(st.sampled_from([0, 50, 50.5, 90, NAN]), min_size=size, max_size=size))
    models = dict(zip("abcd", np.reshape(cells, shape), strict=False))
    scores = scores_of(seconds={"a": 9, "b": 1}, parents={"a": "b", "c": "z"}, **models)
    return replace(scores, corpus_domains={"c0": "social", "c1": "social", "c2": "clinical"})


@given(patchy_scores())
def test_any_scores_give_readable_findings_and_only_earned_verdicts(scores):
    comparison = compare(scores)
    advice = comparison.advice
    text = [advice.headline, *advice.evidence, advice.cost or "", *advice.adaptation]
    text += [*comparison.notes, comparison.friedman_finding, comparison.power_warning or ""]
    text.append(tables.domain_table(comparison.domains).to_csv(na_rep="nan"))
    if scores.models:
        text.append(tables.score_table(scores).to_csv(na_rep="nan"))
        assert len(score_figure(scores).data[0].z[0]) == len(scores.models)
    for tests in (comparison.pairs, comparison.fold_pairs):
        assert ((tests["verdict"] == "better") == (tests["p_holm"] < 0.05)).all()
        alike = tests[tests["verdict"] == "equivalent"]
        assert ((alike["low"] > -0.01) & (alike["high"] < 0.01)).all()
        if len(tests):
            text += [tables.tally(tests), tables.pair_table(tests).to_csv(na_rep="nan")]
            assert sum(len(t.y) for t in difference_figure(tests, 0.01, "F1").data) == len(tests)
    json.dumps(comparison.to_dict(), allow_nan=False)
    assert not re.search(r"\b(nan|None|inf)\b", " ".join(text))
