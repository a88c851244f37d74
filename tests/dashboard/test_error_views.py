"""Every view of the Errors page, on folds, pools, unfinished cells and users' odd names."""

from pathlib import Path

import pytest
from stored_studies import add_corpus, finish, planned
from streamlit.testing.v1 import AppTest

PAGE = Path(__file__).parents[2] / "pages" / "errors.py"


def findings(**view):
    app = AppTest.from_file(PAGE, default_timeout=60)
    app.query_params = view
    app.run()
    assert not app.exception and not app.error
    text = " ".join(element.proto.body for element in app.get("html"))
    assert "<i>" not in text and "nan" not in text
    return text


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
@pytest.mark.parametrize("settings", [{"pooled": True}, {"kind": "crossval", "folds": 2}])
def test_a_pool_and_a_fold_open_in_every_view_once_they_are_finished(task, settings):
    add_corpus("a", types=("<i>Drug", "Disease"))
    add_corpus("b", types=("<i>Drug", "Disease"))
    study = planned("a", "b", task=task, models=["<i>m", "n"], seeds=2, **settings)
    view = {"study": study.id, "model": "<i>m", "source": "others", "seed": "1", "fold": "1"}
    assert "no examples to show: not finished" in findings(**view)
    finish(study)
    source = "all but a" if "pooled" in settings else "a"
    assert f"Trained on {source}, &lt;i&gt;m misses" in findings(**view)
    assert "By mention" in findings(**view, look="buckets", by="seen")
    assert "on these documents" in findings(**view, look="models")
    if task == "relations":
        assert "threshold of 0.50" in findings(**view, look="threshold", threshold="seven")
