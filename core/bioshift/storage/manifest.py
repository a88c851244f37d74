"""A record in a folder of each file's size, time and checksum, by which any change is noticed."""

import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from bioshift import workspace

RECORD = "result.json"
LARGE_BYTES = 2**24  # a page that lists runs must not read gigabytes of weights

Manifest = dict[str, Any]  # shared between callers, who must not change it
Stamps = tuple[tuple[str, int, int], ...]  # each file's name, size and time of last change


def seal(folder: Path, details: Manifest | None = None) -> None:
    stamps = _stamps(str(folder))
    content = {key: value for key, value in (details or {}).items() if "checksum" not in key}
    content["files"] = {name: size for name, size, _ in stamps}
    content["times"] = {name: time for name, _, time in stamps}
    checksums = {name: _checksum(folder / name) for name in content["files"]}
    checksums[RECORD] = _own_checksum(content)
    (folder / RECORD).write_text(json.dumps(content | {"checksums": checksums}))


def sealed(folder: Path | str) -> Manifest | None:
    """The record, if the folder is as it says. A file is judged by its size if it is large, or if
    nothing has touched it since it was sealed."""
    try:
        return _checked(str(folder), _stamps(str(folder)))
    except OSError:
        return None


def verified(folder: Path | str) -> Manifest | None:
    """Reads every file. If one is damaged, the folder loses its seal."""
    with suppress(FileNotFoundError):
        if (found := sealed(folder)) and _all_match(str(folder), _stamps(str(folder))):
            return found
        if found:
            with suppress(OSError):
                Path(folder, RECORD).unlink()
    return None


def _stamps(folder: str) -> Stamps:
    with os.scandir(folder) as files:
        facts = [(file.name, file.stat()) for file in files if file.is_file()]
    # A copy can keep `mtime`, and on Windows `ctime` is the time of creation.
    return tuple([(name, f.st_size, f.st_ctime_ns + f.st_mtime_ns) for name, f in facts])


@lru_cache(maxsize=50_000)
def _checked(folder: str, stamps: Stamps) -> Manifest | None:
    sizes = {name: size for name, size, _ in stamps}
    try:
        content = workspace.read_json(Path(folder, RECORD))
        checksums = content.pop("checksums", {})
        own = _own_checksum(content)
        is_whole = checksums.pop(RECORD, own) == own
        is_whole &= all(sizes[name] == size for name, size in content["files"].items())
        touched = (name for name, _, time in stamps if time != content.get("times", {}).get(name))
        read = (name for name in touched if sizes[name] < LARGE_BYTES)
        is_whole = is_whole and _match(folder, checksums, read)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return content | {"checksums": checksums, "checksum": own} if is_whole else None


@lru_cache(maxsize=50_000)
def _all_match(folder: str, stamps: Stamps) -> bool:
    found = _checked(folder, stamps)
    return found is not None and _match(folder, found["checksums"], found["files"])


def _match(folder: str, checksums: dict[str, int], names: Iterable[str]) -> bool:
    return all(_checksum(Path(folder, n)) == checksums[n] for n in names if n in checksums)


def _own_checksum(content: Manifest) -> int:
    return zlib.crc32(json.dumps(content).encode())


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
