"""Files that a user names. One replaces only bioshift's own output, and never widens access."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from platformdirs import user_state_path

from bioshift import workspace
from bioshift.errors import UserError, is_full_disk

PRIVATE = 0o600
HEAD = 1024  # bytes


class OutputKind(NamedTuple):
    name: str
    is_private: bool = True  # it holds corpus text or document ids
    signature: bytes = b"(?!)"  # how any such file starts, for kinds that nobody edits by hand


CORPUS, PREDICTIONS = OutputKind("an exported corpus"), OutputKind("predictions")
STUDY_FILE = OutputKind("a study file", False)
REPORT = OutputKind(
    "a report", False, rb"(?s)\s*<!doctype html>.*default-src 'none'; script-src 'uns"
)
PACK = OutputKind("a pack", False, rb"(?s)PK\x03\x04.{26}format\.json")


def check(path: Path, kind: OutputKind, overwrite: bool = False) -> None:
    """Refuse a place that `writing` would refuse, before any work is spent."""
    if not path.parent.is_dir():
        raise UserError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    if not path.exists():
        return
    if not path.is_file():
        raise UserError(f"Cannot write {path}: it is not an ordinary file. Name a file.")
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise UserError(f"{path} is read-only, and was left as it is. Name another file.")
    if not (overwrite or _holds_nothing_to_lose(path, kind)):
        raise UserError(
            f"{path} exists, and is not {kind.name} as bioshift last wrote it, so it was left as "
            "it is. Name another file, or replace it with --overwrite."
        )


@contextmanager
def writing(path: Path, kind: OutputKind, overwrite: bool = False) -> Iterator[BinaryIO]:
    """The file appears whole or not at all. A private one is for its owner alone."""
    check(path, kind, overwrite)
    target = path.resolve()  # a link stays one
    try:
        workspace.discard_drafts(target)
        with workspace.staged(target) as draft:
            with draft.open("wb") as file:
                yield file
            draft.chmod(_mode(draft, target) & (PRIVATE if kind.is_private else 0o777))
    except OSError as error:
        if is_full_disk(error):
            raise UserError(f"Cannot write {path}: the disk is full. Free some space.") from error
        raise UserError(
            f"Cannot write {path}: {error.strerror}. Name a file in a folder you can write to."
        ) from error
    with suppress(OSError):  # without the mark, replacing it only takes --overwrite
        _mark_file(target).parent.mkdir(workspace.OWNER_ONLY, parents=True, exist_ok=True)
        _mark_file(target).write_text(_mark(target, kind))


def write(path: Path, data: bytes, kind: OutputKind, overwrite: bool = False) -> None:
    with writing(path, kind, overwrite) as file:
        file.write(data)


def _holds_nothing_to_lose(path: Path, kind: OutputKind) -> bool:
    with path.open("rb") as file:
        head = file.read(HEAD)
    if not head or re.match(kind.signature, head):
        return True
    mark = _mark_file(path.resolve())
    return mark.is_file() and mark.read_text() == _mark(path, kind)


def _mark_file(path: Path) -> Path:
    """Outside the workspace, since a script may make a new one each time."""
    return user_state_path("bioshift-outputs") / workspace.digest(str(path))


def _mark(path: Path, kind: OutputKind) -> str:
    with path.open("rb") as file:
        return workspace.digest([kind.name, hashlib.file_digest(file, "sha256").hexdigest()])


def _mode(draft: Path, target: Path) -> int:
    """That of the file being replaced, less its group's rights if the group changes."""
    new = draft.stat()
    old = target.stat() if target.exists() else new
    return old.st_mode if old.st_gid == new.st_gid else old.st_mode & ~stat.S_IRWXG
