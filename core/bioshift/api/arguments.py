"""What the API's functions share: reading their arguments, and warning their caller."""

import sys
import traceback
import warnings
from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from bioshift.errors import UserError
from bioshift.worker.machine import Machine

FileName = str | PathLike[str]
Names = str | Sequence[str]


def take_machine(settings: dict[str, Any]) -> Machine:
    """Takes its own out of the settings."""
    return Machine(**{f.name: settings.pop(f.name) for f in fields(Machine) if f.name in settings})


def check_choice(what: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise UserError(f"There is no {what} {name!r}. Choose from {', '.join(known)}.")


def warn(notes: Sequence[str]) -> None:
    """At the caller's own line, however many frames of ours lie between."""
    frames = enumerate(traceback.walk_stack(sys._getframe()), start=1)
    ours = ("bioshift.api.", "contextlib")
    names = ((n, frame.f_globals.get("__name__", "")) for n, (frame, _) in frames)
    level = next((n for n, name in names if not name.startswith(ours)), 1)
    for note in notes:
        warnings.warn(note, stacklevel=level)


def as_list(paths: FileName | Sequence[FileName]) -> list[str]:
    return [str(one) for one in ([paths] if isinstance(paths, str | PathLike) else paths)]


def as_path(file: FileName) -> Path:
    return Path(file).expanduser()


def as_paths(paths: FileName | Sequence[FileName]) -> list[Path]:
    return list(map(as_path, as_list(paths)))
