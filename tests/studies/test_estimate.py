"""The time estimate, against runs whose times the test makes up."""

from dataclasses import replace

import huggingface_hub
import pytest

from bioshift.models.specs import SPECS
from bioshift.storage import store
from bioshift.studies import estimate, presets, status
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.presets import SAMPLES
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.examples import of_subset

SECONDS_A_WORD = 0.02


@pytest.fixture
def design(tmp_path):
    model = tmp_path / "model"
    model.mkdir()
    (model / "config.json").write_text('{"hidden_size": 768, "num_hidden_layers": 12}')
    return Design("transfer", "entities", SAMPLES, (str(model),), epochs=4)


def words(subset):
    table = of_subset(ENTITIES, subset)[0].table
    return int((table["stop"] - table["first"]).sum())


def true_seconds(job):
    """A slow machine on which time goes with words: to train on, and at a third, to score."""
    if job.baseline:
        return 0.1
    scored = sum(map(words, job.targets.values()))
    return SECONDS_A_WORD * (job.run.epochs * words(*job.run.sources) + scored / 3)


def finish(jobs, device="cpu"):
    for job in jobs:
        for result in (job.id, *job.targets):
            with store.writing(result) as (_, record):
                seconds = true_seconds(job) if result == job.id else 0
                record.update(seconds=seconds, losses=[], provenance={"device": device})


def run(design, device="cpu"):
    study = plan(design)
    study.save()
    finish(study.jobs(), device)


@pytest.mark.parametrize(
    "change", [{"epochs": 12}, {"max_train": 40}, {"seeds": 3}, {"kind": "crossval"}]
)
def test_one_finished_study_calibrates_others(design, change):
    other = replace(design, **change)
    assert estimate.of_design(other, "cpu").untimed == 1
    run(design)
    pending = [job for job in plan(other).jobs() if not status.is_finished(job)]
    expected = estimate.of_design(other, "cpu")
    seconds = estimate.START_UP + sum(map(true_seconds, pending))
    assert expected.seconds == pytest.approx(seconds, rel=0.05)
    assert expected.untimed == 0
    assert expected.runs - expected.cached == len(pending)


def test_a_trained_model_is_charged_only_for_its_new_targets(design):
    run(replace(design, corpora=SAMPLES[:2]))
    jobs = plan(design).jobs()
    stored = [job for job in jobs if store.record(job.id) and not job.baseline]
    finish(job for job in jobs if job not in stored)
    unscored = (s for job in stored for name, s in job.targets.items() if not store.record(name))
    seconds = SECONDS_A_WORD * sum(map(words, unscored)) / 3
    expected = estimate.of_design(design, "cpu")
    assert (expected.runs, expected.cached) == (6, 4)
    assert expected.seconds - estimate.START_UP == pytest.approx(seconds, rel=0.1)


def test_before_any_run_the_shipped_throughput_serves(design, monkeypatch):
    size, timed = 12 * 768**2, "entities standard"
    shipped = [
        estimate.Timing("encoder", size, timed, size, SECONDS_A_WORD),
        estimate.Timing("encoder", 2 * 128**2, timed, 1, 1),
        estimate.Timing("encoder", size, "relations standard", 1, 1),
        estimate.Timing("dictionary", 1, timed, 1, 0),
    ]
    monkeypatch.setattr(estimate, "_reference", lambda: shipped)
    expected = estimate.of_design(design, "cpu")
    assert expected.seconds == pytest.approx(sum(map(true_seconds, plan(design).jobs())), rel=0.05)


def test_the_shipped_throughput_has_every_model_on_each_of_its_tasks():
    timed = {(t.architecture, t.method.split()[0]) for t in estimate._reference() if t.seconds > 0}
    tasks = {"relations", "entities"}  # the typed tasks are timed as the first
    assert timed == {
        (spec.name, task) for spec in SPECS.values() for task in tasks & {*spec.classes}
    }


def test_a_finished_study_takes_no_time(design):
    run(design)
    assert estimate.of_design(design)[:3] == (0, 6, 6)


def test_timings_from_a_gpu_say_nothing_of_the_cpu(design):
    run(design, "cuda")
    assert estimate.of_design(replace(design, epochs=9), "cpu").untimed > 0.99
    assert estimate.of_design(replace(design, epochs=9), "cuda").untimed == 0


def test_the_first_runs_pace_gives_the_time_left(design):
    study = plan(design)
    finish(job for job in study.jobs() if job.baseline)
    first, *rest = (job for job in study.jobs() if not job.baseline)
    spent = 0.45 * true_seconds(first._replace(targets={}))
    status.write_progress(first.id, status.Progress("training", 0.45, spent))
    with status.job_lock(first.id):
        left = estimate.seconds_left(status.of_study(study))
    assert left == pytest.approx(sum(map(true_seconds, [first, *rest])) - spent, rel=0.05)


def test_an_estimate_never_asks_the_hub(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: pytest.fail("asked"))
    small, large = (
        estimate.of_design(Design(corpora=SAMPLES, models=(model,)), "cpu").seconds
        for model in ("bert-tiny", "someone/unheard-of")
    )
    assert large > 5 * small


@pytest.mark.parametrize("kind", ["transfer", "crossval"])
def test_a_quick_study_does_no_more_work_for_more_corpora(kind):
    for corpora in (SAMPLES[:1], SAMPLES):
        study = plan(replace(presets.quick(corpora, kind=kind), models=("types-distance",)))
        trained = sum(run.sources[0].max_examples for run in study.runs.values())
        scored = sum(cell.subset.max_examples for cell in study.cells)
        assert trained == pytest.approx(presets.QUICK_TRAINING, rel=0.01)
        assert scored == pytest.approx(presets.QUICK_SCORING, rel=0.01)
