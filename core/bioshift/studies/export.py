"""A study as a file that repeats it, with each Hub model pinned to the revision that was used."""

import json
import re
from dataclasses import replace
from pathlib import Path

from bioshift.studies import adapted, catalogue, checkpoints
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.design import read_design
from bioshift.studies.own_models import EXTERNAL
from bioshift.studies.plan import plan, split_recipe
from bioshift.studies.study import StudyPlan

PIN = re.compile(r"@[0-9a-f]{40}(?=$|\+)")


def to_toml(study: StudyPlan) -> str:
    design = study.design
    runs = {cell.model: study.runs[cell.run] for cell in study.cells}
    models, vectors = [], design.vectors
    notes = [("corpus", name, corpus.id) for name, corpus in study.corpora.items()]
    for model in design.models:
        if runs[model].architecture.startswith(EXTERNAL):  # nothing here can train it
            continue
        checkpoint, pinned = runs[model].checkpoint, model
        if checkpoint and runs[model].architecture == "encoder":
            name = split_recipe(model)[0]
            pinned = _pinned(name, checkpoint) + model.removeprefix(name)
        elif checkpoint:
            vectors = _pinned(design.vectors or catalogue.DEFAULT_VECTORS, checkpoint)
        if checkpoint and checkpoint.is_local:
            notes.append(("files", checkpoint.location, checkpoint.revision))
        models.append(pinned)
    comments = [f"Study {study.id}. Repeat it with `bioshift run FILE`. It was made from:"]
    comments += [f"  {kind} {json.dumps(name)}, content {id_}" for kind, name, id_ in notes]
    heading = "".join(f"# {line}\n" for line in dict.fromkeys(comments))
    return heading + replace(design, models=tuple(models), vectors=vectors).to_toml()


def _pinned(name: str, checkpoint: Checkpoint) -> str:
    if checkpoint.is_local:  # a relative path would mean something else from another folder
        return name if adapted.find(name) else checkpoint.location
    return f"{name.partition('@')[0]}@{checkpoint.revision}" if checkpoint.revision else name


def plan_file(path: Path) -> StudyPlan:
    """A commit pins its model but is dropped from the name, unless it tells two models apart."""
    design = read_design(path)
    names = {split_recipe(model)[0] for model in design.models} | {design.vectors or ""}
    pins = {PIN.sub("", name): name for name in names}
    if len(pins) < len(names):
        return plan(design)
    vectors = PIN.sub("", design.vectors or catalogue.DEFAULT_VECTORS)
    unpinned = replace(
        design,
        models=tuple(PIN.sub("", model) for model in design.models),
        vectors=None if vectors == catalogue.DEFAULT_VECTORS else vectors,
    )
    return plan(unpinned, lambda name: checkpoints.resolve(pins.get(name, name)))
