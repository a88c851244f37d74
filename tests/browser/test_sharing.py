"""A study goes out of one dashboard as a report and a pack, and comes into another."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect
from stored_studies import add_corpus, finish, planned

from bioshift.inspection import flattening
from bioshift.reporting import study_index
from bioshift.reporting.report import report
from bioshift.reporting.sharing import exchange

MARKUP = "</script><b id=marked>m"


def offline(browser, content, file):
    """The page, and whatever it asked for or raised."""
    file.write_bytes(content)
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda said: said.type == "error" and problems.append(said.text))
    page.on("request", lambda asked: asked.url.startswith("http") and problems.append(asked.url))
    page.goto(file.as_uri())
    expect(page.locator(".plot:visible:not(:has(.main-svg))")).to_have_count(0)
    return page, problems


def download(section, text):
    with section.page.expect_download() as started:
        section.get_by_text(text, exact=True).filter(visible=True).first.click()
    return started.value.path().read_bytes()


def test_a_study_travels_as_a_pack_and_is_read_offline(
    serve, visit, browser, tmp_path, monkeypatch
):
    monkeypatch.setattr(flattening, "flatten", lambda vectors, *_: vectors[:, :2])
    add_corpus("a")
    add_corpus("b", domain="clinical")
    results = study_index.open_results(finish(planned("a", "b", models=[MARKUP, "other"])).id)
    pack = exchange.pack(results)

    tab = visit(serve(tmp_path / "collaborator"), "shift").click("Share")
    for content in (b"scores", pack):
        file = {"name": "sent.bioshift", "mimeType": "application/zip", "buffer": content}
        tab.page.locator("input[type=file]").set_input_files(file)
        said = "Opened from a file, read-only" if content is pack else "cannot be opened"
        expect(tab.page.get_by_text(said)).to_be_visible()
    assert "Not included: the maps from b" in tab.settle().text()
    assert tab.page.locator("#marked").count() == 0
    assert exchange.take_in(tab.download("Pack"), "again").about.design == results.about.design

    page, problems = offline(browser, tab.download("Report"), tmp_path / "report.html")
    matrix = page.locator("#matrix .option:visible .hm").first.locator("text")
    for model in ("other", MARKUP):
        page.locator("#matrix select").select_option(model)
        expect(matrix).to_have_count(4)
        scores = 100 * results.cells.f1[results.cells.model == model]
        shown = [float(text.split()[0][:4]) for text in matrix.all_text_contents()]
        assert shown == pytest.approx(scores.tolist(), abs=0.051)
    assert page.locator("#marked").count() == 0
    assert page.locator("#shift .option:visible .point").count() > 50
    page.locator("#matrix select").select_option(index=0)
    assert download(page.locator("#matrix"), "SVG").startswith(b"<svg")
    page.locator("#matrix summary:visible").first.click()
    assert len(pd.read_csv(io.BytesIO(download(page.locator("#matrix"), "CSV")))) == 4
    assert problems == []
    page.context.close()


def test_a_cross_validation_has_a_report(browser, tmp_path):
    content = report(study_index.open_results("paper-entities"))
    page, problems = offline(browser, content, tmp_path / "report.html")
    assert "p = 0.0007" in page.locator("#compare").inner_text()
    assert page.locator("#compare .plot").count() == 3 and problems == []
    page.context.close()
