"""Builds a user's own `Model`, or puts their `Network` in the training loop."""

import inspect
import random
import sys
from collections.abc import Sequence
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

import numpy as np

from bioshift.errors import UserError
from bioshift.models.base import Model, Report
from bioshift.studies import own_models
from bioshift.studies.study import Run
from bioshift.worker.launch import Machine

METHODS = ("fit", "predict", "save", "load")


def untrained(run: Run, types: Sequence[str], machine: Machine, report: Report) -> Model:
    if run.architecture.startswith(own_models.EXTERNAL):
        raise UserError("Only this system's predictions are here. Score its file again.")
    kind = _class(run.architecture)
    offered = {"run": run, "types": list(types)}
    wanted = inspect.signature(kind).parameters
    make = partial(kind, **{name: value for name, value in offered.items() if name in wanted})
    random.seed(run.seed)
    np.random.seed(run.seed)
    if Model in kind.__mro__:
        # Model's own save and load do nothing, which would later score an untrained model.
        if missing := [name for name in METHODS if getattr(kind, name) is getattr(Model, name)]:
            raise UserError(f"{kind.__name__} lacks {', '.join(missing)}. A Model needs all four.")
        if torch := sys.modules.get("torch"):
            torch.manual_seed(run.seed)
        return make()
    from bioshift.models.network import Network
    from bioshift.training import device, neural

    if not issubclass(kind, Network):
        raise UserError(
            f"{kind.__name__} must subclass bioshift.models.base.Model or "
            "bioshift.models.network.Network."
        )
    return neural.Own(make, run, types, device.choose(machine.device, machine.threads), report)


def _class(architecture: str) -> Any:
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
    return kind
