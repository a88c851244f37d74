"""Time the pages of results on a large made-up study, and both projections of 5,000 points.

    python benchmarks/result_pages.py [WORKSPACE]

Times are processor time on the server, so they leave out the browser's drawing.
"""

import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from analysis.stored_studies import add_corpus, documents, finish, planned  # noqa: E402

from bioshift.analysis import flattening, live, projection  # noqa: E402
from bioshift.analysis.cells import cell_scores  # noqa: E402
from bioshift.ui.transfer import views  # noqa: E402

CORPORA, MODELS, SEEDS = 10, 10, 5


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def large_study():
    names = [f"corpus-{number}" for number in range(CORPORA)]
    for number, name in enumerate(names):
        domain = ("scientific", "clinical", "social")[number % 3]
        add_corpus(name, documents(name, size=210), domain=domain, meaning=f"kind {number % 4}")
    models = [f"model-{number}" for number in range(MODELS)]
    return finish(planned(*names, models=models, seeds=SEEDS))


def clicks(page, **view):
    app = AppTest.from_file(ROOT / "pages" / f"{page}.py", default_timeout=600)
    app.query_params.update(view)
    with patch("streamlit.page_link"):  # it needs the navigation
        first, *later = (seconds(app.run) for _ in range(6))
    assert not app.exception, app.exception
    name = f"{page} {view.get('view', '')}"
    print(
        f"{name:24}{1000 * first:6.0f} ms at first, then {1000 * statistics.median(later):.0f} ms"
    )


def main():
    study = large_study()
    print(f"{len(study.cells):,} cells")
    for name, work in (("cell scores", cell_scores), ("results", live.of_study)):
        first, again = (seconds(partial(work, study)) for _ in range(2))
        print(f"{name:24}{first:6.2f} s at first, then {again:.2f} s")
    projection.compute(projection.plan(study, "model-0", "corpus-0", "tsne"))
    clicks("overview", study=study.id)
    for view in views(live.of_study(study)):
        clicks("transfer", study=study.id, view=view)
    clicks("shift", study=study.id, model="model-0")

    chance = np.random.default_rng(0)
    centres = chance.normal(size=(CORPORA, 768))[np.arange(projection.MOST_POINTS) % CORPORA]
    vectors = (centres + chance.normal(size=centres.shape)).astype(np.float32)
    for method, name in projection.METHODS.items():
        print(f"{name:24}{seconds(partial(flattening.flatten, vectors, method, float)):6.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOSHIFT_HOME"] = sys.argv[1] if sys.argv[1:] else scratch
        main()
