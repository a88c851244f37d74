"""How long a study will take: its work, over the measured throughput of the most similar runs.

Those are this workspace's own. Until it has any, they are the runs in throughput.json, which
benchmarks/throughput.py timed on two CPU cores.
"""

import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from bioshift import workspace
from bioshift.models import model_files
from bioshift.models.encoders import ENCODERS, has_gpu
from bioshift.models.names import ModelName
from bioshift.storage import store
from bioshift.studies import adapted, checkpoints, hub, status
from bioshift.studies import study as studies
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.runs import Job, Run
from bioshift.studies.status import JobStatus, StudyStatus
from bioshift.tasks import TASKS, examples
from bioshift.tasks.relations import RELATIONS
from bioshift.tasks.subsets import Subset

START_UP = 5.0  # seconds of imports
SEARCH_EPOCHS = 24  # early stopping, then training again for the best number
SCORING_SHARE = 1 / 3  # of training's work on a word, which also has a backward pass
LIKE_RUNS = 3  # how many timed runs, the nearest in work, give a throughput
TINY = 5  # times fewer words
HISTORY = 200  # runs of the first seed, from the newest studies
REFERENCE = Path(__file__).with_name("throughput.json")


class Timing(NamedTuple):
    architecture: str
    size: int  # an encoder's layers x width², which its arithmetic grows with; otherwise 1
    method: str  # what else decides the throughput
    work: float  # words that were read, times `size`
    seconds: float = math.nan


class Estimate(NamedTuple):
    seconds: float
    runs: int
    cached: int
    untimed: float  # the share of `seconds` for which no like run has been timed here


def of_design(design: Design, device: str = "auto") -> Estimate:
    """The time that the design's unfinished runs will take on one worker.

    Imports its corpora if need be, and asks no outside host about its models.
    """
    jobs = plan(design, _resolve_offline).jobs()
    pending = [job for job in jobs if not status.is_finished(job)]
    on_gpu = has_gpu() if device == "auto" else device != "cpu"
    known = history(on_gpu)
    seconds = {
        job.id: _expected(job, known if on_gpu else _not_tiny(known, job)) for job in pending
    }
    timed = {timing[:3] for timing in known}
    untimed = sum(seconds[job.id] for job in pending if _described(job)[:3] not in timed)
    total = sum(seconds.values())
    cached = len(jobs) - len(pending)
    return Estimate(START_UP + total if pending else 0.0, len(jobs), cached, untimed / (total or 1))


def seconds_left(progress: StudyStatus) -> float:
    """The time that a study still needs, with as many workers as are now running."""
    running = [each for each in progress.jobs if each.state == "running"]
    finished = [each.job for each in progress.jobs if each.state == "finished"]
    on_gpu = any(_timed(job, True) for job in finished[-1:]) if finished else has_gpu()
    paces = {each.job.id: pace for each in running if (pace := _at_its_pace(each))}
    # This study's own runs say most about the machine as it is now.
    own = [timing for job in finished if (timing := _timed(job, on_gpu))] + list(paces.values())
    timed = {timing[:3] for timing in own}
    known = own + [timing for timing in history(on_gpu) if timing[:3] not in timed]
    left = [_expected(each.job, known) for each in progress.jobs if each.state == "waiting"]
    for each in running:
        total = pace.seconds if (pace := paces.get(each.job.id)) else _expected(each.job, known)
        left.append(max(total - each.progress.seconds, 0.05 * total))
    return max([sum(left) / max(len(running), 1), *left])


def history(on_gpu: bool) -> list[Timing]:
    """The timings of this workspace's finished runs on that kind of device."""
    jobs: dict[str, Job] = {}
    for study in studies.stored():
        if len(jobs) < HISTORY:
            jobs |= {job.id: job for job in study.jobs() if not job.run.seed}
    return [timing for job in jobs.values() if (timing := _timed(job, on_gpu))]


def _not_tiny(known: list[Timing], job: Job) -> list[Timing]:
    """A run far smaller than the job is mostly overhead, so the reference CPU says more."""
    wanted = _described(job)
    return [t for t in known if t.work / t.size * TINY > wanted.work / wanted.size]


def _expected(job: Job, known: list[Timing]) -> float:
    wanted = _described(job)

    def unlikeness(timing: Timing) -> tuple[bool, float, bool]:
        size = abs(math.log(timing.size / wanted.size))
        return timing.architecture != wanted.architecture, size, timing.method != wanted.method

    nearest = [min(map(unlikeness, runs), default=None) for runs in (known, _reference())]
    best = min(filter(None, nearest))
    like = [t for t in (known if nearest[0] == best else _reference()) if unlikeness(t) == best]
    like.sort(key=lambda timing: abs(math.log(timing.work / wanted.work)))
    pace = median_low(t.seconds / t.work for t in like[:LIKE_RUNS])  # a first run also imports
    if job.run.is_fold or not store.record(job.id):
        return pace * wanted.work
    unscored = job.targets.keys() - store.records(job.targets).keys()
    return pace * wanted.size * _scoring(job.run, map(job.targets.__getitem__, unscored))


def _described(job: Job) -> Timing:
    run, checkpoint = job.run, job.run.checkpoint
    size = checkpoint.layers * checkpoint.width**2 if checkpoint and run.spec.is_encoder else 1
    work = _training(run) + _scoring(run, job.targets.values())
    family = RELATIONS.name if TASKS[run.task].relates_mentions else run.task  # pairs cost the same
    method = f"{family} {run.recipe}" + ("" if run.epochs else " unfixed")
    return Timing(run.architecture, size, method, size * max(work, 1))


def _training(run: Run) -> float:
    words = sum(examples.size(TASKS[run.task], subset).words for subset in run.sources)
    return words * ((run.epochs or SEARCH_EPOCHS) if run.lr else 1)


def _scoring(run: Run, targets: Iterable[Subset]) -> float:
    return SCORING_SHARE * sum(examples.size(TASKS[run.task], subset).words for subset in targets)


def _timed(job: Job, on_gpu: bool) -> Timing | None:
    """If the job has finished, on that kind of device or with a model that never uses a GPU."""
    records = store.records([job.id, *job.targets])
    if len(records) <= len(job.targets) or not job.run.spec.can_train:
        return None
    device = str(records[job.id]["provenance"].get("device", "cpu"))
    if job.run.lr and device.startswith("cpu") == on_gpu:
        return None
    return _described(job)._replace(seconds=sum(record["seconds"] for record in records.values()))


def _at_its_pace(running: JobStatus) -> Timing | None:
    progress, job = running.progress, running.job
    if progress.stage != "training" or progress.fraction < 0.05 or not job.run.epochs:
        return None
    whole = _described(job)
    done = whole.size * _training(job.run) * progress.fraction
    return whole._replace(seconds=progress.seconds * whole.work / max(done, 1))


@cache
def _reference() -> list[Timing]:
    return [Timing(*row) for row in workspace.read_json(REFERENCE)]


def _resolve_offline(name: str) -> Checkpoint:
    """What is on this machine resolves as usual. Anything else has its usual size, or BERT's."""
    parsed = ModelName(name)
    config = hub.cached_config(parsed.hub_id, parsed.revision or None)
    is_cached = config and model_files.has_tokenizer(config.parent, None)
    is_path = name.startswith((".", "~", "/")) or (not parsed.encoder and Path(name).exists())
    if is_path or adapted.find(name) or is_cached:
        return checkpoints.resolve(name)
    size = parsed.encoder or ENCODERS["bert"]
    return Checkpoint(parsed.hub_id, "", size.width, size.layers)
