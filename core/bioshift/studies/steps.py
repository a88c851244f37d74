"""Default epochs suit a large corpus. On a small one they are too few steps to learn from."""

import math
from collections.abc import Iterable
from dataclasses import replace

from bioshift.studies.runs import Run
from bioshift.tasks import TASKS, examples
from bioshift.tasks.subsets import Subset

MOST_EPOCHS = 40
FEWEST_SAMPLE_STEPS, MOST_SAMPLE_EPOCHS = 200, 100


def for_small_corpus(run: Run) -> Run:
    """The run, with more epochs if an encoder would not reach its task's `fewest_steps`.

    More steps did not help the word networks.
    """
    if not run.spec.is_encoder or run.is_paper or not run.epochs:
        return run
    wanted = math.ceil(TASKS[run.task].fewest_steps / _steps(run, run.sources))
    return replace(run, epochs=max(run.epochs, min(wanted, MOST_EPOCHS)))


def for_sample(run: Run) -> Run:
    """The run, with more epochs if it trains on a few documents of a target.

    It gets no more steps than the whole target would.
    """
    sample, *source = run.sources
    if not (sample.max_documents and run.epochs):
        return run
    on_whole = run.epochs * _steps(run, (replace(sample, max_documents=None), *source))
    wanted = min(FEWEST_SAMPLE_STEPS, on_whole) // _steps(run, run.sources)
    return replace(run, epochs=max(run.epochs, min(wanted, MOST_SAMPLE_EPOCHS)))


def _steps(run: Run, sources: Iterable[Subset]) -> int:
    """In one epoch."""
    count = sum(examples.size(TASKS[run.task], subset).examples for subset in sources)
    return max(1, math.ceil(count / (run.batch_size or 1)))
