"""Run -> model, trained afresh or read from the store."""

import inspect
import platform
import random
import sys
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.models.base import Model, StageReport
from bioshift.models.constant import Constant
from bioshift.models.recipes import RECIPES
from bioshift.storage import store
from bioshift.studies import checkpoints, corrections
from bioshift.studies.runs import Run
from bioshift.tasks import TASKS, examples
from bioshift.tasks.subsets import OWN_SUBWORDS
from bioshift.worker.machine import Machine
from bioshift.worker.own_model import users_class

LIBRARIES = ("bioshift", "torch", "transformers", "tokenizers", "scikit-learn", "numpy")


class Trained(NamedTuple):
    model: Model
    record: dict[str, Any]
    seen: set[str]  # the mentions that it trained on, for entities

    @property
    def by_word(self) -> bool:
        """Whether it tokenises new text a word at a time, as all encoders of format 1 did."""
        return self.record.get("by_word", True)

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        workspace.write_json(folder / "seen.json", sorted(self.seen))


def _untrained(run: Run, types: Sequence[str], machine: Machine, report: StageReport) -> Model:
    """Imports only what the run needs: torch takes seconds."""
    spec = run.spec
    if not spec.can_train:
        raise UserError("Only this system's predictions are here. Score its file again.")
    kind = users_class(run.architecture) if spec.is_users else spec.load(run.task)
    offered = {
        "run": run,
        "task": TASKS[run.task],
        "types": list(types),
        "paper": run.is_paper,
        "pretrained": run.checkpoint and checkpoints.pretrained(run.checkpoint),
        "corrections": run.sources[0].corrections,
    }
    wanted = inspect.signature(kind).parameters.keys() & spec.arguments
    make = partial(kind, **{name: offered[name] for name in wanted})
    random.seed(run.seed)
    np.random.seed(run.seed)
    if Model in kind.__mro__:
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
    adapter = RECIPES[run.recipe].adapters.get(run.task)
    trainer = resolve_name(adapter) if adapter else neural.Neural
    return trainer(make, run, types, device.choose(machine.device, machine.threads), report)


def train(run: Run, machine: Machine, report: StageReport) -> Trained:
    """Train the run's model, going on from its last saved epoch if it has one."""
    task = TASKS[run.task]
    data = examples.pooled(task, run.sources)
    is_learnable = _is_learnable(run, data)
    types = sorted({name for names in data.types for name in names})
    model = _untrained(run, types, machine, report) if is_learnable else Constant(task)
    model.fit(data)
    provenance = {name: version(name) for name in LIBRARIES} | {"python": platform.python_version()}
    record: dict[str, Any] = {"epochs": 0, "losses": [], "dev_scores": []}
    record |= {"examples": len(data), "types": types} | model.record()
    record["by_word"] = any(OWN_SUBWORDS in corrections.lacking(run, p) for p in run.sources)
    record["provenance"] = provenance | record.pop("hardware", {"device": "cpu"})
    return Trained(model, record, task.training_mentions(data))


def _is_learnable(run: Run, data: examples.Examples) -> bool:
    """A learning curve's small sample may not be, which is a result. Elsewhere it is a mistake."""
    lacking = TASKS[run.task].missing_class(data)
    if lacking and not all(subset.max_documents for subset in run.sources):
        raise UserError(
            f"The training split has no {lacking} to learn from. "
            "Train on more examples (--max-train), or run `bioshift corpus check`."
        )
    return not lacking


def load(run: Run, machine: Machine | None = None) -> Trained:
    """The run's stored model. Raises `UserError` if it has none, or that is damaged."""
    record = store.record(run.id, verify=True)
    if record is None or run.is_fold:
        raise UserError(
            "This model is not stored. Only finished transfer runs keep their weights; "
            "if this is one, they are missing or damaged, so resume its study."
        )
    model: Model = Constant(TASKS[run.task])
    if not record.get("constant"):
        model = _untrained(run, record["types"], machine or Machine(), lambda *_: None)
    model.load(store.path(run.id))
    return Trained(model, record, set(workspace.read_json(store.path(run.id) / "seen.json")))
