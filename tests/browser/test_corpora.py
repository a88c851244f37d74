"""The Corpora page, from an upload to a finished study."""

import csv
import io
import json

import pytest
from corpora.writers import as_files, brat, note
from playwright.sync_api import expect

from bioshift.corpora import importing, library
from bioshift.studies import study as studies
from bioshift.worker.launch import cancel

MARKUP = "<img src=x>**b**"


@pytest.fixture
def server(serve, home):
    yield serve(home)
    for study in studies.stored():
        cancel(study)


def spreadsheet():
    """A table of pairs as a German spreadsheet saves it, with a text column to map by hand."""
    text = io.StringIO()
    rows = [["Unsere Fälle"], [], ["Patient", "Satz", "e1", "e1_type", "e2", "e2_type", "relation"]]
    for n in range(120):
        verb = ("eased", "caused")[n % 2]
        rows.append([n // 3, f"Zinc {verb} rash on day {n}.", "Zinc", "Drug", "rash", "ADE", n % 2])
    rows.append([0, "Iron eased it.", "Iron", "Drug", "gout", "ADE", 0])
    csv.writer(text, delimiter=";").writerows(rows)
    return {"name": "cases.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode("cp1252")}


def test_from_an_upload_through_the_health_check_to_a_finished_study(server, visit):
    tab = visit(server, "corpora").click("Import")
    tab.page.locator("input[type=file]").set_input_files(spreadsheet())
    assert "Cannot tell which column holds the text" in tab.click("Import and check").text()
    tab.choose("Text", "Satz").click("Import and check")

    assert "Read 121 documents, 241 mentions and 60 relations" in tab.text()
    assert "60 of 120 candidate pairs (50.0%) are related" in tab.text()
    assert b"cases.csv, line 124: left out the mention 'gout'" in tab.download("CSV")
    documents = library.load(library.info("cases").id).documents
    assert len({(document.group, document.split) for document in documents}) == 40

    tab.click("Study this corpus").click("Launch")
    expect(tab.main.locator(".finding").first).to_contain_text("Finished", timeout=240_000)
    (study,) = studies.stored()
    assert list(study.corpora) == ["cases"]


def test_browse_edit_export_and_remove_a_corpus_whose_text_is_markup(server, visit):
    notes = [note("n1", "Zinc .", f"=1+1 {MARKUP} .", ("Zinc", "<i>Drug</i>"), ("=1+1", "=ADE"))]
    importing.add(as_files(brat(notes)), MARKUP)
    tab = visit(server, "corpora", tab="Statistics")
    assert f"{MARKUP} has 1 scientific" in tab.text()
    assert b"'=ADE" in tab.download("CSV", 1)
    assert json.loads(tab.download("Export as JSONL"))["text"] == notes[0].text

    assert MARKUP in tab.click("Documents").main.locator(".marked-up").inner_text()
    assert tab.main.locator("mark").all_inner_texts() == ["Zinc<i>Drug</i>", "=1+1=ADE"]
    assert tab.main.locator("img, i").count() == 0
    assert "Zinc" not in tab.click("Hide corpus text").text()

    tab.click("Schema").page.get_by_role("textbox", name="“Related” means").fill("harms")
    tab.page.keyboard.press("Enter")
    tab.settle().click("Save")
    assert library.info(MARKUP).schema.meaning == "harms"

    tab.click("Statistics").click("Remove").click(f"Remove {MARKUP}")
    assert MARKUP not in [entry.name for entry in library.entries()]
    tab.click("Health").choose("Corpus", "made")
    assert "MADE 1.0 needs a data-use agreement" in tab.text()
