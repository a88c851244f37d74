"""Prediction beside the transformers pipeline, both warm: python benchmarks/prediction.py

The pipeline is given sentences ready cut and marked, one at a time and in sorted batches of 32.
For entities bioshift starts from raw abstracts, and the pipeline has the same weights.
"""

import os
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import transformers
from against_trainer import as_rows
from measuring import BIOSHIFT, measure

from bioshift.corpora import library
from bioshift.studies.checkpoints import fetch
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.stored_models import choose
from bioshift.tasks import TASKS, examples
from bioshift.worker import apply, export
from bioshift.worker.drain import drain
from bioshift.worker.machine import Machine

DOCUMENTS = 100


def seconds(work):
    work()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def compare(task, model, folder):
    design = Design(task=task, corpora=("bc5cdr",), models=(model,), score_on="dev")
    study = plan(replace(design, epochs=1, max_train=320, max_test=1))
    drain(study, Machine())
    stored = choose(study)
    subset = replace(stored.cell.subset, max_examples=None, max_documents=DOCUMENTS)
    corpus = library.load(subset.corpus)
    documents = [corpus.documents[index] for index in examples.of_subset(study.task, subset)[1]]
    if task == "entities":
        ours = partial(apply.predict, stored, texts=[document.text for document in documents])
        texts = [d.text[start:end] for d in documents for start, end in d.sentences]
        export.export(stored, folder / model)
        pipeline = transformers.pipeline("ner", str(folder / model), aggregation_strategy="first")
    else:
        ours = partial(apply.apply, stored, documents)
        texts = [row["text"] for row in as_rows(task, subset, [])[0]]
        pipeline = transformers.pipeline("text-classification", str(fetch(stored.run.checkpoint)))
    own = seconds(ours)
    texts.sort(key=len)
    line = f"{task:10}{model:10}{len(texts):5} examples  bioshift {own:.2f} s"
    for size in (1, 32):
        theirs = seconds(partial(pipeline, texts, batch_size=size))
        line += f"  batches of {size}: {theirs:.2f} s ({theirs / own:.1f}x)"
    print(line, flush=True)
    if task == "entities":
        whole_command(study, folder)


def whole_command(study, folder):
    texts = [" ".join(d.text.split()) for d in library.load_named("chemprot").documents]
    for count in (1, 10 * DOCUMENTS):
        (file := folder / "texts.txt").write_text("\n".join(texts[:count]), encoding="utf-8")
        options = study.id, file, "--format=lines", "-o", folder / "found.csv"
        taken = measure(*BIOSHIFT, "predict", *options)
        print(
            f"{'':20}bioshift predict on {count:,}: {taken.seconds:.1f} s, {taken.megabytes:.0f} MB"
        )


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BIOSHIFT_HOME"] = f"{scratch}/workspace"
        for task in TASKS:
            for model in ("bert-tiny", "minilm"):
                compare(task, model, Path(scratch))
