"""A typed study in the browser, from its launch to its errors."""

import pytest
from made_up_relations import concept_corpus, run, typed_corpus
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix, f1_score

import bioshift
from bioshift.studies import study as studies
from bioshift.worker.launch import cancel

TYPES = ["binds", "boosts"]


@pytest.fixture
def server(serve, home):
    yield serve(home)
    for study in studies.stored():
        cancel(study)


def test_launch_a_typed_study_and_read_its_errors(server, visit, tmp_path):
    typed_corpus(tmp_path, "trials")
    tab = visit(server, "studies", task="typed-relations", preset="custom")
    tab.click("Drug interactions")
    assert "First download ddi-drugbank, ddi-medline" in tab.text()
    for field, option in (("Corpora", "trials"), ("Models", "linear")):
        box = tab.main.locator(".stMultiSelect").filter(has_text=field).first
        box.get_by_label("Clear all").click()
        tab.settle().choose(field, option)
    tab.click("Launch")
    expect(tab.main.locator(".finding").first).to_contain_text("Finished", timeout=120_000)

    rows = bioshift.open_study(studies.stored()[0].id).predictions()
    score = f1_score(rows.gold, rows.predicted, labels=TYPES, average="micro")
    assert f"{100 * score:.1f} micro-F1" in tab.settle().go_to("Transfer").text()
    ((heatmap,),) = tab.click("Confusion").figures()
    shown = [[int(cell.split(">")[1].split("<")[0]) for cell in row] for row in heatmap["text"]]
    assert shown == confusion_matrix(rows.gold, rows.predicted, labels=[*TYPES, "none"]).tolist()

    related = rows[rows.gold != "none"]
    missed = (related.gold != related.predicted).sum()
    assert f"misses {missed} of {len(related)} relations" in tab.go_to("Errors").text()
    assert "labelled b" in tab.text() and "In trial" in tab.text()
    assert "By relation type" in tab.click("Scores by bucket").text()

    assert "The model relates" in tab.go_to("Try it").click("Show an example").text()


def test_a_document_level_study_shows_on_every_page(server, visit, tmp_path):
    concept_corpus(tmp_path, "abstracts")
    study = run("document-relations", "abstracts", entities="dictionary")
    tab = visit(server, "transfer", study=study.id).click("From raw text")
    assert f"{100 * study.cells.end_to_end_f1.iloc[-1]:.1f} F1 from raw text" in tab.text()
    assert "Document by document" in tab.go_to("Compare models").text()
    assert "concept pair" in tab.go_to("Errors").text()
    assert "The model relates" in tab.go_to("Try it").click("Show an example").text()
