"""A user's own architecture, named `path/to/file.py:Class`. Only a worker runs its code.

Planning keeps a copy of the file under its hash, so a stored model outlives edits to the file.
"""

import hashlib
from pathlib import Path

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.models.names import ModelName
from bioshift.models.specs import OWN


def architecture(name: ModelName) -> str | None:
    """The run's architecture, after keeping a copy of the file. None for any other model."""
    if not name.users_class:
        if name.source.endswith(".py"):
            raise UserError(f"Name the class too, as in {name.source}:MyModel.")
        return None
    path, kind = name.users_class
    file = Path(path).expanduser()
    try:
        code = file.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read the model file {file}: {error.strerror}.") from error
    workspace.write_file(_copy(_hash(code)), code)
    return f"{OWN.name}:{_hash(code)}:{kind}"


def source(architecture: str) -> tuple[Path, str]:
    """The copy of the file, and the name of the class."""
    _, digest, kind = architecture.split(":")
    file = _copy(digest)
    if not file.is_file() or _hash(file.read_bytes()) != digest:
        raise UserError(f"The workspace's copy of {kind}'s file is damaged. Make the study again.")
    return file, kind


def is_copy(file: Path) -> bool:
    return file.parent == workspace.home() / "own-models"


def _hash(code: bytes) -> str:
    return hashlib.sha256(code).hexdigest()[:20]


def _copy(digest: str) -> Path:
    return workspace.folder("own-models") / f"model_{digest}.py"
