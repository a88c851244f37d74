"""Findings against the relations paper's tables and SciPy, and on studies with gaps."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from analysis.stored_studies import add_corpus, document, documents, finish, planned
from scipy.stats import rankdata, spearmanr

from bioshift.api import transfer
from bioshift.dashboard.studies.progress_details import sections
from bioshift.reporting import caveats, matrices
from bioshift.reporting.compare.comparison import compare
from bioshift.reporting.compare.opening import from_results
from bioshift.reporting.figures.losses import loss_curves
from bioshift.reporting.figures.matrix import matrix_figure
from bioshift.reporting.overview import answers
from bioshift.reporting.sections import breakdown, shift
from bioshift.reporting.sections import domains as questions
from bioshift.reporting.study_index import open_results
from bioshift.scoring import live
from bioshift.scoring.results import About, CorpusFacts, ModelFacts, Provenance, Results
from bioshift.studies.design import Design
from bioshift.studies.summary import tables


@pytest.fixture
def paper():
    return open_results("paper-relations")


def made_up(f1, distance=None, domains=None, meanings=None):
    """Results of one model, "m", from source x target arrays."""
    names = [f"c{i}" for i in range(len(f1))]
    facts = map(CorpusFacts, domains or "s" * len(f1), meanings or names)
    about = About("", "", Design(models=("m",)), dict(zip(names, facts, strict=True)))
    cells = pd.DataFrame(product(names, names), columns=["source", "target"])
    cells = cells.assign(model="m", seed=0, fold=0, baseline=False, reason="", one_class="")
    distance = np.nan if distance is None else distance.ravel()
    own = np.tile(np.diag(f1), len(f1))
    return Results(about, cells.assign(f1=f1.ravel(), own_f1=own, distance=distance))


def test_the_papers_means_and_correlations(paper):
    ranked = 100 * transfer.ranking(paper)[["own_f1", "f1"]]
    assert list(ranked.index) == ["LSTM+CA", "BioBERT"]
    assert np.allclose(ranked, [[81.05, 53.48], [86.05, 51.92]], atol=0.006)
    for model, expected in {"LSTM+CA": (-0.7986, -0.3586), "BioBERT": (-0.5582, 0.4781)}.items():
        found = shift.correlations(paper, model)
        assert (found.with_diagonal.rho, found.between.rho) == pytest.approx(expected, abs=5e-5)
        assert (found.with_diagonal.cells, found.between.cells) == (9, 6)
        assert np.isnan(found.between.p)
        assert "3 corpora are too few" in shift.distance_and_score(paper, model).sentence
    recomputed = tables.printed_and_recomputed().set_index("Figure").Recomputed
    assert recomputed["Row drop from MADE, LSTM+CA"] == pytest.approx(-38.4)


def test_the_papers_tables_come_back(paper):
    rows = tables.source_table(paper).xs("BioBERT", level="Model")[""]
    assert rows["Mean out"].tolist() == pytest.approx([53.6, 44.7, 56.6, 52.7], abs=0.05)
    assert rows["Row drop"].tolist() == pytest.approx([-20.5, -47.1, -26.3, -42.7], abs=0.05)
    row = breakdown.class_table(paper).loc["PHAEDRA", "CNN+A"].tolist()
    assert row == pytest.approx([94.8, 97.3, 96.1, 74.2, 59.3, 65.9, 84.5, 78.3, 81.0])


def test_the_papers_findings_say_where_it_misleads(paper):
    assert "of the 6.6 points by which LSTM+CA drops less than BioBERT, 5.0 are" in (
        transfer.flattered(paper)
    )
    assert "3.5 points above guessing" in transfer.survival(paper, "LSTM+CA").detail
    assert "Not ranked, for having none: CNN+A" in transfer.best_model(paper).detail
    domains = questions.same_domain(paper)
    assert "undecided" in domains.sentence
    assert "could not have fallen below 0.33" in domains.detail
    assert "changes the relation" in domains.detail


@pytest.mark.parametrize("seed", range(3))
def test_the_correlation_and_its_p_agree_with_shuffling_by_hand(seed):
    f1, distance = np.random.default_rng(seed).random((2, 5, 5)).round(1)
    f1[0, seed + 1] = np.nan
    used = np.isfinite(f1) & ~np.eye(5, dtype=bool)
    rhos = np.array(
        [spearmanr(distance[np.ix_(o, o)][used], f1[used])[0] for o in permutations(range(5))]
    )
    found = shift.correlations(made_up(f1, distance), "m")
    assert found.between == pytest.approx((rhos[0], 19, np.mean(abs(rhos) > abs(rhos[0]) - 1e-9)))
    ranks = [
        np.concatenate([rankdata(v[u]) - (u.sum() + 1) / 2 for v, u in zip(m, used, strict=True)])
        for m in (f1, distance)
    ]
    assert found.within_source.rho == pytest.approx(np.corrcoef(*ranks)[0, 1])


def test_a_verdict_on_distance_needs_five_corpora_and_ignores_the_diagonal():
    places = np.array([0, 1, 3, 7, 12])
    distance = abs(places[:, None] - places) / 20
    assert "score falls" in shift.distance_and_score(made_up(1 - distance, distance), "m").sentence
    four = made_up(1 - distance[:4, :4], distance[:4, :4])
    assert "too few" in shift.distance_and_score(four, "m").sentence
    flat = np.where(np.eye(5), 0.9, np.random.default_rng(0).normal(0.5, 0.01, (5, 5)))
    assert "not clearly" in shift.distance_and_score(made_up(flat, distance), "m").sentence


def test_an_easy_target_is_not_mistaken_for_an_effect_of_the_text_domain():
    domains = "sssscccc"
    same = np.equal.outer(list(domains), list(domains))
    easy = np.tile(np.linspace(0.4, 0.8, 8), (8, 1))
    assert "undecided" in questions.same_domain(made_up(easy, domains=domains)).sentence
    helped = made_up(easy + 0.05 * same, domains=domains, meanings="r" * 8)
    finding = questions.same_domain(helped)
    assert "better within a text domain" in finding.sentence
    assert "5.0 points above" in finding.sentence
    assert "only the text changes" in finding.detail
    assert "cannot say" in questions.same_domain(made_up(easy)).sentence


def test_the_recipe_is_not_credited_to_its_network():
    by_target = np.tile([0.6, 0.7, 0.8], (3, 1)) + 0.1 * np.eye(3)
    plain = made_up(by_target, distance=1 - np.eye(3))
    models = {"m": ModelFacts("encoder"), "m+transfer": ModelFacts("encoder", "transfer")}
    plain = replace(plain, about=replace(plain.about, provenance=Provenance(models, {}, (), ())))
    both = replace(plain, cells=pd.concat([plain.cells.assign(model="m+transfer"), plain.cells]))
    assert "recipe" not in transfer.survival(both, "m").detail
    assert "on 3 of 3 targets" in transfer.survival(both, "m+transfer").detail
    assert shift.models_with_vectors(both) == ["m", "m+transfer"]
    varied = replace(plain, cells=made_up(by_target.T).cells.assign(model="m+transfer"))
    detail = transfer.survival(varied, "m+transfer").detail
    assert "unlabelled text" in detail
    assert "most of the work" not in detail


@pytest.mark.parametrize("kind", ["transfer", "crossval"])
def test_a_comparison_warns_of_shared_documents_and_says_that_it_is_in_domain(kind):
    add_corpus("a")
    add_corpus("b", [*documents("b"), *documents("a", size=5)])
    results = live.of_study(finish(planned("a", "b", kind=kind, models=["x", "y"])))
    scores = from_results(results)
    assert "a and b share 5 documents" in " ".join(scores.warnings())
    assert compare(scores).advice.headline.startswith("In domain, ") == (kind == "transfer")
    assert "share 5" not in answers(results)[0].finding.detail  # the page warns of it once


@pytest.mark.parametrize("study", ["paper-relations", "paper-entities"])
def test_a_papers_report_sets_printed_beside_recomputed_figures(study):
    _, table = sections(open_results(study))["Printed and recomputed"]
    assert table.rows.Recomputed.notna().all()
    assert table.rows.Printed.notna().any()


def test_many_loss_curves_become_their_median():
    runs = [[1.0 + seed, 0.5] for seed in range(6)] + [[100.0]]
    assert loss_curves({"m": {"a": runs}}).data[0].y == (4.0, 0.5, None)
    assert len(loss_curves({"m": {"a": runs[:3]}}).data[0].y) == 9


def test_cells_are_marked_as_the_same_relation_or_another():
    results = made_up(np.full((4, 4), 0.6), meanings=["causes", "Causes", "treats", ""])
    cells = matrices.score_matrix(results, "m").cells
    assert cells.relation.tolist()[:4] == ["", "same", "other", ""]
    assert "not consistently overestimate" in questions.overestimate(results).sentence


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
    finding = transfer.best_model(results)
    assert "cannot be told apart" in finding.sentence
    assert "the 4 out-of-domain cells that every model has" in finding.detail


def test_no_model_is_set_apart_by_luck_among_many_or_by_one_lucky_seed():
    for name in "ab":
        add_corpus(name, documents(name, size=60))
    equals = finish(planned("a", "b", models=[f"m{i}" for i in range(12)]))
    assert (transfer.ranking(live.of_study(equals)).gap_high.iloc[1:] > 0).all()

    def error(cell):
        return 0.0 if (cell.model, cell.seed) == ("lucky", 0) else 0.35

    lucky = live.of_study(finish(planned("a", "b", models=["lucky"], seeds=3), error=error))
    assert transfer.ranking(lucky).gap.iloc[1] < -0.08
    assert "cannot be told apart" in transfer.best_model(lucky).sentence


def test_baselines_stand_beside_a_matrix_and_leaks_are_reported():
    add_corpus("a")
    add_corpus("b", [*documents("b"), document("a0")])
    results = live.of_study(finish(planned("a", "b", pooled=True)))
    matrix = matrices.score_matrix(results, "linear")
    assert list(matrix.grid().index) == ["a", "b", matrices.POOL_ROW]
    baseline = 100 * results.means.query("baseline").set_index(["source", "target"]).f1
    column = matrix.baselines["b"]
    assert column["guessing at the class rate"] == pytest.approx(50)
    assert column["types-distance, in domain"] == baseline["b", "b"]
    assert column["types-distance, other sources"] == baseline["a", "b"]
    warnings = " ".join(caveats.warnings(results))
    assert "share 1 document" in warnings
    assert "1 of 9 in b" in warnings


@pytest.mark.parametrize("task", ["relations", "entities"])
@pytest.mark.parametrize("corpora", ["a", "ab", "abc"])
def test_no_sentence_speaks_of_a_missing_number_at_any_stage(task, corpora):
    add_corpus("a")
    add_corpus("b", types=("Gene",), domain="clinical")
    add_corpus("c")
    study = planned(*corpora, task=task, models=["<b>m"])
    for done in (0, 2, len(study.cells)):
        results = live.of_study(finish(study, study.cells[::-1][:done]))
        said = [*answers(results), caveats.notes(results), transfer.best_model(results)]
        for model in results.models:
            said += [transfer.drop(results, model), shift.distance_and_score(results, model)]
            figure = matrix_figure(matrices.score_matrix(results, model))
            said += figure.data[0].text.ravel().tolist()
            assert len(tables.cell_table(results, model)) == len(corpora) ** 2
        assert "nan" not in repr(said).lower()
        assert len(tables.source_table(results)) <= done
