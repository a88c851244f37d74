"""Projections: what their points are, and the process that computes them."""

import threading
import time

import numpy as np
import pandas as pd
import pytest
from stored_studies import add_corpus, document, documents, finish, planned

from bioshift.errors import UserError
from bioshift.inspection import flattening, points, projection
from bioshift.reporting.figures.shift import projection_figure
from bioshift.reporting.sharing import exchange
from bioshift.scoring import live, vectors
from bioshift.scoring.predictions import scored_rows
from bioshift.worker import maps


def projected(task, model, **options):
    add_corpus("a")
    add_corpus("b", [*documents("b"), document("a0")])
    study = finish(planned("a", "b", task=task), **options)
    job = projection.plan(study, model, "a", "tsne")
    projection.compute(job)
    return study, points.of_projection(job)


@pytest.mark.slow
@pytest.mark.parametrize("method", projection.METHODS)
def test_both_methods_keep_clusters_apart_and_report_progress(method):
    clusters, reported = np.arange(90) % 3, []
    sample = np.random.default_rng(0).normal(size=(90, 60)) + 20 * np.eye(60)[clusters]
    plane = flattening.flatten(sample, method, reported.append)
    assert (clusters[flattening.nearest_elsewhere(plane, np.arange(90))] == clusters).all()
    assert reported == sorted(reported)
    assert reported[-1] == 1


def test_a_neighbour_is_never_in_the_same_document():
    line = np.array([[0.0], [0.1], [5], [9]])
    assert flattening.nearest_elsewhere(line, np.array([0, 0, 1, 2])).tolist() == [2, 2, 3, 2]


@pytest.mark.slow
def test_relation_points_are_the_scored_pairs_and_a_bundle_keeps_none_of_their_text():
    study, table = projected("relations", "linear")
    rows = pd.concat(scored_rows(study)).query("source == 'a'")
    assert len(table) == len(rows)
    assert (table.label == "related").sum() == rows.gold.sum()
    assert (table.outcome == "missed").sum() == (rows.gold > rows.predicted).sum()
    assert all(text[1].startswith("term") and text[3].startswith("term") for text in table.text)
    assert "<b>term" in projection_figure(table, ["a", "b"]).data[0].hovertext[0]
    shareable = exchange.shareable(live.of_study(study), maps="all").points
    assert set(shareable.source) == {"a", "b"}
    assert "term" not in shareable.to_csv()
    assert "document" not in shareable


def test_entity_points_are_sentences_marked_by_their_errors():
    _, table = projected("entities", "dictionary", error=lambda cell: cell.target == "b")
    outcomes = table.groupby("target").outcome.agg(set).to_dict()
    assert outcomes == {"a": {"correct"}, "b": {"missed"}}


@pytest.mark.slow
def test_the_other_process_stores_the_points_and_then_umap_is_prepared(monkeypatch):
    prepared = threading.Event()
    monkeypatch.setattr(maps, "_prepare_umap", prepared.set)
    add_corpus("a")
    job, seen = projection.plan(finish(planned("a")), "linear", "a", "tsne"), []
    while (done := maps.progress(job)) is not None:
        seen.append(done)
        time.sleep(0.01)
    assert seen[0] == 0 and seen == sorted(seen)
    assert len(points.of_projection(job)) == len(pd.concat(scored_rows(job.study)))
    assert prepared.wait(60)


@pytest.mark.slow
def test_a_failure_in_the_other_process_is_reported():
    add_corpus("a", [document("1", split="train"), document("2")])
    study = finish(planned("a"))
    job = projection.plan(study, "linear", "a", "tsne")
    assert len(vectors.read(job.cells[0].evaluation, "sample")) < flattening.FEWEST_POINTS
    with pytest.raises(UserError, match="too few to project"):
        while maps.progress(job) is not None:
            time.sleep(0.05)
    with pytest.raises(UserError, match="no context vectors"):
        projection.plan(study, "types-distance", "a", "tsne")


def test_a_points_text_stays_text():
    kinds = {"target": "<i>", "label": "related", "outcome": "missed", "x": 0, "y": 0}
    table = pd.DataFrame([kinds | {"text": ("<a href='x'> ", "$1$", " %{y}")}])
    (hover,) = projection_figure(table, ["<i>"]).data[0].hovertext
    assert hover.endswith("&lt;a href='x'&gt; <b>&#36;1&#36;</b> &#37;{y}")
    assert "<i>" not in hover
