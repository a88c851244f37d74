"""Where bioshift keeps its files, and how it writes them so that a crash loses nothing."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from bioshift.errors import UserError

FORMAT = 1
OWNER_ONLY = 0o700
FOLDERS_WITH_TEXT = ("corpora", "results", "studies", "work")
DRAFT = ".draft-"
ABANDONED_SECONDS = 3600


def checkout() -> Path | None:
    """The repository that this package runs from, or None when it is installed."""
    source_root = Path(__file__).resolve().parents[1]
    repository = source_root.parent
    return repository if source_root.name == "core" and (repository / "app.py").exists() else None


def home() -> Path:
    """The workspace: BIOSHIFT_HOME, or else a checkout's cache/ or the user's data folder."""
    if named := os.environ.get("BIOSHIFT_HOME"):
        return Path(named).expanduser().absolute()
    repository = checkout()
    return repository / "cache" if repository else user_data_path("bioshift")


def folder(name: str) -> Path:
    """A top-level folder of the workspace, which only its owner can enter."""
    path = _open_folder(home(), name)
    if not path.is_dir():  # emptied while the dashboard runs
        _open_folder.cache_clear()
        return _open_folder(home(), name)
    return path


@cache
def _open_folder(root: Path, name: str) -> Path:
    try:
        is_ours_alone = _open(root).get("ours_alone")
        (root / name).mkdir(mode=OWNER_ONLY, exist_ok=True)
        # A copy or an unzip opens folders to other accounts. One that had other files in it
        # before it became a workspace is the user's to arrange.
        private = [root / each for each in (name, *FOLDERS_WITH_TEXT)]
        for path in [root, *private] if is_ours_alone else private:
            if path.is_dir() and path.stat().st_mode & 0o077:
                path.chmod(OWNER_ONLY)
    except OSError as error:
        raise UserError(
            f"Cannot open the workspace at {root}: {error.strerror}. "
            "Set BIOSHIFT_HOME to a folder that you can write to."
        ) from error
    return root / name


def _open(root: Path) -> dict[str, Any]:
    marker = root / "workspace.json"
    if not marker.exists():
        root.mkdir(mode=OWNER_ONLY, parents=True, exist_ok=True)
        others = {file.name for file in root.glob("[!.]*")} - {"README.md", marker.name}
        if not marker.exists():
            write_json(marker, {"format": FORMAT, "ours_alone": not others})
    try:
        facts = read_json(marker)
        is_newer = facts["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{marker} is damaged. If this release of bioshift made the workspace, "
            "delete that one file, and it is written again."
        ) from error
    if is_newer:
        raise UserError(
            f"The workspace at {root} has format {facts['format']}, from a newer bioshift; this "
            f"one reads up to {FORMAT}. Upgrade bioshift, or set BIOSHIFT_HOME to another folder."
        )
    return facts


def digest(value: Any) -> str:
    """An id for a JSON value, which depends on its content alone."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    with staged(path) as draft:
        draft.write_text(json.dumps(value))


def remembered(kind: str, key: Any, compute: Callable[[], Any]) -> Any:
    """A JSON value that depends on `key` alone, computed once for a workspace."""
    with suppress(OSError, ValueError):
        return read_json(home() / kind / digest(key))
    value = compute()
    with suppress(OSError, UserError):  # a workspace that cannot be written to can still be read
        write_json(folder(kind) / digest(key), value)
    return value


def write_file(path: Path, data: bytes) -> None:
    with staged(path) as draft:
        draft.write_bytes(data)


def remove_folder(path: Path) -> None:
    """Delete a folder, if it exists. Raises OSError if any of it stays."""
    with suppress(FileNotFoundError):
        shutil.rmtree(path)


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it appears at `destination` whole or not at all.

    A file replaces its destination. A folder never does: folders are named by their content, so
    one that another process has just put there is the same.
    """
    scratch = Path(tempfile.mkdtemp(prefix=_draft_prefix(destination), dir=destination.parent))
    draft = scratch / destination.name
    try:
        yield draft
        try:
            draft.replace(destination)
        except OSError:
            if not (draft.is_dir() and destination.is_dir()):
                raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _draft_prefix(destination: Path) -> str:
    return f"{DRAFT}{digest(destination.name)[:12]}-"


def discard_drafts(destination: Path) -> None:
    """Remove what killed writers left. The caller's lock must keep living ones out."""
    for draft in destination.parent.glob(f"{_draft_prefix(destination)}*"):
        shutil.rmtree(draft, ignore_errors=True)


def discard_abandoned_drafts() -> None:
    """Remove drafts that are over an hour old, where no lock says whether their writer lives."""
    folders = [home() / name for name in FOLDERS_WITH_TEXT]
    inner = [sub for top in folders if top.name != "results" for sub in top.glob("*/")]
    for draft in [draft for each in (*folders, *inner) for draft in each.glob(f"{DRAFT}*")]:
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(draft)
