"""Files, folders and archives as one list of files. Archives are read in memory, never unpacked."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from charset_normalizer import from_bytes

from bioshift.errors import UserError

MAX_BYTES = 1 << 30
MAX_FILES = 500_000
MAX_NESTING = 4  # a .tar.gz counts as two
# Annotated text shrinks 4 to 20 times, so only a bomb grows more than this.
MAX_EXPANSION, EXPANSION_ALLOWANCE = 200, 32 << 20
HEAD = 1 << 16
COMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError)


@dataclass(eq=False)
class File:
    path: PurePosixPath  # as the user knows it: from the name that they gave, through any archive
    data: bytes

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @cached_property
    def _decoded(self) -> str | None:
        encodings = ["utf_8", "utf_16", "cp1252"]
        matches = from_bytes(
            self.data, cp_isolation=encodings, threshold=10, preemptive_behaviour=False
        )
        # Its own ranking reads the Greek letters of valid UTF-8 as Windows-1252.
        match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
        is_binary = match is None or str(match).count("\0") > len(self.data) / 20
        return None if is_binary else str(match)

    @property
    def text(self) -> str:
        if self._decoded is None:
            raise UserError(
                f"{self.path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
            )
        return self._decoded

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise a format by; empty for a binary file."""
        return (self._decoded or "")[:HEAD].lstrip()

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines. Unlike `splitlines`, a form feed or U+2028 in the text ends none."""
        pattern = "([^\n]*)\n?" if "\n" in self.text else "([^\r]*)\r?"
        lines = (line[1].rstrip("\r") for line in re.finditer(pattern, self.text))
        return enumerate(lines, start=1)


def gather(paths: Iterable[Path]) -> list[File]:
    """Every visible file in or under `paths`, in order of name."""
    places = list(dict.fromkeys(map(_absolute, paths)))
    # Names start where the paths part, so that train/notes and test/notes stay apart.
    root = Path(os.path.commonpath([path.parent for path in places] or [Path()]))
    found = [
        (PurePosixPath(path.relative_to(root).as_posix()), path)
        for place in places
        for path in _on_disk(place)
    ]
    budget = _Budget(sum(path.stat().st_size for _, path in found))
    try:
        files = [File(name, path.read_bytes()) for name, path in found]
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return _unpack_all(files, budget)


def unpack(files: list[File]) -> list[File]:
    """As `gather`, for files that are already in memory, such as uploads."""
    visible = [file for file in files if not _hidden(file.path)]
    return _unpack_all(visible, _Budget(sum(len(file.data) for file in visible)))


class _Budget:
    """What the archives of one import may still expand to."""

    def __init__(self, size: int) -> None:
        if size > MAX_BYTES:
            raise UserError("The files hold over 1 GiB, the limit of one import. Import a part.")
        self.bytes = min(MAX_BYTES, EXPANSION_ALLOWANCE + MAX_EXPANSION * size)
        self.files = MAX_FILES

    def spend(self, name: PurePosixPath, size: int, files: int = 0) -> None:
        self.bytes -= size
        self.files -= files
        if self.bytes < 0 or self.files < 0:
            raise UserError(
                f"{name} expands past the limits of an import: 1 GiB, {MAX_FILES:,} files or "
                f"{MAX_EXPANSION} times its own size. Unpack it and import only the corpus."
            )

    def read(self, name: PurePosixPath, stream: IO[bytes]) -> bytes:
        content = io.BytesIO()
        while chunk := stream.read(1 << 20):
            self.spend(name, len(chunk))
            content.write(chunk)
        return content.getvalue()


def _absolute(path: Path) -> Path:
    if not path.expanduser().exists():
        raise UserError(f"There is no file or folder at {path}. Check the path.")
    return Path(os.path.normpath(path.expanduser().absolute()))


def _on_disk(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (inner for inner in path.rglob("*") if not _hidden(inner.relative_to(path)))
    return list(filter(Path.is_file, visible))


def _hidden(path: PurePath) -> bool:
    return any(
        (part.startswith((".", "~$")) and part != "..")
        or part.lower() in ("__macosx", "thumbs.db", "desktop.ini")
        for part in path.parts
    )


def _unpack_all(files: list[File], budget: _Budget) -> list[File]:
    unpacked = [inner for file in files for inner in _unpack(file, budget, depth=0)]
    return sorted(unpacked, key=lambda file: file.path.parts)


def _unpack(file: File, budget: _Budget, depth: int) -> Iterator[File]:
    try:
        members = _members(file, budget)
    except (*DAMAGE, tarfile.TarError, zipfile.BadZipFile) as error:
        raise UserError(
            f"Cannot open the archive {file.path}: {error}. Fetch it again, or unpack it yourself."
        ) from error
    if members is None:
        yield file
        return
    if depth == MAX_NESTING:
        raise UserError(
            f"{file.path} lies inside {MAX_NESTING} archives, which is the limit. Unpack it first."
        )
    for member in members:
        yield from _unpack(member, budget, depth + 1)


def _members(file: File, budget: _Budget) -> list[File] | None:
    """What an archive holds, or None for any other file."""
    stream, members = io.BytesIO(file.data), []
    for magic, module in COMPRESSORS.items():
        if file.data.startswith(magic):
            name = file.path.with_suffix("") if file.suffix else file.path
            return [File(name, budget.read(file.path, module.open(stream)))]

    def add(name: str, content: IO[bytes]) -> None:
        inner = PurePosixPath(name.replace("\\", "/").lstrip("/"))
        if not _hidden(inner):
            members.append(File(file.path / inner, budget.read(file.path, content)))

    if file.data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(stream) as archive:
            entries = archive.infolist()
            budget.spend(file.path, 0, len(entries))
            if "[Content_Types].xml" in archive.namelist():  # a workbook, which stays whole
                budget.spend(file.path, sum(entry.file_size for entry in entries))
                return None
            for entry in entries:
                if not entry.is_dir():
                    add(entry.filename, archive.open(entry))
        return members
    if file.data[257:262] == b"ustar":
        budget.bytes += len(file.data)  # its members take its place
        with tarfile.open(fileobj=stream, mode="r:") as tar:
            for member in tar:
                budget.spend(file.path, 0, 1)
                if member.isfile() and (content := tar.extractfile(member)):
                    add(member.name, content)
        return members
    return None
