"""Loads a user's own `Model` or `Network`."""

import inspect
import sys
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from bioshift.errors import UserError
from bioshift.models.base import Model
from bioshift.studies import own_models

METHODS = ("fit", "predict", "save", "load")


def users_class(architecture: str) -> Any:
    """Runs the workspace's copy of the file, and gives the class that the run names."""
    file, name = own_models.source(architecture)
    spec = spec_from_file_location(file.stem, file)
    assert spec and spec.loader
    module = sys.modules[file.stem] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise UserError(
            f"The file of {name} failed as it was imported: {type(error).__name__}: {error}. "
            "It may import installed packages, but not files beside it."
        ) from error
    if not inspect.isclass(kind := getattr(module, name, None)):
        raise UserError(f"The model's file defines no class {name}. Check the name.")
    # Model's own save and load do nothing, which would later score an untrained model.
    missing = [
        method for method in METHODS if getattr(kind, method, None) is getattr(Model, method)
    ]
    if missing:
        raise UserError(f"{name} lacks {', '.join(missing)}. A Model needs all four.")
    return kind
