"""Run -> model, trained afresh or read from the store."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.models.base import Model, Report
from bioshift.models.constant import Constant
from bioshift.storage import store
from bioshift.studies import corrections
from bioshift.studies.catalogue import ARCHITECTURES
from bioshift.studies.study import Run
from bioshift.tasks import examples
from bioshift.tasks.entities import tagging
from bioshift.tasks.subsets import OWN_SUBWORDS, PRECISE_DICTIONARY
from bioshift.worker.launch import Machine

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


def _untrained(run: Run, types: Sequence[str], machine: Machine, report: Report) -> Model:
    """Imports only what the run needs: torch takes seconds."""
    if run.architecture == "dictionary":
        from bioshift.models.dictionary import Dictionary

        return Dictionary(types, PRECISE_DICTIONARY in run.sources[0].corrections)
    if run.architecture not in ARCHITECTURES:
        from bioshift.worker import own_model

        return own_model.untrained(run, types, machine, report)
    if not ARCHITECTURES[run.architecture].neural:
        from bioshift.models.linear import Linear

        return Linear(reads_words=run.architecture == "linear")
    from bioshift.training import device, neural

    kind = neural.Neural
    if run.recipe == "transfer":
        from bioshift.training.recipes.transfer_entities import EntityTransfer
        from bioshift.training.recipes.transfer_relations import RelationTransfer

        kind = RelationTransfer if run.task == "relations" else EntityTransfer
    return kind(run, types, device.choose(machine.device, machine.threads), report)


def train(run: Run, machine: Machine, report: Report) -> Trained:
    data = examples.pooled(run.task, run.sources)
    is_learnable = _is_learnable(run, data)
    types = sorted({name for names in data.types for name in names})
    model = _untrained(run, types, machine, report) if is_learnable else Constant(run.task)
    model.fit(data)
    provenance = {name: version(name) for name in LIBRARIES} | {"python": platform.python_version()}
    record: dict[str, Any] = {"epochs": 0, "losses": [], "dev_scores": []}
    record |= {"examples": len(data), "types": types} | model.record()
    record["by_word"] = any(OWN_SUBWORDS in corrections.lacking(run, p) for p in run.sources)
    record["provenance"] = provenance | record.pop("hardware", {"device": "cpu"})
    seen = tagging.surface_forms(data.spans, data.words) if run.task == "entities" else []
    return Trained(model, record, set(seen))


def _is_learnable(run: Run, data: examples.Examples) -> bool:
    """A learning curve's small sample may not be, which is a result. Elsewhere it is a mistake."""
    lacking = ""
    if run.task == "entities" and not data.spans.expressible.any():
        lacking = "mention"
    if run.task == "relations" and data.table.gold.nunique() < 2:
        lacking = "unrelated pair" if data.table.gold.any() else "related pair"
    if lacking and not all(subset.max_documents for subset in run.sources):
        raise UserError(
            f"The training split has no {lacking} to learn from. "
            "Train on more examples (--max-train), or run `bioshift corpus check`."
        )
    return not lacking


def load(run: Run, machine: Machine | None = None) -> Trained:
    record = store.verified(run.id)
    if record is None or run.is_fold:
        raise UserError(
            "This model is not stored. Only finished transfer runs keep their weights; "
            "if this is one, they are missing or damaged, so resume its study."
        )
    model: Model = Constant(run.task)
    if not record.get("constant"):
        model = _untrained(run, record["types"], machine or Machine(), lambda *_: None)
    model.load(store.path(run.id))
    return Trained(model, record, set(workspace.read_json(store.path(run.id) / "seen.json")))
