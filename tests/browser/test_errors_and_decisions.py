"""The Errors page, the ranking of sources, and a learning curve from its form to its examples."""

import io
import json
import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import f1_score
from stored_studies import add_corpus, finish, planned

from bioshift.inspection import projection
from bioshift.scoring import vectors
from bioshift.storage import store
from bioshift.studies import study as studies
from bioshift.worker.launch import cancel

CORPUS_TEXT = re.compile(r"term\d")


@pytest.fixture(autouse=True)
def home(workspace, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_HOME", str(workspace))
    for name in ("alpha", "beta", "gamma"):
        add_corpus(name)
    yield
    for study in studies.stored():  # a failed test leaves no worker behind
        cancel(study)


def view_of(tab):
    return {key: value for key, (value,) in parse_qs(urlsplit(tab.page.url).query).items()}


def lay_out(study):
    """Stands in for t-SNE: the target's points lie in a line on the right, the others left."""
    planned_map, tables = projection.plan(study, "linear", "alpha", "tsne"), []
    for cell in planned_map.cells:
        places = vectors.read(cell.evaluation, "examples")
        table = pd.DataFrame(places, columns=["document", "start", "end", "example"])
        side = float(cell.target == "gamma")
        tables.append(table.assign(target=cell.target, neighbour="alpha", x=side, y=table.index))
    pd.concat(tables, ignore_index=True).to_parquet(planned_map.file)


def lasso_the_right_half(tab):
    area = tab.main.locator(".nsewdrag")
    area.scroll_into_view_if_needed()
    box, mouse = area.bounding_box(), tab.page.mouse
    left, right = box["x"] + box["width"] / 2, box["x"] + box["width"] - 2
    top, bottom = box["y"] + 2, box["y"] + box["height"] - 2
    mouse.move(left, bottom)
    mouse.down()
    for corner in ((right, bottom), (right, top), (left, top)):
        mouse.move(*corner, steps=3)
    mouse.up()


def test_from_a_cell_of_the_matrix_through_every_view_of_its_errors(server, visit):
    study = finish(planned("alpha", "beta", "gamma"))
    lay_out(study)
    cell = [c for c in study.cells if (c.source, c.target) == ("alpha", "gamma")][-1]
    pairs = pd.read_parquet(store.path(cell.evaluation) / "predictions.parquet")
    missed, wrong = (pairs.gold > pairs.predicted).sum(), (pairs.gold != pairs.predicted).sum()

    tab = visit(server, "transfer", study=study.id).choose("Tested on", "gamma")
    tab.click("See this cell's examples").refresh()
    assert view_of(tab).items() >= {"model": "linear", "source": "alpha", "target": "gamma"}.items()
    assert f"misses {missed} of {pairs.gold.sum()} related pairs in gamma" in tab.text()
    marks = tab.main.locator("mark").all_inner_texts()
    assert len(marks) == 2 * min(missed, 8) and all(map(CORPUS_TEXT.match, marks))
    tab.click("Nearest in the source")
    assert tab.text().count(" · alpha · alpha") == 6  # three by words, three by vectors

    (bars,) = tab.click("Scores by bucket").figures()[0]
    near = pairs[pairs.distance < 2]
    assert bars["x"][0] == pytest.approx(100 * f1_score(near.gold, near.predicted, average="macro"))

    assert re.search(
        r"linear .*types-distance .*on these documents.*p = ", tab.click("Two models").text()
    )
    assert tab.text().count("types-distance · ") == tab.text().count("linear · ") > 0

    assert "For exploring only" in tab.click("Threshold").text()
    tab.main.get_by_role("slider").press("ArrowRight")
    score = 100 * f1_score(pairs.gold, pairs.score > 0.51, average="macro")
    expect(tab.main).to_contain_text(f"0.51, linear would score {score:.1f}")
    assert view_of(tab.settle())["threshold"] == "0.51"

    lasso_the_right_half(tab.click("Map"))
    expect(tab.main).to_contain_text(f"{len(pairs)} selected, {wrong} with a mistake")
    assert tab.settle().text().count(" · gamma · gamma") == 8

    tab.click("Hide corpus text")
    for view in ("Two models", "Map", "Examples"):
        assert not CORPUS_TEXT.search(tab.click(view).text() + json.dumps(tab.figures()))
    assert "Their text is hidden" in tab.text()

    tab.go_to("Domain shift")
    assert "The nearest source for alpha, by the mean rank of 4 measures" in tab.text()
    assert "Too few corpora have scores" in tab.text()
    ranked = pd.read_csv(io.BytesIO(tab.choose("For the target", "beta").download("CSV")))
    assert set(ranked.Source) == {"alpha", "gamma"} and ranked["Mean rank"].is_monotonic_increasing


def test_a_curve_from_the_form_to_its_entity_errors_and_a_paper_without_any(server, visit):
    tab = visit(server, "studies", show="new", task="entities", kind="curve")
    tab.choose("Source", "alpha").choose("Target", "beta").choose("Models", "dictionary")
    tab.main.get_by_label(re.compile("Remove bert-tiny")).click()
    tab.settle().click("Launch")
    expect(tab.main).to_contain_text("Finished: 5 runs")

    with_source, alone = tab.click("See the learning curve").figures()[0]
    assert (with_source["name"], alone["name"]) == ("With alpha", "beta alone")
    assert len(with_source["y"]) == 3 and alone["y"][0] is None
    assert "For dictionary, the curves " in tab.text()

    tab.choose("Target documents", "10").click("See this cell's examples")
    assert "Trained on alpha and 10 documents of beta, dictionary misses" in tab.text()
    assert tab.main.locator("mark.dashed").first.inner_text().endswith(", missed")
    assert "For dictionary, the curves " in tab.go_to("Overview").text()
    assert "is a learning curve" in tab.go_to("Compare models").text()
    assert "no examples to show" in tab.open("errors", study="paper-relations").text()
