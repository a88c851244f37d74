import pytest

from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.worker.execute import execute
from bioshift.worker.machine import Machine


@pytest.fixture
def trained():
    """`trained(*corpora, **settings)` runs a study of the plainest model in this process."""

    def run(*corpora, task="relations", **settings):
        model = {"relations": "linear", "entities": "dictionary"}[task]
        study = plan(Design(task=task, corpora=corpora, models=(model,), **settings))
        study.save()
        assert [
            failure for job in study.jobs() if (failure := execute(job, Machine()).failure)
        ] == []
        return study

    return run
