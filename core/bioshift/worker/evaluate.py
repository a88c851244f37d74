"""Apply a trained model to one target, and store what `storage.store` describes."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file

from bioshift.models.base import Prediction
from bioshift.models.recipes import RECIPES
from bioshift.storage import store
from bioshift.studies.runs import Run
from bioshift.tasks import TASKS
from bioshift.tasks.base import Task
from bioshift.tasks.examples import Examples, of_subset
from bioshift.tasks.subsets import Subset
from bioshift.worker import raw_text
from bioshift.worker.trained import Trained

VECTOR_SAMPLE = 1000


def predict(
    task: Task, trained: Trained, data: Examples, with_vectors: bool = False
) -> tuple[pd.DataFrame, Prediction]:
    """The task's table of predictions, and all that the model gave."""
    nothing = Prediction(np.zeros(0, np.int64))
    output = trained.model.predict(data, with_vectors) if len(data) else nothing
    return task.decode(data, output.values, trained.record["types"]), output


def adapted(
    run: Run, trained: Trained, target: Subset, text: Examples | None = None
) -> tuple[Trained, int]:
    """The model for this target, and how many unlabelled examples it read: `text`, or else those
    of the target's training split."""
    if not RECIPES[run.recipe].reads_target or any(
        subset.corpus == target.corpus for subset in run.sources
    ):
        return trained, 0
    from bioshift.training.recipes.transfer import Transfer, unlabelled

    if text is None:
        text = unlabelled(TASKS[run.task], replace(target, splits=("train",)))
    if not len(text) or not isinstance(trained.model, Transfer):
        return trained, 0
    return trained._replace(model=trained.model.adapted(text)), len(text)


def evaluate(run: Run, trained: Trained, target: Subset, evaluation_id: str) -> None:
    """Store the model's predictions for the target under `evaluation_id`."""
    started, task, types = time.monotonic(), TASKS[run.task], trained.record["types"]
    data, documents = of_subset(task, target)
    tables: dict[str, pd.DataFrame] = {}
    if target.tagged:
        data, tables = raw_text.examples(task, target, documents)
    # From raw text, it must not see gold mentions.
    trained, unlabelled_examples = adapted(run, trained, target, data if target.tagged else None)
    predictions, output = predict(task, trained, data, not (run.is_fold or target.tagged))
    tables = tables or task.gold_tables(data, output, types, trained.seen)
    with store.writing(evaluation_id) as (folder, record):
        predictions.to_parquet(folder / "predictions.parquet")
        for name, table in tables.items():
            table.to_parquet(folder / f"{name}.parquet")
        if output.vectors is not None:
            _save_vectors(folder / "vectors.safetensors", data, output.vectors)
        seconds = time.monotonic() - started
        record.update(seconds=seconds, examples=len(data), documents=documents.tolist())
        record.update(unlabelled_examples=unlabelled_examples)


def _save_vectors(path: Path, data: Examples, vectors: np.ndarray) -> None:
    rows = np.sort(np.random.default_rng(0).permutation(len(data))[:VECTOR_SAMPLE])
    places = data.table[["document", "start", "end"]].to_numpy()[rows]
    arrays = {
        "centre": vectors.mean(0, dtype=np.float64),
        "largest": np.abs(vectors).max(keepdims=True)[0],
        "sample": vectors[rows],
        "examples": np.ascontiguousarray(np.column_stack([places, rows])),
    }
    save_file(arrays, path)
