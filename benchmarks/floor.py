"""A training step beside its floor: the matrix products of a plain encoder on as many subwords.

    python benchmarks/floor.py STUDY.toml

`against_trainer.py` runs it in a worker's environment. The products are timed after each step, so
that both see the same noise. It prints the mean seconds of each as JSON.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from bioshift.studies.export import plan_file
from bioshift.tasks import TASKS, examples
from bioshift.training import batches, device, loop
from bioshift.worker import trained
from bioshift.worker.machine import Machine

WARM_STEPS = 5


def products(subwords, checkpoint, chosen):
    """Forward, and both gradients, for each of a layer's six matrices."""
    width, dtype = checkpoint.width, torch.bfloat16 if device.uses_bf16(chosen) else torch.float32
    shapes = [(width, width)] * 4 + [(width, 4 * width), (4 * width, width)]
    operands = [
        [
            torch.randn(size, dtype=dtype, device=chosen)
            for size in ((subwords, a), (b, a), (subwords, b))
        ]
        for a, b in shapes * checkpoint.layers
    ]

    def multiply():
        for x, weight, gradient in operands:
            last = x @ weight.T, gradient @ weight, gradient.T @ x
        last[0][0, 0].item()  # waits for a GPU

    return multiply


def step_and_floor(run, folder):
    chosen, data = device.choose("auto"), examples.pooled(TASKS[run.task], run.sources)
    types = sorted(data.types[0] if data.types else [])
    network = trained._untrained(run, types, Machine(), print).network
    features, loop.REPORT_SECONDS = network.features(data), 0
    sizes = features["tokens"].sizes
    timed = batches.shuffled(sizes, run.batch_size, np.random.default_rng([0, 0]))[WARM_STEPS:]
    subwords = round(np.mean([sizes[rows].sum() for rows in timed]))
    multiply, marks = products(subwords, run.checkpoint, chosen), [time.perf_counter()]

    def after_step(*_):
        marks.append(time.perf_counter())
        multiply()
        marks.append(time.perf_counter())

    schedule = loop.Schedule(1, run.lr, run.batch_size, 0)
    loop.train(network, features, schedule, chosen, folder / "saved", after_step)
    step, floor = np.diff(marks).reshape(-1, 2)[WARM_STEPS:-1].mean(0)  # the last is the saving
    return {"step": step, "floor": floor}


if __name__ == "__main__":
    study = plan_file(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(step_and_floor(study.runs[study.cells[-1].run], Path(scratch))))
