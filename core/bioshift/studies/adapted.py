"""Encoders whose pre-training was continued here: their names and parents.

adapted/ID/            a folder that `transformers` loads, with `ABOUT`
adapted/names/KEY      a name and the id that it stands for
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.models import specs
from bioshift.models.encoders import SHORT_NAMES
from bioshift.models.names import ModelName

ABOUT = "adaptation.json"
NAME = re.compile(r"\w[\w.-]{0,79}")


def path(adapted_id: str) -> Path:
    return workspace.folder("adapted") / adapted_id


def find(name: str) -> Path | None:
    """The folder that a name stands for. Deleting the folder frees the name."""
    try:
        folder = path(workspace.read_json(_name_file(name))["id"])
    except FileNotFoundError:
        return None
    return folder if (folder / ABOUT).exists() else None


def names() -> list[str]:
    chosen = (workspace.read_json(file)["name"] for file in path("names").glob("*.json"))
    return sorted(filter(find, chosen))


def check_name(name: str, adapted_id: str | None = None) -> None:
    """Raise `UserError` for a name that is misspelt, built in, or taken by another id than this."""
    if not NAME.fullmatch(name):
        raise UserError(
            f"{name!r} cannot name a model. Use up to 80 letters, digits, hyphens and dots."
        )
    if name.casefold() in (*SHORT_NAMES, *specs.short_names(), specs.ENCODER.name):
        raise UserError(f"{name} is the name of a built-in model. Choose another.")
    if adapted_id and (folder := find(name)) and folder != path(adapted_id):
        raise UserError(
            f"{name} already names an encoder that was adapted from other text or settings. "
            f"Choose another name, or free this one by deleting {folder}."
        )


def give_name(name: str, adapted_id: str) -> None:
    path("names").mkdir(exist_ok=True)
    with FileLock(workspace.folder("locks") / "adapted-names"):
        check_name(name, adapted_id)
        workspace.write_json(_name_file(name), {"name": name, "id": adapted_id})


def _name_file(name: str) -> Path:
    return path("names") / f"{workspace.digest(name.casefold())}.json"


class Origin(NamedTuple):
    parent: str  # as it is spelled among the models that it is compared with, if it is one of them
    domain: str  # empty unless all its text came from corpora of one domain
    size: int  # layers x width²


def origins(models: Iterable[str]) -> dict[str, Origin]:
    """The origin of each model that is an adapted encoder, named or given as a folder."""
    parts = {model: ModelName.parse(model) for model in models}
    spelling = {(identity(name), recipe): model for model, (name, recipe) in parts.items()}
    found = {}
    for model, (name, recipe) in parts.items():
        if about := _about(name):
            parent = spelling.get(
                (about["parent_identity"], recipe), str(ModelName(about["parent"], recipe))
            )
            found[model] = Origin(parent, about["domain"], about["layers"] * about["width"] ** 2)
    return found


def _about(name: str) -> dict[str, Any] | None:
    try:
        return workspace.read_json((find(name) or Path(name).expanduser()) / ABOUT)
    except (OSError, ValueError, RuntimeError):
        return None


def identity(name: str) -> str:
    """The same for every spelling of one encoder."""
    unpinned = ModelName(name).base
    if short_name := SHORT_NAMES.get(unpinned.casefold()):
        return short_name
    if about := _about(name):
        return about["id"]
    try:
        return str(Path(name).expanduser().resolve(strict=True))
    except (OSError, ValueError, RuntimeError):
        return unpinned.casefold()
