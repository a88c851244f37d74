"""A study as a file that repeats it, with each Hub model pinned to the revision that was used."""

import json
from dataclasses import replace
from pathlib import Path

from bioshift.models.encoders import DEFAULT_VECTORS
from bioshift.models.names import ModelName
from bioshift.studies import adapted, checkpoints
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.design import read_design
from bioshift.studies.plan import plan
from bioshift.studies.study import StudyPlan


def to_toml(study: StudyPlan) -> str:
    """The text of a study file that repeats the study."""
    design = study.design
    runs = {cell.model: study.runs[cell.run] for cell in study.cells}
    models, vectors = [], design.vectors
    notes = [("corpus", name, corpus.id) for name, corpus in study.corpora.items()]
    for model in design.models:
        spec, checkpoint, name = runs[model].spec, runs[model].checkpoint, ModelName.parse(model)
        if not spec.can_train:
            continue
        if checkpoint and spec.is_encoder:
            name = _pinned(name, checkpoint)
        elif checkpoint:
            vectors = str(_pinned(ModelName(design.vectors or DEFAULT_VECTORS), checkpoint))
        if checkpoint and checkpoint.is_local:
            notes.append(("files", checkpoint.location, checkpoint.revision))
        models.append(str(name))
    entities = design.entities
    tagger = next((study.runs[cell.tagger.run] for cell in study.parts if cell.tagger), None)
    if entities and tagger and tagger.checkpoint:
        entities = str(_pinned(ModelName.parse(entities), tagger.checkpoint))
    comments = [f"Study {study.id}. Repeat it with `bioshift run FILE`. It was made from:"]
    comments += [f"  {kind} {json.dumps(name)}, content {id_}" for kind, name, id_ in notes]
    heading = "".join(f"# {line}\n" for line in dict.fromkeys(comments))
    return (
        heading
        + replace(design, models=tuple(models), vectors=vectors, entities=entities).to_toml()
    )


def _pinned(name: ModelName, checkpoint: Checkpoint) -> ModelName:
    if checkpoint.is_local:  # a relative path would mean something else from another folder
        return name if adapted.find(name.source) else name._replace(source=checkpoint.location)
    return name.at(checkpoint.revision) if checkpoint.revision else name


def plan_file(path: Path) -> StudyPlan:
    """The study that a TOML file describes, planned but not stored.

    A commit pins its model but is dropped from the name, unless it tells two models apart.
    """
    design = read_design(path)
    models, vectors = list(map(ModelName.parse, design.models)), ModelName(design.vectors or "")
    tagger = ModelName.parse(design.entities or "")
    pins = {name.without_commit().source: name.source for name in (*models, vectors, tagger)}
    if len(pins) < len({name.source for name in (*models, vectors, tagger)}):
        return plan(design)
    bare = vectors.without_commit().source
    unpinned = replace(
        design,
        models=tuple(str(name.without_commit()) for name in models),
        vectors=None if bare in ("", DEFAULT_VECTORS) else bare,
        entities=str(tagger.without_commit()) or None,
    )
    return plan(unpinned, lambda name: checkpoints.resolve(pins.get(name, name)))
