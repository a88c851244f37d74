"""Finished results: a folder for each id, which appears whole and is never changed.

Every folder has `result.json`, with the job's own record and each file's size, time and checksum.

A run's record has `seconds`, `examples`, `epochs`, `losses` (a mean for each epoch), `dev_scores`
(from early stopping), `types` (entities), `provenance` and an id for the `command` that trained it.
Unless it is a fold, its folder holds the model.

An evaluation's record has `seconds`, `examples` and `documents` (the places in the corpus of all
that were scored, even those with no example); under the transfer recipe, `unlabelled_examples`.
Its files are:
- `predictions.parquet`, from its task's `decode`, and a file for each of the task's `gold_tables`.
- From raw text, `gold.parquet` has the annotated relations, and `mentions.parquet` what was found.
- `beyond.parquet`, for external predictions of relations: annotated pairs that are no candidates.
- `vectors.safetensors`, for transfer runs of models that have context vectors: `centre`, `largest`
  (absolute value), a `sample`, and the `examples` that it is of, as rows of `document`, `start`,
  `end` and the example's place (for relations, its row in the predictions).
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bioshift import workspace
from bioshift.storage import manifest
from bioshift.storage.manifest import Manifest


def path(result_id: str) -> Path:
    return workspace.folder("results") / result_id


def record(result_id: str, verify: bool = False) -> Manifest | None:
    """The result's record, or None unless it is finished and whole. `verify` before using files."""
    return manifest.read(path(result_id), verify)


def records(result_ids: Iterable[str], verify: bool = False) -> dict[str, Manifest]:
    """By id, the `record` of each of these results that has one."""
    folder = str(workspace.folder("results")) + os.sep  # thousands of `Path`s would take longer
    return {name: found for name in result_ids if (found := manifest.read(folder + name, verify))}


@contextmanager
def writing(result_id: str) -> Iterator[tuple[Path, Manifest]]:
    """Yield a folder and a record to fill. The caller holds the lock of the result's job."""
    details: Manifest = {}
    with workspace.staged(path(result_id)) as draft:
        draft.mkdir()
        yield draft, details
        manifest.write(draft, details)
        shutil.rmtree(path(result_id), ignore_errors=True)  # a damaged one


def disk_use(result_ids: Iterable[str]) -> dict[str, int]:
    return {name: sum(found["files"].values()) for name, found in records(result_ids).items()}
