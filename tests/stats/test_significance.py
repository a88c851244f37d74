from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from bioshift.stats import significance

tied_differences = st.lists(st.integers(-4, 4), min_size=2, max_size=7)
distinct_differences = st.lists(
    st.integers(-500, 500).filter(bool), min_size=1, max_size=40, unique_by=abs
)


@st.composite
def tables(draw):
    models = draw(st.integers(3, 9))
    row = st.lists(st.integers(0, 6), min_size=models, max_size=models)
    return np.array(draw(st.lists(row, min_size=2, max_size=12))) / 10


@pytest.mark.parametrize(
    ("form", "t", "p"), [("paper", 3.4205, 0.0268), ("nadeau-bengio", 2.8284, 0.0474)]
)
def test_both_t_tests_give_the_worked_values(form, t, p):
    test = significance.cross_validation_t([1, 2, 3, 4, 5], form)
    assert (test.t, test.p) == pytest.approx((t, p), abs=5e-5)
    assert (test.low, test.high) == pytest.approx(stats.t.interval(0.95, 4, 3, 3 / t), abs=1e-3)


def test_a_failed_fold_costs_a_degree_of_freedom_and_keeps_the_overlap():
    test = significance.cross_validation_t([1, 2, np.nan, 4, 5])
    t = 3 / np.sqrt(np.var([1, 2, 4, 5], ddof=1) * (1 / 4 + 1 / 4))
    assert (test.t, test.p) == pytest.approx((t, 2 * stats.t.sf(t, 3)))


@pytest.mark.parametrize(
    "differences",
    [[0.3 - 0.2, 0.2 - 0.1, 0.8 - 0.7], [0, 0, 0], [0.1], [0.1, np.nan], [np.nan] * 2],
)
def test_differences_that_never_vary_give_no_p(differences):
    assert np.isnan(significance.cross_validation_t(differences).p)


@given(tied_differences | distinct_differences)
def test_wilcoxon_agrees_with_scipy(differences):
    assume(any(differences))
    test = significance.wilcoxon(np.array(differences) / 1000)
    assert test.p == pytest.approx(stats.wilcoxon(differences).pvalue)
    assert test.p >= significance.wilcoxon_floor(len(differences))
    signed = np.array([each for each in differences if each])
    assert test.direction == np.sign(np.sign(signed) @ stats.rankdata(abs(signed)))
    assert significance.wilcoxon(-np.array(differences)).direction == -test.direction


def test_floating_point_noise_neither_breaks_a_tie_nor_makes_a_win():
    noisy = [0.3 - 0.2, 0.1 - 0.2, 0.5, 0.6, 0.1 + 0.2 - 0.3]
    assert significance.wilcoxon(noisy).p == pytest.approx(stats.wilcoxon([1, -1, 5, 6]).pvalue)


@pytest.mark.parametrize("corpora", [6, 7, 9, 20])
def test_the_interval_ends_where_wilcoxons_test_starts_to_reject(corpora):
    differences = np.random.default_rng(corpora).normal(size=corpora)
    estimate = significance.hodges_lehmann(differences)
    for end, outwards in ((estimate.low, -1e-7), (estimate.high, 1e-7)):
        assert stats.wilcoxon(differences - end - outwards).pvalue < 0.05
        assert stats.wilcoxon(differences - end + outwards).pvalue >= 0.05
    assert estimate.confidence >= 0.95


def test_five_corpora_give_their_range_at_the_confidence_that_it_has():
    assert significance.hodges_lehmann([1, 2, 3, 4, 10]) == (3, 1, 10, 0.9375)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_holm_agrees_with_statsmodels_and_skips_missing_tests(p_values):
    corrected = significance.holm([np.nan, *p_values])
    with mock.patch("gc.collect"):  # statsmodels collects on every call, which takes long
        expected = multipletests(p_values, method="holm")[1]
    assert np.isnan(corrected[0])
    assert corrected[1:] == pytest.approx(expected)


@pytest.mark.parametrize("comparisons", [1, 2, 3, 8, 36, 1770])
def test_corpora_needed_is_the_first_number_that_can_be_significant(comparisons):
    needed = significance.corpora_needed(comparisons)
    enough, too_few = (stats.wilcoxon(range(1, n + 1)).pvalue for n in (needed, needed - 1))
    assert enough * comparisons < 0.05 <= too_few * comparisons


@given(tables())
@example(np.array([[0.1, 0.2, 0.3]] * 2))
def test_friedman_agrees_with_scipy(table):
    assume(np.ptp(table, axis=1).any())
    test = significance.friedman(table)
    assert test[:2] == pytest.approx(tuple(stats.friedmanchisquare(*table.T)), abs=1e-9)
    assert test.p >= test.floor - 1e-12
    assert (significance.ranks_by_corpus(table) == stats.rankdata(-table, axis=1)).all()


@pytest.mark.parametrize("models", [3, 9, 60])
def test_nemenyi_agrees_with_scipys_studentized_range(models):
    ranks = np.linspace(1, models, models)
    q = (ranks - 1) / np.sqrt(models * (models + 1) / (6 * 9)) * np.sqrt(2)
    expected = stats.studentized_range.sf(q, models, np.inf)
    assert significance.nemenyi(ranks, 9)[0] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("models", "corpora"), [(3, 5), (9, 9), (60, 100)])
def test_the_critical_difference_agrees_with_scipy(models, corpora):
    q = stats.studentized_range.ppf(0.95, models, np.inf) / np.sqrt(2)
    expected = q * np.sqrt(models * (models + 1) / (6 * corpora))
    assert significance.critical_difference(models, corpora) == pytest.approx(expected)
