"""A study's whole life in the browser, with a real worker."""

import csv
import io
import re
import tomllib
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.stats import spearmanr
from sklearn.metrics import f1_score

from bioshift.storage import store
from bioshift.studies import presets, status
from bioshift.studies import study as studies
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.presets import SAMPLES
from bioshift.worker.launch import cancel

TRAINING_MS = 240_000


@pytest.fixture
def server(serve, home):
    yield serve(home)
    for study in studies.stored():  # a failed test leaves no worker behind
        cancel(study)


def says(tab, words):
    expect(tab.main.locator(".finding").first).to_contain_text(words, timeout=TRAINING_MS)
    return tab.settle()


def macro_f1(cell):
    rows = pd.read_parquet(store.path(cell.evaluation) / "predictions.parquet")
    return 100 * f1_score(rows.gold, rows.predicted, average="macro")


def test_launch_refresh_in_mid_run_and_read_the_results(server, visit):
    study = plan(presets.quick(SAMPLES))
    held = study.jobs()[0]
    tab = visit(server, "studies")
    assert "12 runs, about" in tab.text()

    with status.job_lock(held.id):  # the worker cannot finish until we let go
        tab.click("Launch")
        says(tab, re.compile(r"Running: [1-9]\d* of 12 runs finished, about .* left"))
        assert parse_qs(urlsplit(tab.page.url).query)["study"] == [study.id]
        says(tab.refresh(), "Running: ")
        says(tab.click("Cancel"), "Cancelled, with ")
        says(tab.click("Resume"), "Running: 11 of 12 runs finished")
    says(tab, "Finished: 12 runs")

    (curves,) = tab.figures()
    losses = [store.record(job.id)["losses"] for job in study.jobs() if job.run.checkpoint]
    assert [trace["y"][:-1] for trace in curves] == losses
    assert b"sample-notes" in tab.download("SVG")
    assert tab.download("PNG").startswith(b"\x89PNG")
    assert tomllib.loads(tab.download("Study file").decode())["corpora"] == list(SAMPLES)
    tab.click("Where the results came from")
    assert b"torch,2." in tab.download("CSV", nth=3)
    assert study.corpora["sample-notes"].id.encode() in tab.download("CSV")

    cells = [cell for cell in study.cells if cell.model == "bert-tiny"]
    tab.click("See the transfer matrix").choose("Model", "bert-tiny")
    shown = tab.page.locator(".heatmaplayer .hm").first.locator("text").all_text_contents()
    assert sorted(re.search(r"\d+\.\d", text)[0] for text in shown) == sorted(
        f"{macro_f1(c):.1f}" for c in cells
    )

    tab.go_to("Domain shift")
    expect(tab.main.get_by_text("points, each a pair")).to_be_visible(timeout=TRAINING_MS)
    *_, projection = tab.settle().figures()
    assert [trace["name"] for trace in projection] == list(SAMPLES)
    distances = (
        tab.page.locator(".js-plotly-plot")
        .nth(1)
        .evaluate("plot => plot.calcdata[0][0].z.flatMap(row => [...row])")
    )
    between = [
        (d, macro_f1(c)) for d, c in zip(distances, cells, strict=True) if c.source != c.target
    ]
    rho = spearmanr(*zip(*between, strict=True)).statistic
    assert f"{rho:.2f} over 6 cross-corpus cells" in tab.text().replace("−", "-")


def test_a_failed_study_names_the_cause_and_can_be_deleted(server, visit):
    tab = visit(server, "studies", preset="custom", kind="crossval")
    tab.page.get_by_role("button", name="Clear all").nth(1).click()
    says(tab.settle(), "No study has been run")
    assert "Choose at least one model." in tab.text()
    tab.choose("Models", "linear").click("Name, device and cluster")
    name = "*One* <b>example</b> :red[x]"
    for label, value in {"Name": name, "Training examples": "1", "Folds": "2"}.items():
        field = tab.main.locator(f'input[aria-label="{label}"]')
        field.fill(value)
        field.press("Enter")
        tab.settle()

    says(tab.click("Launch"), "Ended with 0 of 12 runs finished and 12 failed")
    (study,) = studies.stored()
    assert study.design == Design(
        "crossval", "relations", SAMPLES, ("linear",), name, folds=2, max_train=1
    )
    assert "pair to learn from. Train on more" in tab.text()
    assert tab.main.locator("code").first.inner_text() == "bioshift corpus check"
    assert "Runs of this study failed: 0 of 12 cells" in tab.go_to("Overview").text()
    tab.click("See its runs")
    runs = csv.DictReader(io.StringIO(tab.click("Runs").download("CSV").decode("utf-8-sig")))
    assert [run["State"] for run in runs] == ["failed"] * 12

    tab.click("Delete")
    assert name in tab.page.get_by_role("dialog").inner_text()
    says(tab.click("Delete for good"), "No study has been run")
    assert studies.stored() == []


def test_read_only_offers_no_way_to_change_anything(serve, home, visit):
    older, newer = (plan(Design(corpora=SAMPLES[:n], models=("linear",))) for n in (1, 2))
    older.save()
    newer.save()
    tab = visit(serve(home, "--read-only"), "studies", study=older.id, show="new")
    says(tab, "Interrupted, with 0 of 2 runs finished")
    assert not re.search("New study|Launch|Resume\n|Delete", tab.text())

    tab.click("Hide corpus text").click("All studies").refresh()
    says(tab, "The results of 2 studies")
    assert parse_qs(urlsplit(tab.page.url).query)["hide_text"] == ["True"]
    expect(tab.page.get_by_label("Hide corpus text").first).to_be_checked()
