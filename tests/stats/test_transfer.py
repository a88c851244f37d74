"""Verdicts on transfer, against the relations paper's tables, SciPy and worked values."""

from itertools import permutations

import numpy as np
import pytest
from made_up_scores import matrix_of
from scipy.stats import rankdata, spearmanr
from stored_studies import add_corpus, documents, finish, planned

from bioshift.reporting.study_index import open_results
from bioshift.scoring import live
from bioshift.stats import domains, shift, transfer
from bioshift.stats.significance import Verdict

# Rows are sources. The drops are −0.3 and −0.3, −0.2 and −0.1, −0.5 and −0.1.
THREE = np.array([[0.9, 0.5, 0.4], [0.7, 0.8, 0.6], [0.4, 0.7, 0.7]])


@pytest.fixture
def paper():
    return open_results("paper-relations")


def test_the_papers_means_and_correlations(paper):
    ranked = 100 * transfer.ranking(paper)[["own_f1", "f1"]]
    assert list(ranked.index) == ["LSTM+CA", "BioBERT"]
    assert np.allclose(ranked, [[81.05, 53.48], [86.05, 51.92]], atol=0.006)
    for model, expected in {"LSTM+CA": (-0.7986, -0.3586), "BioBERT": (-0.5582, 0.4781)}.items():
        found = shift.correlations(paper, model)
        assert (found.with_diagonal.rho, found.between.rho) == pytest.approx(expected, abs=5e-5)
        assert (found.with_diagonal.cells, found.between.cells) == (9, 6)
        assert np.isnan(found.between.p)
        assert (found.between.verdict, found.corpora) == (Verdict.UNTESTED, 3)


def test_the_papers_findings_say_where_it_misleads(paper):
    steady, strong, *sizes = transfer.flattering_drop(paper)
    assert (steady, strong) == ("LSTM+CA", "BioBERT")
    assert sizes == pytest.approx([0.066, 0.050], abs=5e-4)
    means = transfer.transfer_gaps(paper, "LSTM+CA")[0].lead
    assert means.cross_corpus - means.trivial[1] == pytest.approx(0.035, abs=5e-4)
    lead = transfer.lead(paper)
    assert (lead.verdict, lead.model, lead.unranked) == (Verdict.UNTESTED, "LSTM+CA", ["CNN+A"])
    effect = domains.domain_effect(paper)
    assert (effect.verdict, effect.relations) == (Verdict.UNDERPOWERED, {"other"})
    assert effect.floor == pytest.approx(1 / 3)


def test_the_gap_and_both_drops_give_the_worked_values():
    results = matrix_of(THREE)
    (gap,) = transfer.transfer_gaps(results, "m")
    assert (gap.cells, *gap.lead[:2]) == pytest.approx((6, 0.8, 0.55))
    assert transfer.drop(results, "m") == pytest.approx((-0.25, -0.5, "c2", "c0", None))
    assert transfer.drop(results, "m", "row_drop") == pytest.approx((-0.25, -0.5, "c0", "c2", None))
    alone = matrix_of(THREE[:1, :1])
    assert [gap.scope for gap in transfer.transfer_gaps(alone, "m")] == [transfer.Scope.IN_CORPUS]
    assert transfer.drop(alone, "m") is None
    assert transfer.lead(alone) is domains.overestimate(alone) is None


def test_a_pool_is_set_against_the_mean_and_the_best_of_the_single_sources():
    pooled = matrix_of(np.vstack([THREE, [0.8, 0.65, 0.65]]))
    assert transfer.pooling(pooled, "m") == pytest.approx((-0.1, -0.25, 2, 3))
    assert transfer.pooling(matrix_of(THREE), "m") is None


def test_in_corpus_scores_overestimate_only_if_most_cells_are_lower():
    found = domains.overestimate(matrix_of(THREE, meanings=["causes", "Causes", "treats"]))
    assert (found.is_consistent, found.lower, found.cells) == (True, 6, 6)
    assert found.mean_drop == pytest.approx(-0.25)
    assert found.by_relation.to_numpy() == pytest.approx(np.array([[-0.2, -0.5], [-0.3, -0.1]]))
    level = np.full((4, 4), 0.6)
    assert not domains.overestimate(matrix_of(level)).is_consistent
    level[0, 1] = 0.1
    found = domains.overestimate(matrix_of(level))
    assert (found.is_consistent, found.lower, found.mean_drop < 0) == (False, 1, True)


@pytest.mark.parametrize("seed", range(3))
def test_the_correlation_and_its_p_agree_with_shuffling_by_hand(seed):
    f1, distance = np.random.default_rng(seed).random((2, 5, 5)).round(1)
    f1[0, seed + 1] = np.nan
    used = np.isfinite(f1) & ~np.eye(5, dtype=bool)
    rhos = np.array(
        [spearmanr(distance[np.ix_(o, o)][used], f1[used])[0] for o in permutations(range(5))]
    )
    found = shift.correlations(matrix_of(f1, distance), "m")
    assert found.between == pytest.approx((rhos[0], 19, np.mean(abs(rhos) > abs(rhos[0]) - 1e-9)))
    ranks = [
        np.concatenate([rankdata(v[u]) - (u.sum() + 1) / 2 for v, u in zip(m, used, strict=True)])
        for m in (f1, distance)
    ]
    assert found.within_source.rho == pytest.approx(np.corrcoef(*ranks)[0, 1])


def test_a_verdict_on_distance_needs_five_corpora_and_ignores_the_diagonal():
    places = np.array([0, 1, 3, 7, 12])
    distance = abs(places[:, None] - places) / 20
    falls = shift.correlations(matrix_of(1 - distance, distance), "m").between
    assert (falls.verdict, falls.rho) == (Verdict.SIGNIFICANT, pytest.approx(-1))
    four = matrix_of(1 - distance[:4, :4], distance[:4, :4])
    assert shift.correlations(four, "m").between.verdict is Verdict.UNTESTED
    flat = np.where(np.eye(5), 0.9, np.random.default_rng(0).normal(0.5, 0.01, (5, 5)))
    assert shift.correlations(matrix_of(flat, distance), "m").between.verdict is Verdict.UNDECIDED


def test_an_easy_target_is_not_mistaken_for_an_effect_of_the_text_domain():
    kinds = "sssscccc"
    same = np.equal.outer(list(kinds), list(kinds))
    easy = np.tile(np.linspace(0.4, 0.8, 8), (8, 1))
    effect = domains.domain_effect(matrix_of(easy, domains=kinds))
    assert (effect.gap, effect.p) == pytest.approx((0, 1))
    assert effect.verdict is Verdict.UNDERPOWERED  # every shuffle ties
    effect = domains.domain_effect(matrix_of(easy + 0.05 * same, domains=kinds, meanings="r" * 8))
    assert (effect.verdict, effect.relations) == (Verdict.SIGNIFICANT, {"same"})
    assert effect.gap == pytest.approx(0.05)
    assert effect.p == pytest.approx(2 / 70, abs=0.01)  # of the 70 ways to halve eight corpora
    assert domains.domain_effect(matrix_of(easy)).verdict is Verdict.UNTESTED


@pytest.mark.slow
def test_models_are_ranked_on_the_same_cells_and_a_tie_gets_no_winner():
    for name in "abc":
        add_corpus(name, documents(name, size=40))
    study = planned("a", "b", "c", models=["good", "twin", "poor"])

    def error(cell):
        return 0.45 if cell.model == "poor" or cell.source == "c" else 0.1

    unfinished = [c for c in study.cells if (c.model, c.source) == ("poor", "c")]
    results = live.of_study(finish(study, [c for c in study.cells if c not in unfinished], error))
    table = transfer.ranking(results)
    cells = results.cells.query("source != target and source != 'c'")
    assert table.f1.to_dict() == pytest.approx(cells.groupby("model").f1.mean().to_dict())
    assert table.index[-1] == "poor"
    assert table.gap_low["poor"] < table.gap["poor"] < table.gap_high["poor"] < 0
    lead = transfer.lead(results)
    assert (lead.verdict, lead.cells) == (Verdict.UNDECIDED, 4)
    assert [lead.model, lead.rival] == list(table.index[:2])


def test_a_lead_whose_whole_interval_is_above_zero_is_significant():
    for name in "ab":
        add_corpus(name, documents(name, size=40))
    study = planned("a", "b", models=["good"])
    results = live.of_study(finish(study, error=lambda cell: 0.4 if cell.baseline else 0.05))
    lead = transfer.lead(results)
    assert (lead.verdict, lead.model, lead.wins) == (Verdict.SIGNIFICANT, "good", 2)
    means = results.cells.query("source != target").groupby("model").f1.mean()
    assert lead.gap == pytest.approx(means["good"] - means["types-distance"])
    assert 0 < lead.low < lead.gap < lead.high


@pytest.mark.slow
def test_no_model_is_set_apart_by_luck_among_many_or_by_one_lucky_seed():
    for name in "ab":
        add_corpus(name, documents(name, size=60))
    equals = finish(planned("a", "b", models=[f"m{i}" for i in range(12)]))
    assert (transfer.ranking(live.of_study(equals)).gap_high.iloc[1:] > 0).all()

    def error(cell):
        return 0.0 if (cell.model, cell.seed) == ("lucky", 0) else 0.35

    lucky = live.of_study(finish(planned("a", "b", models=["lucky"], seeds=3), error=error))
    assert transfer.ranking(lucky).gap.iloc[1] < -0.08
    assert transfer.lead(lucky).verdict is Verdict.UNDECIDED


def test_cells_that_keep_the_relation_are_averaged_apart():
    scores = np.array([[0.9, 0.7, 0.2], [0.8, 0.9, 0.3], [0.1, 0.2, 0.6]])
    results = matrix_of(scores, meanings=["binds", "binds", "causes"])
    same, other = transfer.transfer_gaps(results, "m")
    assert (same.scope, same.cells, other.cells) == (transfer.Scope.SAME_RELATION, 2, 4)
    assert (*same.lead[:2], *other.lead[:2]) == pytest.approx((0.9, 0.75, 0.75, 0.2))
    assert transfer.drop(results, "m").by_relation == pytest.approx((-0.15, -0.55))
