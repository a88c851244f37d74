"""The Try it page, and the process behind it."""

import json

import psutil
import pytest
from using.commands import bioshift

from bioshift.dashboard.try_it import model_process
from bioshift.dashboard.try_it.marking import marked
from bioshift.studies.stored_models import choose
from bioshift.worker import process

TEXT = "<b>Zyxwv</b> *saw* cisplatin-induced seizures in rats."


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("try-it")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOSHIFT_HOME", str(folder))
        bioshift("transfer --task entities --model dictionary --corpus sample-abstracts --name e")
        bioshift("transfer --model linear --corpus sample-notes")
    return folder


@pytest.fixture(scope="module")
def server(serve, workspace):
    return serve(workspace)


def type_in(tab, label, text):
    tab.main.get_by_label(label, exact=True).fill(text)
    return tab.click("Run")


def marks(tab):
    return tab.main.locator(".marked-up mark").all_text_contents()


def test_with_no_model_the_page_points_to_studies(serve, visit, home):
    tab = visit(serve(home), "try_it")
    assert "no trained model" in tab.text()
    assert "/studies" in tab.click("Launch a study").page.url


def test_mentions_and_relations_in_pasted_text_which_is_kept_nowhere(server, visit, workspace):
    tab = type_in(visit(server, "try_it"), "Text", TEXT)
    assert "type the words that are mentions" in tab.text()
    type_in(type_in(tab, "Drug", "Cisplatin, warfarin"), "Problem", "seizures")
    assert "of 1 pair" in tab.text() and "as whole words: warfarin." in tab.text()
    assert marks(tab) == ["cisplatinDrug", "seizuresProblem"]

    tab.choose("Mentions", "dictionary")
    assert "of 1 pair" in tab.text() and marks(tab) == ["cisplatinChemical", "seizuresDisease"]
    tab.choose("Model", "Entities: dictionary")
    assert "finds 2 mentions: 1 Chemical, 1 Disease." in tab.text()
    assert tab.main.locator(".marked-up").inner_text().startswith("<b>Zyxwv</b> *saw*")
    assert b"cisplatin,Chemical,19,28" in tab.download("CSV")

    assert "Zyxwv" not in tab.page.url
    assert not [f for f in workspace.rglob("*") if f.is_file() and b"Zyxwv" in f.read_bytes()]
    assert "this page takes 20,000" in type_in(tab, "Text", "a " * 10_001).text()


def test_an_example_comes_marked_and_goes_when_corpus_text_is_hidden(server, visit):
    tab = visit(server, "try_it").click("Show an example")
    first = marks(tab)
    assert "test split of sample-notes" in tab.text() and "The model relates" in tab.text()
    assert marks(tab.click("Another example")) not in (first, [])
    tab.click("Hide corpus text")
    assert not marks(tab) and not tab.main.get_by_label("Text", exact=True).input_value()


def test_the_process_is_kept_and_restarted(workspace, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_HOME", str(workspace))
    others = set(psutil.Process().children())
    try:
        reply = model_process.ask(choose("e"), TEXT)
        assert [mention["text"] for mention in reply["mentions"]] == ["cisplatin", "seizures"]
        assert model_process.ask(choose("e"), "")
        (child,) = set(psutil.Process().children()) - others
        child.kill()
        assert json.dumps(model_process.ask(choose("e"), TEXT)) == json.dumps(reply)
    finally:
        process.end_idle()


@pytest.mark.parametrize(
    ("typed", "found", "absent"),
    [
        ("ASPIRIN,failure", ["Aspirin", "failure", "aspirin"], []),
        ("failure; renal failure", ["renal\nfailure"], []),
        ("1,2-diol (x), spirin,, ", ["1,2-diol (x)"], ["spirin"]),
    ],
)
def test_typed_words_mark_every_whole_occurrence(typed, found, absent):
    text = "Aspirin, renal\nfailure, 1,2-diol (x) and aspirin."
    mentions, missing = marked(text, {"Any": typed})
    assert ([text[m.start : m.end] for m in mentions], missing) == (found, absent)
