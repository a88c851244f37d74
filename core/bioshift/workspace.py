"""Where bioshift keeps its files, and how it writes them so that a crash loses nothing."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from bioshift.errors import UserError

FORMAT = 1
OWNER_ONLY = 0o700


def checkout() -> Path | None:
    """The repository that this package runs from, or None when it is installed."""
    source_root = Path(__file__).resolve().parents[1]
    repository = source_root.parent
    return repository if source_root.name == "core" and (repository / "app.py").exists() else None


def home() -> Path:
    if named := os.environ.get("BIOSHIFT_HOME"):
        return Path(named).expanduser().absolute()
    repository = checkout()
    return repository / "cache" if repository else user_data_path("bioshift")


def folder(name: str) -> Path:
    """A top-level folder of the workspace, which only its owner can enter."""
    return _open_folder(home(), name)


@cache
def _open_folder(root: Path, name: str) -> Path:
    marker, path = root / "workspace.json", root / name
    try:
        if not marker.exists():
            root.mkdir(mode=OWNER_ONLY, parents=True, exist_ok=True)
            write_json(marker, {"format": FORMAT})
        elif (found := read_json(marker)["format"]) > FORMAT:
            raise UserError(
                f"The workspace at {root} has format {found}, from a newer bioshift; this one "
                f"reads up to {FORMAT}. Upgrade bioshift, or set BIOSHIFT_HOME to another folder."
            )
        path.mkdir(mode=OWNER_ONLY, exist_ok=True)
        if path.stat().st_mode & 0o077:  # a copy or an unzip opens it to other accounts
            path.chmod(OWNER_ONLY)
    except (OSError, ValueError, KeyError) as error:
        raise UserError(
            f"Cannot open the workspace at {root}: {error}. "
            "Set BIOSHIFT_HOME to a folder that you can write to."
        ) from error
    return path


def digest(value: Any) -> str:
    """An id for a JSON value, which depends on its content alone."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    with staged(path) as draft:
        draft.write_text(json.dumps(value))


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it appears at `destination` whole or not at all.

    A file replaces its destination. A folder never does: folders are named by their content, so
    one that another process has just put there is the same.
    """
    scratch = Path(tempfile.mkdtemp(prefix=".draft-", dir=destination.parent))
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
