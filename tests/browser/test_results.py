"""Overview, Transfer and Domain shift, on the samples with made-up predictions."""

import io
import json

import pandas as pd
import pytest
from playwright.sync_api import expect
from stored_studies import finish, planned

from bioshift.scoring.live import cell_scores

SAMPLES = ("sample-abstracts", "sample-notes", "sample-posts")


@pytest.fixture(autouse=True)
def home(workspace, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_HOME", str(workspace))


def matrix_text(tab):
    return tab.page.locator(".heatmaplayer .hm").first.locator("text").all_text_contents()


def test_a_relation_study_from_the_overview_to_a_projection(server, visit):
    study = planned(*SAMPLES, models=["<i>m</i>"], max_test=100)
    finish(study, study.cells[:-1])
    tab = visit(server, "overview", study=study.id)
    assert "17 of 18 cells are scored" in tab.text()
    assert "Both means cover the same 4 cells" in tab.text()

    scores = 100 * cell_scores(finish(study)).query("not baseline").f1
    tab.click("Refresh").click("See the matrix")
    assert "<i>m</i> scores" in tab.text()
    assert [text[:4] for text in matrix_text(tab)] == [f"{score:.1f}" for score in scores]
    assert "always unrelated" in tab.text()
    table = pd.read_csv(io.BytesIO(tab.click("The cells of <i>m</i> in full").download("CSV")))
    assert table["Macro-F1"].tolist() == pytest.approx(scores.tolist())
    assert (table["95% low"] < table["Macro-F1"]).all()

    tab.go_to("Domain shift")
    assert f"study={study.id}" in tab.page.url
    assert "3 corpora are too few" in tab.text()
    expect(tab.main.get_by_text("points, each a pair")).to_be_visible()
    points = tab.click("Error").figures()[-1]
    assert [trace["name"] for trace in points] == ["correct", "false alarm", "missed"]
    assert "<br>" in points[0]["hovertext"][0]
    assert "<br>" not in json.dumps(tab.click("Hide corpus text").figures()[-1])


def test_an_entity_study_is_scored_again_when_its_type_mapping_is_edited(server, visit):
    study = finish(planned(*SAMPLES[:2], task="entities", max_test=100))
    tab = visit(server, "transfer", study=study.id, view="types")
    assert "F1 on chemical in-corpus" in tab.text()
    tab.click("Type mapping")
    assert "share 2 types: chemical and disease" in tab.text()

    grid = tab.main.locator(".stDataFrame").first
    grid.click(position={"x": 0.6 * grid.bounding_box()["width"], "y": 52})
    for shared in ("substance", "ailment"):  # Enter opens a cell, then moves to the next
        tab.settle().page.keyboard.press("Enter")
        tab.page.locator("textarea.gdg-input").fill(shared)
        tab.settle().page.keyboard.press("Enter")
    assert "share no type" in tab.settle().click("Save and score again").text()
    assert tab.click("Matrix").figures()[0][-1]["text"] == ["no shared entity<br>type"] * 2
