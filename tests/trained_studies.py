"""Studies of the plainest model, really trained in this process."""

from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.worker.execute import execute
from bioshift.worker.machine import Machine


def trained(*corpora, task="relations", **settings):
    model = {"relations": "linear", "entities": "dictionary"}[task]
    study = plan(Design(task=task, corpora=corpora, models=(model,), **settings))
    study.save()
    assert [failure for job in study.jobs() if (failure := execute(job, Machine()).failure)] == []
    return study
