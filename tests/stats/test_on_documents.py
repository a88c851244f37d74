"""The paired test on documents, alone and in a comparison."""

import numpy as np
import pytest
from made_up_relations import run, typed_corpus
from scipy import stats

import bioshift
from bioshift.scoring.paired import contrast
from bioshift.stats.advice import Decider
from bioshift.tasks.count_scores import f1
from bioshift.tasks.scorer import Tally


def answers(chance, recall, documents=80):
    hits = chance.binomial(5, recall, documents)
    return Tally(f1, np.column_stack([hits, chance.poisson(1, documents), 5 - hits]))


def test_with_one_seed_it_is_scipys_permutation_test():
    chance = np.random.default_rng(1)
    a, b = answers(chance, 0.7), answers(chance, 0.64)
    both = np.vstack([a.counts, b.counts])
    expected = stats.permutation_test(
        (np.arange(80), np.arange(80, 160)),
        lambda x, y: f1(both[x].sum(0)) - f1(both[y].sum(0)),
        permutation_type="samples",
        n_resamples=4000,
        rng=0,
    )
    assert contrast({0: a}, {0: b}).tested()[3] == pytest.approx(expected.pvalue, abs=0.03)


def test_luck_in_training_is_not_taken_for_a_better_model():
    chance, p_values = np.random.default_rng(0), {1: [], 3: []}
    for _ in range(40):
        for seeds, found in p_values.items():
            models = [
                {s: answers(chance, chance.uniform(0.4, 0.9)) for s in range(seeds)} for _ in "ab"
            ]
            found.append(contrast(*models).tested()[3])
    assert np.mean(np.array(p_values[1]) < 0.05) > 0.4
    assert np.mean(np.array(p_values[3]) < 0.05) <= 0.1


def test_one_test_set_separates_two_models(tmp_path):
    typed_corpus(tmp_path, "a", size=150)
    study = run("typed-relations", "a")
    study.pack(tmp_path / "study.bioshift")
    for each in (study, bioshift.open_study(tmp_path / "study.bioshift")):
        found = each.compare()
        assert (found.advice.model, found.recommendation.test) == ("linear", Decider.DOCUMENTS)
        assert found.to_dict()["pairs"][0]["winner"] == "linear"
        assert "these trained models" in found.advice.evidence[-1]


def test_better_on_these_corpora_is_no_claim_about_a_new_one(tmp_path):
    for seed, name in enumerate("abc"):
        typed_corpus(tmp_path, name, seed)
    found = run("typed-relations", *"abc").compare()
    assert (found.recommendation.beaten, found.recommendation.beaten_here) == (
        [],
        ["types-distance"],
    )
    assert found.pairs.verdict.tolist() == ["undecided"]
    means = found.scores.means
    assert abs(found.mean_pairs.difference[0]) == pytest.approx(means.max() - means.min())
