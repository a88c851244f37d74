"""A user's own architecture, named `path/to/file.py:Class`. Only a worker runs its code.

Planning keeps a copy of the file under its hash, so a stored model outlives edits to the file.
"""

import hashlib
import re
from pathlib import Path

from bioshift import workspace
from bioshift.errors import UserError

NAME = re.compile(r"(?P<file>.+\.py):(?P<kind>\w+)")
OWN = "own:"  # a run's architecture is then own:HASH:Class
EXTERNAL = "given:"  # or given:HASH, for a system of which we have only the predictions


def architecture(name: str) -> str | None:
    """None if the name is not of this form."""
    if not (named := NAME.fullmatch(name)):
        if name.endswith(".py"):
            raise UserError(f"Name the class too, as in {name}:MyModel.")
        return None
    file = Path(named["file"]).expanduser()
    try:
        code = file.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read the model file {file}: {error.strerror}.") from error
    workspace.write_file(_copy(_hash(code)), code)
    return f"{OWN}{_hash(code)}:{named['kind']}"


def source(architecture: str) -> tuple[Path, str]:
    """The copy of the file, and the name of the class."""
    _, digest, kind = architecture.split(":")
    file = _copy(digest)
    if not file.is_file() or _hash(file.read_bytes()) != digest:
        raise UserError(f"The workspace's copy of {kind}'s file is damaged. Make the study again.")
    return file, kind


def _hash(code: bytes) -> str:
    return hashlib.sha256(code).hexdigest()[:20]


def _copy(digest: str) -> Path:
    return workspace.folder("own-models") / f"model_{digest}.py"
