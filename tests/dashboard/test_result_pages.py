"""Every view of the pages of results, on studies that are empty, partial, small or packed."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from msgspec import structs
from stored_studies import add_corpus, document, finish, planned
from streamlit.testing.v1 import AppTest

from bioshift.reporting import sections, study_index

ROOT = Path(__file__).parents[2]


@pytest.fixture
def page(monkeypatch):
    """Returns a page's findings. Its tables on demand are opened too."""
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # needs the navigation

    def findings(name, **view):
        app = AppTest.from_file(ROOT / "pages" / f"{name}.py", default_timeout=60)
        app.query_params = view
        app.run()
        for expander in app.expander:
            app.session_state[f"open:{expander.label}"] = True
        if app.expander:
            app.run()
        assert not app.exception and not app.error
        said = [element.proto.body for element in app.get("html")]
        text = " ".join(
            [*(s for s in said if 'class="finding"' in s), *(i.value for i in app.info)]
        )
        assert text and "nan" not in text
        return text

    return findings


def every_view(page, study_id):
    page("overview", study=study_id)
    results = study_index.open_results(study_id)
    for view in sections.of_page(results, "transfer"):
        for model in results.models[:: max(1, len(results.models) - 1)]:
            page("transfer", study=study_id, view=view, model=model)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
def test_views_of_an_empty_study_and_of_one_with_gaps(page, task):
    add_corpus("a")
    add_corpus("b", domain="clinical")
    add_corpus("all trained on", [document("c0", split="train"), document("a0")])
    study = planned("a", "b", "all trained on", task=task, pooled=True, seeds=2)
    assert "has a score yet" in page("overview", study=study.id)
    assert "has no score: not finished" in page("transfer", study=study.id)
    assert "no distance to measure" in page("shift", study=study.id)
    every_view(page, finish(study, study.cells[:-7]).id)


@pytest.mark.slow
def test_the_papers_tables_open_in_an_empty_workspace(page):
    assert "81.1 macro-F1" in page("overview", study="paper-relations")
    assert "−0.36 over 6" in page("shift", study="paper-relations")
    every_view(page, "paper-relations")


@pytest.mark.parametrize("task", ["relations", "entities"])
def test_a_cross_validation_has_an_overview_and_no_transfer_matrix(page, task):
    add_corpus("a")
    study = finish(planned("a", task=task, kind="crossval", folds=2, models=["x", "y"]))
    page("overview", study=study.id)
    assert "the chosen study is a cross-validation" in page("transfer", study=study.id)


def test_a_bundle_that_carries_its_points_is_drawn_without_a_workspace(page, monkeypatch):
    paper = study_index.open_results("paper-relations")
    places = {"target": ["CDR", "i2b2"], "neighbour": "CDR", "x": [0.0, 1.0], "y": 0.0}
    keys = {"model": "LSTM+CA", "source": "CDR", "method": "umap"}
    points = pd.DataFrame(places | keys | {"label": "related", "outcome": "missed"})
    about = structs.replace(paper.about, id="p", origin="packed")
    packed = replace(paper, about=about, points=points)
    monkeypatch.setitem(study_index.PUBLISHED, "p", lambda: packed)
    assert "50% of examples" in page("shift", study="p")
