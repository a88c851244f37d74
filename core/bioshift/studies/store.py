"""Finished results: a folder for each id, which appears whole and is never changed.

Every folder has `result.json`, with the job's own record and each file's size and checksum.

A run's record has `seconds`, `examples`, `epochs`, `losses` (a mean for each epoch), `dev_scores`
(from early stopping), `types` (entities), `provenance` and an id for the `command` that trained it.
Unless it is a fold, its folder holds the model.

An evaluation's record has `seconds`, `examples` and `documents` (the places in the corpus of all
that were scored, even those with no example); under the transfer recipe, `unlabelled_examples`.
Its files are:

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

import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from bioshift import workspace

RECORD = "result.json"
LARGE_BYTES = 2**24  # a page that lists runs must not read gigabytes of weights

Stamps = tuple[tuple[str, int, int], ...]  # each file's name, size and time of last change


def path(result_id: str) -> Path:
    return workspace.folder("results") / result_id


def record(result_id: str) -> dict[str, Any] | None:
    """None unless the result is finished and undamaged. Large files are judged by their size."""
    return sealed(path(result_id))


def verified(result_id: str) -> dict[str, Any] | None:
    """For whoever is about to use the large files. A damaged result becomes unfinished."""
    folder = path(result_id)
    found = sealed(folder)
    if found and not _checked(folder, _stamps(folder), True):
        with suppress(OSError):
            (folder / RECORD).unlink()
        return None
    return found


def seal(folder: Path, details: dict[str, Any] | None = None) -> None:
    """Record what the folder holds, so that `sealed` notices any change."""
    files = [file for file in folder.iterdir() if file.is_file()]
    content = {key: value for key, value in (details or {}).items() if key != "checksums"}
    content["files"] = {file.name: file.stat().st_size for file in files}
    checksums = {file.name: _checksum(file) for file in files} | {RECORD: _own_checksum(content)}
    (folder / RECORD).write_text(json.dumps(content | {"checksums": checksums}))


def sealed(folder: Path) -> dict[str, Any] | None:
    try:
        found = _checked(folder, _stamps(folder), False)
    except OSError:
        return None
    return found and dict(found)


def _stamps(folder: Path) -> Stamps:
    with os.scandir(folder) as files:
        return tuple((file.name, file.stat().st_size, file.stat().st_ctime_ns) for file in files)


@lru_cache(maxsize=20_000)
def _checked(folder: Path, stamps: Stamps, reads_large_files: bool) -> dict[str, Any] | None:
    sizes = {name: size for name, size, _ in stamps}
    try:
        content = workspace.read_json(folder / RECORD)
        checksums = content.pop("checksums", {})
        is_whole = checksums.pop(RECORD, None) in (None, _own_checksum(content))
        is_whole &= all(sizes[name] == size for name, size in content["files"].items())
        read = (name for name in checksums if reads_large_files or sizes[name] < LARGE_BYTES)
        is_whole = is_whole and all(_checksum(folder / name) == checksums[name] for name in read)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return content if is_whole else None


def _own_checksum(content: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(content).encode())


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def is_finished(result_id: str) -> bool:
    return record(result_id) is not None


@contextmanager
def writing(result_id: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield a folder and a record to fill. The caller holds the lock of the result's job."""
    details: dict[str, Any] = {}
    with workspace.staged(path(result_id)) as draft:
        draft.mkdir()
        yield draft, details
        seal(draft, details)
        shutil.rmtree(path(result_id), ignore_errors=True)  # a damaged one


def disk_use(result_ids: set[str]) -> int:
    return sum(sum(found["files"].values()) for found in map(record, result_ids) if found)
