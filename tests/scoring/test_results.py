"""The results bundle of a stored study, against values worked out from its predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from scipy import stats
from sklearn import metrics
from stored_studies import add_corpus, document, documents, finish, planned

from bioshift.corpora.model import Relation
from bioshift.reporting import study_index
from bioshift.scoring import live, results, tabulate, vectors
from bioshift.scoring.columns import Column
from bioshift.scoring.live import cell_scores
from bioshift.scoring.predictions import scored_rows
from bioshift.storage import store


def mean_of(found, source, target, model="linear"):
    return found.means.set_index(results.PLACE).loc[model, source, target]


def rows_of(study, source, target, model="linear"):
    rows = pd.concat(scored_rows(study))
    return rows[(rows.source == source) & (rows.target == target) & (rows.model == model)]


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
@pytest.mark.parametrize("kind", ["transfer", "crossval"])
def test_a_bundle_holds_the_cells_scores_and_no_text_at_every_stage(task, kind, tmp_path):
    add_corpus("a", documents("secret"))
    add_corpus("b")
    study = planned("a", "b", task=task, kind=kind)
    for done in (0, 1, len(study.cells)):
        found = study_index.open_results(finish(study, study.cells[:done]).id)
        live._remembered.cache_clear()  # or else both would be one table
        scores = cell_scores(study)
        pd.testing.assert_frame_equal(found.cells[list(scores)], scores)
        assert found.unfinished == len(study.cells) - done
        results.save(found, tmp_path)
        again = results.load(tmp_path)
        assert again.about == found.about
        pd.testing.assert_frame_equal(again.means, found.means)
    assert (found.cells.seconds == 2.5).all()
    held = "".join(getattr(found, name).to_csv() for name in results.TABLES) + repr(found.about)
    assert "secret" not in held and "zq" not in held


def test_relation_scores_agree_with_scikit_learn():
    across = documents("b")
    across[3].relations.append(Relation("R", 0, 4))  # between two sentences, so no candidate
    add_corpus("a")
    add_corpus("b", across)
    study = finish(planned("a", "b"))
    found, rows = live.of_study(study), rows_of(study, "a", "b")
    cell = mean_of(found, "a", "b")
    assert cell.auc == pytest.approx(metrics.roc_auc_score(rows.gold, rows.score))
    classes = found.classes.set_index(results.PLACE).sort_index().loc["linear", "a", "b"]
    expected = metrics.precision_recall_fscore_support(rows.gold, rows.predicted)
    assert np.allclose(classes[["precision", "recall", "f1", "support"]].T, expected)
    assert cell.annotated_f1 == pytest.approx(
        metrics.f1_score([*rows.gold, 1], [*rows.predicted, 0])
    )
    target = found.targets.set_index("target").loc["b"]
    assert (target.annotated, target.left_out) == (rows.gold.sum() + 1, 1)
    assert cell["drop"] == pytest.approx(cell.f1 - mean_of(found, "b", "b").f1)
    assert cell.row_drop == pytest.approx(cell.f1 - mean_of(found, "a", "a").f1)


def test_intervals_agree_with_scipys_bootstrap_over_documents():
    add_corpus("a")
    add_corpus("b", documents("b", size=150))
    study = finish(planned("a", "b"))
    cells = [
        rows_of(study, source, "b").groupby(["document", "gold", "predicted"]).size()
        for source in "ab"
    ]
    counts = [cell.unstack([1, 2], fill_value=0).sort_index(axis=1).to_numpy() for cell in cells]

    def macro_f1(documents, source=0):
        tn, fp, fn, tp = counts[source][documents].sum(axis=0)
        return tp / (2 * tp + fp + fn) + tn / (2 * tn + fp + fn)

    def interval(statistic):
        options = {"method": "percentile", "n_resamples": 3000, "rng": 1}
        return stats.bootstrap([np.arange(60)], statistic, **options).confidence_interval

    cell = mean_of(live.of_study(study), "a", "b")
    assert (cell.low, cell.high) == pytest.approx(interval(macro_f1), abs=0.008)
    paired = interval(lambda documents: macro_f1(documents) - macro_f1(documents, 1))
    assert (cell.drop_low, cell.drop_high) == pytest.approx(paired, abs=0.008)


def test_groups_are_resampled_whole_and_too_few_give_no_interval():
    add_corpus("a", [replace(d, group=f"{d.split}{i % 3}") for i, d in enumerate(documents("a"))])
    found = live.of_study(finish(planned("a")))
    assert found.targets[["documents", "groups"]].to_numpy().tolist() == [[8, 3]]
    assert found.means.f1.notna().all()
    assert found.means.low.isna().all()


def test_seeds_give_a_mean_and_a_spread_and_one_class_is_flagged():
    add_corpus("a")
    study = finish(planned("a", seeds=3))
    silent = study.cells[0]
    file = store.path(silent.evaluation) / "predictions.parquet"
    table, record = pd.read_parquet(file), store.record(silent.evaluation)
    with store.writing(silent.evaluation) as (folder, details):
        details.update(record)
        table.assign(predicted=0).to_parquet(folder / file.name)
    found = live.of_study(study)
    seeds = found.cells[found.cells.model == "linear"].f1
    cell = mean_of(found, "a", "a")
    assert (cell.f1, cell.sd, cell.runs) == pytest.approx((seeds.mean(), seeds.std(), 3))
    assert found.means.set_index("model").one_class.to_dict() == {
        silent.model: "unrelated",
        "linear": "",
    }
    assert found.cells.f1[0] == found.targets.always_unrelated[0]


def test_an_entity_drop_sets_the_targets_own_model_on_the_same_types():
    add_corpus("a", types=("Drug",))
    add_corpus("b")
    study = finish(planned("a", "b", task="entities"), error=lambda cell: 0.3)
    found = live.of_study(study)
    own = rows_of(study, "b", "b", "dictionary").query("type == 'Chemical'")
    predicted = set(zip(own.document, own.start, own.end, strict=True))
    tested = [d for d in documents("b") if d.split == "test"]
    gold = {(d.id, *m[:2]) for d in tested for m in d.mentions if m.type == "Chemical"}
    cell = mean_of(found, "a", "b", "dictionary")
    assert cell.own_f1 == pytest.approx(2 * len(gold & predicted) / (len(gold) + len(predicted)))
    assert cell.own_f1 != mean_of(found, "b", "b", "dictionary").f1
    assert (cell.types, cell.mentions) == ("chemical", len(gold))
    seen = cell.mentions - cell.unseen
    hits = cell.seen_recall * seen + cell.unseen_recall * cell.unseen
    assert hits == pytest.approx(cell.recall * len(gold))
    assert cell.overlap_f1 > cell.f1


def test_a_distance_is_measured_in_the_sources_space_and_overlap_is_counted():
    add_corpus("a")
    add_corpus("b", [*documents("b"), document("a0"), document("a3", split="train")])
    study = finish(planned("a", "b"))
    found = live.of_study(study)
    run = [cell for cell in study.cells if (cell.model, cell.source) == ("linear", "a")]
    home, away = (load_file(vectors.file(cell.evaluation)) for cell in run)
    expected = np.linalg.norm(away["centre"] - home["centre"]) / home["largest"][0]
    assert mean_of(found, "a", "b").distance == pytest.approx(expected)
    assert mean_of(found, "a", "a").distance == 0
    assert found.cells[found.cells.baseline].distance.isna().all()
    assert found.overlaps.drop(columns="share").to_numpy().tolist() == [
        ["b", "a", 2, 1],
        ["a", "b", 2, 1],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
@pytest.mark.parametrize("kind", ["transfer", "crossval", "curve"])
def test_scoring_as_results_come_in_any_order_equals_scoring_afresh(task, kind):
    add_corpus("a")
    add_corpus("b")
    settings = {"transfer": {}, "crossval": {"folds": 2}, "curve": {"sizes": (4,)}}
    study = planned("a", "b", task=task, kind=kind, seeds=2, **settings[kind])
    for some in np.array_split(np.random.default_rng(0).permutation(study.cells), 5):
        stepwise = live.of_study(finish(study, some))
        afresh = tabulate.score(
            stepwise.about, replace(study, created=len(some) + stepwise.unfinished + 0.5)
        )
        for name in results.TABLES:
            pd.testing.assert_frame_equal(getattr(stepwise, name), getattr(afresh, name))


def test_a_new_result_is_scored_without_reading_the_others(monkeypatch):
    add_corpus("a")
    add_corpus("b")
    study = planned("a", "b", models=["m", "n"])
    last = next(
        cell for cell in study.cells if (cell.model, cell.source, cell.target) == ("n", "a", "b")
    )
    live.of_study(finish(study, [cell for cell in study.cells if cell != last]))
    read, plain = [], Column.evaluation
    monkeypatch.setattr(Column, "evaluation", lambda *given: read.append(given[1]) or plain(*given))
    assert live.of_study(finish(study)).unfinished == 0
    assert {(cell.model, cell.source, cell.target) for cell in read} == {
        ("n", "a", "b"),
        ("n", "b", "b"),
    }
