"""Finished results: a folder for each id, which appears whole and is never changed.

Every folder has `result.json`, with the job's own record and each file's size, time and checksum.

A run's record has `seconds`, `examples`, `epochs`, `losses` (a mean for each epoch), `dev_scores`
(from early stopping), `types` (entities), `provenance` and an id for the `command` that trained it.
Unless it is a fold, its folder holds the model.

An evaluation's record has `seconds`, `examples` and `documents` (the places in the corpus of all
that were scored, even those with no example); under the transfer recipe, `unlabelled_examples`.
Its files are:

- `predictions.parquet`. For relations, the columns of `tasks.relations.candidates`, `score` and
  `predicted`. For entities, `document`, `start`, `end` and `type` of each predicted span.
- `beyond.parquet`, for external predictions of relations: annotated pairs that are no candidates.
- `gold.parquet`, for entities: the columns of `tasks.entities.gold_spans`, and `seen`, which is
  true if the run trained on a mention with the same words.
- `subwords.parquet`, for encoders on entities: the `count` of pieces by `document`, `gold` type and
  `predicted` type. Outside is "", and pieces that are outside in both are left out.
- `vectors.safetensors`, for transfer runs of models that have context vectors: `centre`, `largest`
  (absolute value), a `sample`, and the `examples` that it is of, as rows of `document`, `start`,
  `end` and the example's place (for relations, its row in the predictions).
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from bioshift import workspace
from bioshift.storage import manifest
from bioshift.storage.manifest import Manifest, seal, sealed


def path(result_id: str) -> Path:
    return workspace.folder("results") / result_id


def record(result_id: str) -> Manifest | None:
    """None unless the result is finished and undamaged, as far as `manifest.sealed` can tell."""
    return sealed(path(result_id))


def is_finished(result_id: str) -> bool:
    return record(result_id) is not None


def is_damaged(result_id: str) -> bool:
    return path(result_id).exists() and not is_finished(result_id)


def versions(result_ids: Iterable[str]) -> dict[str, int]:
    """Of those that are finished, a checksum that differs once a result has been made again."""
    return {name: found["checksum"] for name, found in glance(result_ids).items()}


def records(result_ids: Iterable[str]) -> dict[str, Manifest]:
    """Of those that are finished."""
    return {name: found for name, folder in _folders(result_ids) if (found := sealed(folder))}


def glance(result_ids: Iterable[str]) -> dict[str, Manifest]:
    """As `records`, but a folder is looked into only once, which keeps a click quick."""
    found = {}
    for name, folder in _folders(result_ids):
        with suppress(FileNotFoundError):
            if whole := _looked_into(folder, os.stat(folder).st_ctime_ns):  # noqa: PTH116
                found[name] = whole
    return found


@lru_cache(maxsize=50_000)
def _looked_into(folder: str, _changed: int) -> Manifest | None:
    return sealed(folder)


def _folders(result_ids: Iterable[str]) -> Iterator[tuple[str, str]]:
    results = str(workspace.folder("results"))  # thousands of `Path`s take longer than the disk
    return ((name, results + os.sep + name) for name in result_ids)


def verified(result_id: str) -> Manifest | None:
    """For whoever is about to use its files. A damaged result becomes unfinished."""
    return manifest.verified(path(result_id))


def verify(result_ids: Iterable[str]) -> None:
    for _, folder in _folders(result_ids):
        if not manifest.verified(folder):
            _looked_into.cache_clear()


@contextmanager
def writing(result_id: str) -> Iterator[tuple[Path, Manifest]]:
    """Yield a folder and a record to fill. The caller holds the lock of the result's job."""
    details: Manifest = {}
    with workspace.staged(path(result_id)) as draft:
        draft.mkdir()
        yield draft, details
        seal(draft, details)
        shutil.rmtree(path(result_id), ignore_errors=True)  # a damaged one


def disk_use(result_ids: Iterable[str]) -> dict[str, int]:
    return {name: sum(found["files"].values()) for name, found in glance(result_ids).items()}
