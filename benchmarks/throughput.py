"""Time each built-in model, for the launch form's first estimate: python benchmarks/throughput.py

It rewrites core/bioshift/studies/throughput.json. Run it on two idle CPU cores.
"""

import json
import os
import tempfile

from bioshift.studies import estimate
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.worker.drain import drain
from bioshift.worker.machine import Machine

CORPORA = ("bc5cdr", "chemprot", "bioinfer")
# Task, models, and the examples of each corpus in a short run and a longer one.
STUDIES = (
    ("relations", ("linear", "cnn-a", "lstm-ca", "bert-tiny"), (300, 2000)),
    ("entities", ("bert-tiny",), (300, 2000)),
    ("relations", ("minilm",), (600,)),
    ("entities", ("minilm",), (600,)),
    ("relations", ("bert",), (128,)),
    ("entities", ("bert",), (128,)),
)


def main() -> None:
    for task, models, sizes in STUDIES:
        for size in sizes:
            limits = {"epochs": 3, "max_train": size, "max_test": size // 3}
            drain(plan(Design("transfer", task, CORPORA, models, **limits)), Machine("cpu"))
    rows = [
        json.dumps([*timing[:3], round(timing.work), round(timing.seconds, 3)])
        for timing in sorted(estimate.history(on_gpu=False))
    ]
    estimate.REFERENCE.write_text("[\n" + ",\n".join(rows) + "\n]\n")
    print(f"Timed {len(rows)} runs.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOSHIFT_HOME"] = scratch
        main()
