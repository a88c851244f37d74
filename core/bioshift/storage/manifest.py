"""A folder's record of each file's size, time and checksum, by which any damage is noticed."""

import json
import os
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

from bioshift import workspace

RECORD = "result.json"
LARGE_BYTES = 2**24  # a page that lists runs must not read gigabytes of weights

Manifest = dict[str, Any]  # shared between callers, who must not change it
Stamps = tuple[tuple[str, int, int], ...]  # each file's name, size and time of last change


def write(folder: Path, details: Manifest | None = None) -> None:
    """Record the folder's files as they are now, with any `details`."""
    stamps = _stamps(str(folder))
    content = {key: value for key, value in (details or {}).items() if "checksum" not in key}
    content["files"] = {name: size for name, size, _ in stamps}
    content["times"] = {name: time for name, _, time in stamps}
    checksums = {name: _checksum(folder / name) for name in content["files"]}
    checksums[RECORD] = _own_checksum(content)
    (folder / RECORD).write_text(json.dumps(content | {"checksums": checksums}))


def read(folder: Path | str, verify: bool = False) -> Manifest | None:
    """The folder's manifest, or None if the folder is missing or damaged.

    For a listing, a file is judged by its size if it is large or untouched, and the answer holds
    until the folder's entries change or `refresh` is called. Whoever is about to use the files
    asks to `verify` them all; a folder that fails only then loses its manifest.
    """
    try:
        if not verify:
            return _listed(str(folder), os.stat(folder).st_ctime_ns)  # noqa: PTH116
        stamps = _stamps(str(folder))
        if not (found := _checked(str(folder), stamps, True)):
            refresh()
            if _checked(str(folder), stamps, False):
                Path(folder, RECORD).unlink()
        return found
    except OSError:
        return None


def refresh() -> None:
    """Look into every folder again, since a file can be damaged in place."""
    _listed.cache_clear()


@lru_cache(maxsize=50_000)
def _listed(folder: str, _changed: int) -> Manifest | None:
    return _checked(folder, _stamps(folder), False)


@lru_cache(maxsize=50_000)
def _checked(folder: str, stamps: Stamps, verify: bool) -> Manifest | None:
    sizes = {name: size for name, size, _ in stamps}
    try:
        content = workspace.read_json(Path(folder, RECORD))
        checksums, times = content.pop("checksums", {}), content.get("times", {})
        own = _own_checksum(content)
        suspect = (
            name
            for name, size, time in stamps
            if name in checksums and (verify or (time != times.get(name) and size < LARGE_BYTES))
        )
        is_whole = (
            checksums.pop(RECORD, own) == own
            and all(sizes[name] == size for name, size in content["files"].items())
            and all(_checksum(Path(folder, name)) == checksums[name] for name in suspect)
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return content | {"checksums": checksums, "checksum": own} if is_whole else None


def _stamps(folder: str) -> Stamps:
    with os.scandir(folder) as files:
        facts = [(file.name, file.stat()) for file in files if file.is_file()]
    # A copy can keep `mtime`, and on Windows `ctime` is the time of creation.
    return tuple([(name, f.st_size, f.st_ctime_ns + f.st_mtime_ns) for name, f in facts])


def _own_checksum(content: Manifest) -> int:
    return zlib.crc32(json.dumps(content).encode())


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
