"""Apply a trained model to one target, and store what `studies.store` describes."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file

from bioshift.models.base import Prediction
from bioshift.studies import store
from bioshift.studies.study import Run
from bioshift.tasks import entities
from bioshift.tasks.examples import Examples, of_part
from bioshift.tasks.parts import Part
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
    return entities.to_spans(output.values, trained.record["types"], data.table, data.words), output


def adapted(run: Run, trained: Trained, target: Part) -> tuple[Trained, int]:
    """The model for this target, and how many unlabelled examples of its training part it read."""
    if run.recipe != "transfer" or any(part.corpus == target.corpus for part in run.sources):
        return trained, 0
    from bioshift.training.transfer import Transfer, unlabelled

    text = unlabelled(run.task, replace(target, splits=("train",)))
    if not len(text) or not isinstance(trained.model, Transfer):
        return trained, 0
    return trained._replace(model=trained.model.adapted(text)), len(text)


def evaluate(run: Run, trained: Trained, target: Part, evaluation_id: str) -> None:
    started = time.monotonic()
    data, documents = of_part(run.task, target)
    trained, unlabelled_examples = adapted(run, trained, target)
    predictions, output = predict(run.task, trained, data, with_vectors=not run.is_fold)
    with store.writing(evaluation_id) as (folder, record):
        predictions.to_parquet(folder / "predictions.parquet")
        if run.task == "entities":
            seen = [form in trained.seen for form in entities.surface_forms(data.spans, data.words)]
            data.spans.assign(seen=np.array(seen, bool)).to_parquet(folder / "gold.parquet")
        if output.piece_tags is not None:
            _subwords(data, output, trained.record["types"]).to_parquet(folder / "subwords.parquet")
        if output.vectors is not None:
            _save_vectors(folder / "vectors.safetensors", data, output.vectors)
        seconds = time.monotonic() - started
        record.update(seconds=seconds, examples=len(data), documents=documents.tolist())
        record.update(unlabelled_examples=unlabelled_examples)


def _subwords(data: Examples, output: Prediction, types: list[str]) -> pd.DataFrame:
    assert output.piece_tags is not None and output.piece_counts is not None
    table, gold_types = data.table, data.types[0]
    words = ranges(table["first"], table["stop"])
    gold = entities.to_tags(data.spans, gold_types, len(data.words.codes))[words]
    gold = np.repeat(gold, output.piece_counts)
    documents = np.repeat(table.document.to_numpy(), table["stop"] - table["first"])
    marked = (gold > 0) | (output.piece_tags > 0)
    pieces = {
        "document": np.repeat(documents, output.piece_counts)[marked],
        "gold": np.array(["", *gold_types], object)[(gold[marked] + 1) // 2],
        "predicted": np.array(["", *types], object)[(output.piece_tags[marked] + 1) // 2],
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
