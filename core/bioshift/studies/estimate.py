"""How long a study will take: a cost model, scaled by how long like runs took in this workspace."""

import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from bioshift.storage import store
from bioshift.studies import adapted, catalogue, checkpoints, costs, hub, model_files, status
from bioshift.studies import study as studies
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.status import JobStatus, StudyStatus
from bioshift.studies.study import Job

START_UP = 5.0  # seconds of imports
GPU_SPEED_UP = 20  # a guess

LIKE_RUNS = 3  # how many timed runs, the nearest in size, scale an estimate
TELLING_SECONDS = 3  # a shorter run is mostly overhead
HISTORY = 200  # runs of the first seed, from the newest studies


class Timing(NamedTuple):
    modelled: float
    actual: float


class Estimate(NamedTuple):
    seconds: float
    runs: int
    cached: int
    untimed: float  # the share of `seconds` for which no like run has been timed here


def of_design(design: Design, device: str = "auto") -> Estimate:
    """Imports the design's corpora if need be, and asks no outside host about its models."""
    jobs = plan(design, _resolve_offline).jobs()
    pending = [job for job in jobs if not status.is_finished(job)]
    has_gpu = catalogue.default_encoder() != "bert-tiny"
    on_gpu = has_gpu if device == "auto" else device != "cpu"
    timings = _history(on_gpu)
    seconds = [_expected(job, timings, on_gpu) for job in pending]
    untimed = sum(s for s, job in zip(seconds, pending, strict=True) if _kind(job) not in timings)
    total = START_UP + sum(seconds) if pending else 0.0
    return Estimate(total, len(jobs), len(jobs) - len(pending), untimed / (sum(seconds) or 1))


def seconds_left(progress: StudyStatus) -> float:
    finished = [each.job for each in progress.jobs if each.state == "finished"]
    running = [each for each in progress.jobs if each.state == "running"]
    last = _timed(finished[-1]) if finished else None
    on_gpu = last[0] if last else catalogue.default_encoder() != "bert-tiny"
    timings = _history(on_gpu)
    # This study's own runs say most about the machine as it is now.
    timings |= _timings(finished, on_gpu)
    left = []
    for each in running:
        if total := _extrapolated(each):
            timings.setdefault(_kind(each.job), [Timing(_modelled(each.job), total)])
        total = total or _expected(each.job, timings, on_gpu)
        left.append(max(total - each.progress.seconds, 0.05 * total))
    waiting = (each.job for each in progress.jobs if each.state == "waiting")
    left += [_expected(job, timings, on_gpu) for job in waiting]
    return max([sum(left) / max(len(running), 1), *left])


def _extrapolated(running: JobStatus) -> float | None:
    """A run's whole time, from its pace so far."""
    progress, job = running.progress, running.job
    if progress.stage != "training" or progress.fraction < 0.05 or not job.run.epochs:
        return None
    return progress.seconds / progress.fraction * (1 + _scoring(job) / costs.training(job.run))


def _resolve_offline(name: str) -> Checkpoint:
    """What is on this machine resolves as usual. Anything else has its usual size, or BERT's."""
    short_name, _, revision = name.partition("@")
    known = catalogue.ENCODERS.get(short_name.lower())
    hub_id = known.hub_id if known else short_name
    config = hub.cached_config(hub_id, revision or None)
    is_cached = config and model_files.has_tokenizer(config.parent, None)
    is_path = name.startswith((".", "~", "/")) or (not known and Path(name).exists())
    if is_path or adapted.find(name) or is_cached:
        return checkpoints.resolve(name)
    size = known or catalogue.ENCODERS["bert"]
    return Checkpoint(hub_id, "", size.width, size.layers)


def _kind(job: Job) -> tuple[object, ...]:
    """Runs of one kind differ in time only by the amount of their text."""
    run = job.run
    size = (run.checkpoint.width, run.checkpoint.layers) if run.checkpoint else ()
    return run.task, run.architecture, run.recipe, run.epochs is None, *size


def _expected(job: Job, timings: dict[object, list[Timing]], on_gpu: bool) -> float:
    modelled = _modelled(job)
    like = timings.get(_kind(job), [])
    nearest = sorted(like, key=lambda timing: abs(math.log(timing.modelled / modelled)))[:LIKE_RUNS]
    if not nearest and job.run.checkpoint:  # runs of other kinds still say how fast the machine is
        nearest = [t for kind in timings.values() for t in kind if t.modelled > TELLING_SECONDS]
    if nearest:
        scale = median_low(t.actual / t.modelled for t in nearest)  # a first run also imports
    else:
        scale = 1 / GPU_SPEED_UP if on_gpu and job.run.checkpoint else 1
    is_trained = store.is_finished(job.id) and not job.run.is_fold
    return scale * (_scoring(job, only_pending=True) if is_trained else modelled)


def _history(on_gpu: bool) -> dict[object, list[Timing]]:
    jobs: dict[str, Job] = {}
    for study in studies.stored():
        if len(jobs) < HISTORY:
            jobs |= {job.id: job for job in study.jobs() if not job.run.seed}
    return _timings(jobs.values(), on_gpu)


def _timings(jobs: Iterable[Job], on_gpu: bool) -> dict[object, list[Timing]]:
    timings: dict[object, list[Timing]] = defaultdict(list)
    for job in jobs:
        timed = _timed(job)
        if timed and (timed[0] == on_gpu or not job.run.checkpoint):
            timings[_kind(job)].append(timed[1])
    return dict(timings)


_TIMED: dict[tuple[object, ...], tuple[bool, Timing]] = {}


def _timed(job: Job) -> tuple[bool, Timing] | None:
    """Whether a finished job ran on a GPU, and its time. Results never change, so this is kept."""
    key = (store.path(job.id), *job.targets)
    if key not in _TIMED and (run := store.record(job.id)):
        scored = list(filter(None, map(store.record, job.targets)))
        if len(scored) == len(job.targets):
            on_gpu = not str(run["provenance"].get("device", "cpu")).startswith("cpu")
            actual = sum(record["seconds"] for record in (run, *scored))
            _TIMED[key] = on_gpu, Timing(_modelled(job), actual)
    return _TIMED.get(key)


def _modelled(job: Job) -> float:
    return costs.training(job.run) + _scoring(job)


def _scoring(job: Job, only_pending: bool = False) -> float:
    done = store.records(job.targets) if only_pending else {}
    return sum(costs.scoring(job.run, p) for name, p in job.targets.items() if name not in done)
