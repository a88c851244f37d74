"""Apply a trained model to one target, and store what `studies.store` describes."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file

from bioshift.models.base import Prediction
from bioshift.storage import store
from bioshift.studies.study import Run
from bioshift.tasks.entities import tagging
from bioshift.tasks.examples import Examples, of_subset
from bioshift.tasks.subsets import Subset
from bioshift.tasks.words import ranges
from bioshift.worker.trained import Trained

VECTOR_SAMPLE = 1000


def predict(
    task: str, trained: Trained, data: Examples, with_vectors: bool = False
) -> tuple[pd.DataFrame, Prediction]:
    """The pairs with their scores, or the spans found; and all that the model gave."""
    nothing = Prediction(np.zeros(0, np.int64))
    output = trained.model.predict(data, with_vectors) if len(data) else nothing
    if task == "relations":
        scores = output.values.astype(np.float32)
        return data.table.assign(score=scores, predicted=(scores > 0.5).astype(np.int64)), output
    return tagging.to_spans(output.values, trained.record["types"], data.table, data.words), output


def adapted(run: Run, trained: Trained, target: Subset) -> tuple[Trained, int]:
    """The model for this target, and how many of its unlabelled training examples it read."""
    if run.recipe != "transfer" or any(subset.corpus == target.corpus for subset in run.sources):
        return trained, 0
    from bioshift.training.recipes.transfer import Transfer, unlabelled

    text = unlabelled(run.task, replace(target, splits=("train",)))
    if not len(text) or not isinstance(trained.model, Transfer):
        return trained, 0
    return trained._replace(model=trained.model.adapted(text)), len(text)


def evaluate(run: Run, trained: Trained, target: Subset, evaluation_id: str) -> None:
    started = time.monotonic()
    data, documents = of_subset(run.task, target)
    trained, unlabelled_examples = adapted(run, trained, target)
    predictions, output = predict(run.task, trained, data, with_vectors=not run.is_fold)
    with store.writing(evaluation_id) as (folder, record):
        predictions.to_parquet(folder / "predictions.parquet")
        if run.task == "entities":
            seen = [form in trained.seen for form in tagging.surface_forms(data.spans, data.words)]
            data.spans.assign(seen=np.array(seen, bool)).to_parquet(folder / "gold.parquet")
        if output.subword_tags is not None:
            _subwords(data, output, trained.record["types"]).to_parquet(folder / "subwords.parquet")
        if output.vectors is not None:
            _save_vectors(folder / "vectors.safetensors", data, output.vectors)
        seconds = time.monotonic() - started
        record.update(seconds=seconds, examples=len(data), documents=documents.tolist())
        record.update(unlabelled_examples=unlabelled_examples)


def _subwords(data: Examples, output: Prediction, types: list[str]) -> pd.DataFrame:
    assert output.subword_tags is not None and output.subword_counts is not None
    table, gold_types = data.table, data.types[0]
    words = ranges(table["first"], table["stop"])
    gold = tagging.to_tags(data.spans, gold_types, len(data.words.codes))[words]
    gold = np.repeat(gold, output.subword_counts)
    documents = np.repeat(table.document.to_numpy(), table["stop"] - table["first"])
    marked = (gold > 0) | (output.subword_tags > 0)
    pieces = {
        "document": np.repeat(documents, output.subword_counts)[marked],
        "gold": np.array(["", *gold_types], object)[(gold[marked] + 1) // 2],
        "predicted": np.array(["", *types], object)[(output.subword_tags[marked] + 1) // 2],
    }
    return pd.DataFrame(pieces).value_counts(sort=False).reset_index()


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
