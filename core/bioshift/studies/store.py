"""Finished results: a folder for each id, which appears whole and is never changed.

Every folder has `result.json`, with the sizes of the other files and the job's own record.

A run's record has `seconds`, `examples`, `epochs`, `losses` (a mean for each epoch), `dev_scores`
(from early stopping), `types` (entities) and `provenance`. Unless it is a fold, its folder holds
the model.

An evaluation's record has `seconds`, `examples` and `documents` (the places in the corpus of all
that were scored, even those with no example). Its files are:

- `predictions.parquet`. For relations, the columns of `tasks.relations.candidates`, `score` and
  `predicted`. For entities, `document`, `start`, `end` and `type` of each predicted span.
- `gold.parquet`, for entities: the columns of `tasks.entities.gold_spans`, and `seen`, which is
  true if the run trained on a mention with the same words.
- `subwords.parquet`, for encoders on entities: the `count` of pieces by `document`, `gold` type and
  `predicted` type. Outside is "", and pieces that are outside in both are left out.
- `vectors.safetensors`, for transfer runs of models that have context vectors: `centre`, `largest`
  (absolute value), a `sample`, and the `examples` that it is of, as rows of `document`, `start`,
  `end` and the example's place (for relations, its row in the predictions).
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bioshift import workspace


def path(result_id: str) -> Path:
    return workspace.folder("results") / result_id


def record(result_id: str) -> dict[str, Any] | None:
    """None unless the result is finished and none of its files is cut short or missing."""
    folder = path(result_id)
    try:
        found = workspace.read_json(folder / "result.json")
        sizes = found["files"].items()
        return (
            found if all((folder / name).stat().st_size == size for name, size in sizes) else None
        )
    except (OSError, ValueError):
        return None


def is_finished(result_id: str) -> bool:
    return record(result_id) is not None


@contextmanager
def writing(result_id: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield a folder and a record to fill. The caller holds the lock of the result's job."""
    details: dict[str, Any] = {}
    with workspace.staged(path(result_id)) as draft:
        draft.mkdir()
        yield draft, details
        sizes = {file.name: file.stat().st_size for file in draft.iterdir()}
        workspace.write_json(draft / "result.json", details | {"files": sizes})
        shutil.rmtree(path(result_id), ignore_errors=True)  # a damaged one


def disk_use(result_ids: set[str]) -> int:
    return sum(sum(found["files"].values()) for found in map(record, result_ids) if found)
