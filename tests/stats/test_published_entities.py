"""The tests of a comparison, on the table that the entities paper prints."""

import pytest
from scipy import stats

from bioshift.reporting.compare.comparison import compare, natural_reference
from bioshift.reporting.compare.opening import open_scores
from bioshift.reporting.published.entities_paper import printed_and_recomputed
from bioshift.stats.pairs import underpowered


def table_3():
    return open_scores("paper-entities")


def test_the_cells_give_the_papers_printed_means_but_for_one_slip():
    printed = [0.7915, 0.7824, 0.7914, 0.7955, 0.7822, 0.7826, 0.7985, 0.1799, 0.7878]
    slips = table_3().means[abs(table_3().means - printed) > 1e-4]
    assert slips.to_dict() == {"pubmedbert": pytest.approx(0.7941, abs=5e-5)}


def test_friedman_with_and_without_bertweet():
    assert compare(table_3()).friedman_p == pytest.approx(0.000681, abs=5e-7)
    assert compare(table_3().without(["BERTweet"])).friedman_p == pytest.approx(0.4475, abs=5e-5)


def test_printed_values_stand_beside_recomputed_ones():
    table = table_3().table
    scientific = table.iloc[:4][["biobert", "pubmedbert", "bluebert-pubmed"]]
    clinical = table.iloc[4:6][["bioclinicalbert", "biodischargebert", "bluebert-mimic"]]
    own = [stats.friedmanchisquare(*cells.to_numpy().T).pvalue for cells in (scientific, clinical)]
    values = printed_and_recomputed()
    assert list(values["Printed"].dropna()) == [0.0017, 0.4061, 0.1690, 0.8948, 0.0039, 0.7914]
    expected = [0.000681, 0.4475, *own, 0.25, 0.003906, 0.7941]
    assert list(values["Recomputed"]) == pytest.approx(expected, rel=1e-3)
    groups = compare(table_3()).domains.query("among != 'all models'")
    assert list(groups["p"]) == pytest.approx([*own, 0.25])


def test_all_pairs_have_no_power_where_one_reference_has():
    everything, against_bert = compare(table_3()), compare(table_3(), "bert")
    assert len(everything.pairs) == 36
    assert everything.pairs["p_holm"].min() == pytest.approx(0.14, abs=1e-3)
    assert underpowered(everything.pairs) == (9, 36, 36 * 2 / 2**9, 11)
    assert "better" not in set(everything.pairs["verdict"])
    assert underpowered(against_bert.pairs) is None
    (loser,) = against_bert.pairs.query("verdict == 'better'").itertuples()
    assert (loser.a, loser.winner, loser.p_holm) == ("bertweet", "bert", 0.03125)


def test_every_pair_agrees_with_scipy():
    table = (table_3().table * 10_000).round()
    for pair in compare(table_3()).pairs.itertuples():
        assert pair.p == pytest.approx(stats.wilcoxon(table[pair.a], table[pair.b]).pvalue)


def test_the_advice_names_no_winner_and_no_false_parent():
    comparison = compare(table_3())
    assert natural_reference(table_3()) == "bert"
    assert (comparison.recommendation.model, comparison.recommendation.beaten) == (
        None,
        ["bertweet"],
    )
    tests, _, _, absent = comparison.adaptation
    assert absent == [("biobert", "bert-cased")]
    assert len(tests) == 5 and {*tests.a, *tests.b}.isdisjoint({"pubmedbert", "bertweet"})
