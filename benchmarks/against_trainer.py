"""bioshift beside the Hugging Face Trainer, with its defaults and tuned: time, memory and F1.

    python benchmarks/against_trainer.py [tiny] [base] [folds] [learnt] [--task T] [--compile]

Both sides get the same examples and settings, and are timed as whole commands. The base-size row
also gives the mean step, beside the time that the encoder's matrix products alone would take.
Its 30 steps say nothing of F1, which is what the long row `learnt` is for. That runs only if named.
"""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from floor import WARM_STEPS
from measuring import BIOSHIFT, measure

from bioshift.corpora import library
from bioshift.studies.checkpoints import fetch
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.tasks import TASKS, examples
from bioshift.tasks.entities import tagging
from bioshift.training import device
from bioshift.worker.isolation import TUNING

SCRIPT = Path(__file__).with_name("trainer_script.py")
USUAL = Design(corpora=("bc5cdr",), score_on="dev", epochs=3, batch_size=16)
ROWS = {
    "tiny": replace(USUAL, models=("bert-tiny",)),
    "base": replace(USUAL, models=("bert",), epochs=1, max_train=30 * 16, max_test=16),
    "folds": replace(
        USUAL, kind="crossval", score_on="test", models=("minilm",), max_train=640, max_test=300
    ),
    "learnt": replace(USUAL, models=("bert",), max_train=1600, max_test=1500),
}


def as_rows(task, subset, types):
    data = examples.of_subset(TASKS[task], subset)[0]
    if task == "entities":
        names = np.array(["O", *(f"{place}-{name}" for name in types for place in "BI")])
        tags = names[tagging.to_tags(data.spans, types, len(data.words.codes))].tolist()
        words = [data.words.vocabulary[code].strip() for code in data.words.codes]
        places = zip(data.table["first"], data.table["stop"], strict=True)
        return [{"words": words[a:b], "tags": tags[a:b]} for a, b in places], names.tolist()
    documents, rows = library.load(subset.corpus).documents, []
    for p in data.table.itertuples():
        text = documents[p.document].text
        head = f" @ {p.head_type}: {text[p.head_start : p.head_end]} @ "
        tail = f" # {p.tail_type}: {text[p.tail_start : p.tail_end]} # "
        parts = (
            text[p.start : p.head_start],
            text[p.head_end : p.tail_start],
            text[p.tail_end : p.end],
        )
        rows.append({"text": parts[0] + head + parts[1] + tail + parts[2], "label": p.gold})
    return rows, []


def trainers_job(study):
    task, (corpus,) = study.design.task, study.corpora.values()
    types, folds = sorted(corpus.schema.entity_types), []
    for cell in (cell for cell in study.cells if not cell.baseline):
        run = study.runs[cell.run]
        (train, tags), (test, _) = (as_rows(task, p, types) for p in (*run.sources, cell.subset))
        folds.append({"train": train, "test": test})
    settings = {"epochs": run.epochs, "lr": run.lr, "batch_size": run.batch_size}
    return settings | {"model": str(fetch(run.checkpoint)), "tags": tags, "folds": folds}


def compare(name, design, folder, compiles):
    study = plan(design)
    (folder / "job.json").write_text(json.dumps(trainers_job(study)))
    ours = replace(design, recipe="fast") if name == "folds" else design
    (folder / "study.toml").write_text(ours.to_toml())
    command = [*BIOSHIFT, "run", folder / "study.toml", "--json"]
    first, again = measure(*command), measure(*command)
    f1 = np.mean([cell["f1"] for cell in first.answer["cells"]])
    step = floor = 0
    if name == "base":
        floor_script = sys.executable, SCRIPT.with_name("floor.py"), folder / "study.toml"
        step, floor = measure(*floor_script, environment=TUNING).answer.values()
    label = f"{name}, {design.task}"
    notes = f"repeated {again.seconds:.1f} s" + (
        f"; step {step:.3f} s, floor {floor:.3f} s" if step else ""
    )
    show(label, "bioshift", first, first, f1, notes)
    rivals = {"Trainer, tuned": ["--tuned"]} | ({"Trainer": []} if name in ("tiny", "base") else {})
    if compiles:
        rivals = {"Trainer, tuned": ["--tuned"], "Trainer, compiled": ["--tuned", "--compile"]}
    for rival, options in rivals.items():
        theirs = measure(sys.executable, SCRIPT, folder / "job.json", *options)
        their_step = np.mean(theirs.answer["steps"][WARM_STEPS:])
        notes = f"step {their_step:.3f} s ({their_step / step:.1f}x)" if step else ""
        notes += f" median step {np.median(theirs.answer['steps']):.3f} s" * compiles
        show(label, rival, theirs, first, theirs.answer["f1"], notes)


def show(label, who, measured, ours, f1, notes):
    figures = f"{measured.seconds:7.1f} s {measured.seconds / ours.seconds:4.1f}x"
    print(
        f"{label:17} {who:18}{figures} {measured.megabytes:6.0f} MB  F1 {100 * f1:4.1f}  {notes}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=["tiny", "base", "folds"])
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument(
        "--compile", action="store_true", help="torch.compile in place of the defaults"
    )
    asked = parser.parse_args()
    print(device.describe(device.choose("auto")))
    for name in asked.rows:
        for task in asked.task or TASKS:
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["BIOSHIFT_HOME"] = f"{scratch}/workspace"
                compare(name, replace(ROWS[name], task=task), Path(scratch), asked.compile)
