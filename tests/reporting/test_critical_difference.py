"""The critical difference diagram draws what Nemenyi's test found."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bioshift.reporting.figures.critical_difference import critical_difference_figure
from bioshift.stats.ranks import Unranked, rank_models, why_unranked
from bioshift.stats.significance import Verdict


def drawn_bars(ranking):
    figure = critical_difference_figure(ranking)
    return [bar.x for bar in figure.select_traces({"name": "not separated"})]


def test_a_ties_b_and_b_ties_c_while_a_beats_c():
    ranking = rank_models(pd.DataFrame([[0.9, 0.8, 0.7]] * 5, columns=list("ABC")))
    assert ranking.nemenyi.loc["A", "C"] < 0.05 < ranking.nemenyi.loc["A", "B"]
    assert (ranking.verdict, ranking.separated) == (Verdict.SIGNIFICANT, 1)
    assert ranking.bars == [["A", "B"], ["B", "C"]]
    assert drawn_bars(ranking) == [(1, 2), (2, 3)]


@pytest.mark.slow
@given(st.integers(3, 10), st.integers(2, 40), st.integers(0, 4), st.integers(0, 99))
def test_a_drawn_bar_joins_two_models_exactly_when_their_p_is_large(models, corpora, slope, seed):
    rng = np.random.default_rng(seed)
    skill = rng.integers(0, 1 + slope * models, models)
    table = pd.DataFrame(skill + rng.integers(0, 5, (corpora, models))) / 100
    ranking = rank_models(table.add_prefix("model "))
    assume(ranking)
    bars = drawn_bars(ranking)
    for (a, better), (b, worse) in combinations(ranking.mean_ranks.items(), 2):
        joined = any(start <= better and worse <= end for start, end in bars)
        assert joined == (ranking.nemenyi.loc[a, b] >= 0.05)
        assert joined == (worse - better <= ranking.critical_difference)
    assert not any(set(one) <= set(other) for other, one in combinations(ranking.bars, 2))


def test_two_corpora_could_not_have_separated_three_models():
    ranking = rank_models(pd.DataFrame([[0.9, 0.5, 0.1]] * 2))
    assert (ranking.verdict, ranking.separated) == (Verdict.UNDERPOWERED, None)


def test_two_models_get_no_diagram():
    # Its normal approximation would call four wins significant; their exact p is 0.125.
    table = pd.DataFrame([[0.9, 0.5]] * 4)
    assert (rank_models(table), why_unranked(table)) == (None, Unranked.FEW_MODELS)
