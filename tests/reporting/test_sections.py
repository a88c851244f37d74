"""The tables, matrices and caveats of sections, on the papers and on studies with gaps."""

import numpy as np
import pytest
from made_up_scores import matrix_of
from stored_studies import add_corpus, document, documents, finish, planned

from bioshift.reporting import caveats, matrices, sections
from bioshift.reporting.compare.comparison import compare
from bioshift.reporting.compare.opening import from_results
from bioshift.reporting.figures.losses import loss_curves
from bioshift.reporting.figures.matrix import matrix_figure
from bioshift.reporting.overview import answers
from bioshift.reporting.published import relations_paper
from bioshift.reporting.sections import breakdown, matrix, ranking, shift
from bioshift.reporting.study_index import open_results
from bioshift.scoring import live
from bioshift.scoring.results import ModelFacts, Provenance
from bioshift.stats.shift import models_with_vectors
from bioshift.stats.transfer import indifferent_targets


def test_the_recipe_is_not_credited_to_its_network():
    by_target = np.tile([0.6, 0.7, 0.8], (3, 1)) + 0.1 * np.eye(3)
    models = {"m": ModelFacts("encoder", "transfer"), "plain": ModelFacts("encoder")}
    provenance = Provenance(models, {}, (), ())
    both = matrix_of(by_target, 1 - np.eye(3), provenance=provenance, plain=by_target)
    assert indifferent_targets(both, "m") == (3, 3)
    assert "recipe" not in matrix.gap_finding(both, "plain").detail
    assert "most of the work: on 3 of 3 targets" in matrix.gap_finding(both, "m").detail
    assert models_with_vectors(both) == ["plain", "m"]
    varied = matrix_of(by_target.T, provenance=provenance)
    assert indifferent_targets(varied, "m") == (0, 3)
    detail = matrix.gap_finding(varied, "m").detail
    assert "unlabelled text" in detail
    assert "most of the work" not in detail


def test_the_papers_tables_come_back():
    paper = open_results("paper-relations")
    rows = matrix.source_table(paper).xs("BioBERT", level="Model")[""]
    assert rows["Cross-corpus mean"].tolist() == pytest.approx([53.6, 44.7, 56.6, 52.7], abs=0.05)
    assert rows["Row drop"].tolist() == pytest.approx([-20.5, -47.1, -26.3, -42.7], abs=0.05)
    row = breakdown.class_table(paper).loc["PHAEDRA", "CNN+A"].tolist()
    assert row == pytest.approx([94.8, 97.3, 96.1, 74.2, 59.3, 65.9, 84.5, 78.3, 81.0])
    recomputed = relations_paper.printed_and_recomputed().set_index("Figure").Recomputed
    assert recomputed["Row drop from MADE, LSTM+CA"] == pytest.approx(-38.4)


@pytest.mark.parametrize("kind", ["transfer", "crossval"])
def test_a_comparison_warns_of_shared_documents_and_says_that_it_is_in_corpus(kind):
    add_corpus("a")
    add_corpus("b", [*documents("b"), *documents("a", size=5)])
    results = live.of_study(finish(planned("a", "b", kind=kind, models=["x", "y"])))
    scores = from_results(results)
    assert "a and b share 5 documents" in " ".join(compare(scores).notes)
    assert scores.in_corpus_only == (kind == "transfer")
    assert "share 5" not in answers(results)[0].finding.detail  # the page warns of it once


@pytest.mark.parametrize("study", ["paper-relations", "paper-entities"])
def test_a_papers_report_sets_printed_beside_recomputed_figures(study):
    results = open_results(study)
    _, table = sections.of_study(results)["printed"].blocks(results)
    assert table.rows().Recomputed.notna().all()
    assert table.rows().Printed.notna().any()


def test_many_loss_curves_become_their_median():
    runs = [[1.0 + seed, 0.5] for seed in range(6)] + [[100.0]]
    assert loss_curves({"m": {"a": runs}}).data[0].y == (4.0, 0.5, None)
    assert len(loss_curves({"m": {"a": runs[:3]}}).data[0].y) == 9


def test_cells_are_marked_as_the_same_relation_or_another():
    results = matrix_of(np.full((4, 4), 0.6), meanings=["causes", "Causes", "treats", ""])
    cells = matrices.score_matrix(results, "m").cells
    assert cells.relation.tolist()[:4] == ["", "same", "other", ""]


def test_baselines_stand_beside_a_matrix_and_leaks_are_reported():
    add_corpus("a")
    add_corpus("b", [*documents("b"), document("a0")])
    results = live.of_study(finish(planned("a", "b", pooled=True)))
    shown = matrices.score_matrix(results, "linear")
    assert list(shown.grid().index) == ["a", "b", matrices.POOL_ROW]
    baseline = 100 * results.means.query("baseline").set_index(["source", "target"]).f1
    column = shown.baselines["b"]
    assert column["random baseline"] == pytest.approx(50)
    assert column["types-distance, in-corpus"] == baseline["b", "b"]
    assert column["types-distance, cross-corpus"] == baseline["a", "b"]
    warnings = " ".join(caveats.warnings(results))
    assert "share 1 document" in warnings
    assert "1 of 9 in b" in warnings


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
@pytest.mark.parametrize("corpora", ["a", "ab", "abc"])
def test_no_sentence_speaks_of_a_missing_number_at_any_stage(task, corpora):
    add_corpus("a")
    add_corpus("b", types=("Gene",), domain="clinical")
    add_corpus("c")
    study = planned(*corpora, task=task, models=["<b>m"])
    for done in (0, 2, len(study.cells)):
        results = live.of_study(finish(study, study.cells[::-1][:done]))
        said = [*answers(results), caveats.notes(results), ranking.lead_finding(results)]
        for model in results.models:
            said += [
                matrix.drop_finding(results, model, "drop"),
                shift.distance_finding(results, model),
            ]
            figure = matrix_figure(matrices.score_matrix(results, model))
            said += figure.data[0].text.ravel().tolist()
            assert len(matrix.cell_table(results, model)) == len(corpora) ** 2
        assert "nan" not in repr(said).lower()
        rows = results.cells.dropna(subset="f1").drop_duplicates(["source", "model"])
        assert len(matrix.source_table(results)) == len(rows) <= done
