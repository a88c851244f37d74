"""How a study's results were made, in a form that names no place on this machine."""

from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from bioshift.corpora import library
from bioshift.models.names import ModelName
from bioshift.models.recipes import STANDARD
from bioshift.scoring.results import CorpusUse, ModelFacts, Provenance
from bioshift.storage import store
from bioshift.studies import adapted, corrections, training_text
from bioshift.studies.plan import followed_recipe
from bioshift.studies.runs import Run
from bioshift.studies.study import StudyPlan
from bioshift.tasks.relations import type_pairs
from bioshift.wording import counted

SOFTWARE = ("bioshift", "python", "torch", "transformers", "scikit-learn")


def last_part(path: str) -> str:
    return PureWindowsPath(path).name  # which knows both kinds of slash


def public_name(study: StudyPlan, model: str) -> str:
    """The model's name, with any path cut to its last part."""
    run = next(study.runs[cell.run] for cell in study.parts if cell.model == model)
    name = ModelName.parse(model)
    if run.spec.is_encoder and run.checkpoint and run.checkpoint.is_local:
        typed = last_part(name.source)
        source = typed if typed.strip(".~") else last_part(run.checkpoint.location)
        return str(name._replace(source=source))
    return last_part(model) if run.spec.is_users else model


def of_study(study: StudyPlan, names: dict[str, str] | None = None) -> Provenance:
    """How the study was made, from its runs' records. `names` renames the models."""
    runs: dict[str, dict[str, Run]] = {}
    for cell in study.cells:
        runs.setdefault(cell.model, {})[cell.run] = study.runs[cell.run]
    names, origins = names or {model: model for model in runs}, adapted.origins(runs)
    models = {}
    for model, own in runs.items():
        facts = _model(
            own, ModelName.parse(model).recipe or study.design.recipe, model in study.design.models
        )
        if origin := origins.get(model):
            parent = names.get(origin.parent, last_part(origin.parent))
            facts = replace(facts, parent=parent, domain=origin.domain)
        models[names[model]] = facts
    rules = {subset.corpus: subset.rule for run in study.runs.values() for subset in run.sources}
    rules |= {cell.subset.corpus: cell.subset.rule for cell in study.cells}
    for corpus_id in rules if study.task.relates_mentions else ():
        if any(document.candidates for document in library.load(corpus_id).documents):
            rules[corpus_id] = f"listed {rules[corpus_id]}"
    corpora = {
        name: CorpusUse(
            *(info.title, info.credit, info.licence, info.documents, rules[info.id]),
            study.task.relates_mentions and type_pairs.of(info.id).give_label_away,
            next((cell.subset.directed for cell in study.cells if cell.target == name), ()),
        )
        for name, info in study.corpora.items()
    }
    records = filter(None, map(store.record, study.runs))
    machines = [record["provenance"] for record in records if record.get("provenance")]
    described = [facts for facts in machines if "processor" in facts] or machines
    versions = (f"{name} {facts[name]}" for name in SOFTWARE for facts in machines if name in facts)
    hardware = tuple(dict.fromkeys(map(_hardware, described)))
    taggers = {c.tagger.run: study.runs[c.tagger.run] for c in study.parts if c.tagger}
    tagger = _model(taggers, STANDARD.name, False) if taggers else None
    software = tuple(dict.fromkeys(versions))
    return Provenance(models, corpora, hardware, software, _faults(study), tagger)


def _model(runs: dict[str, Run], recipe: str, was_asked_for: bool) -> ModelFacts:
    run, records = next(iter(runs.values())), store.records(runs)
    facts: dict[str, Any] = {}
    if run.checkpoint or any(record.get("losses") for record in records.values()):
        facts = {"lr": run.lr, "batch_size": run.batch_size}  # else it trained itself
    if facts and run.epochs:
        epochs = [each.epochs or 0 for each in runs.values()]
        facts |= {"epochs": min(epochs), "most_epochs": max(epochs)}
    if source := run.checkpoint:
        facts["checkpoint"] = last_part(source.location) if source.is_local else source.location
        facts |= {"revision": source.revision, "layers": source.layers, "width": source.width}
    if source and run.spec.is_encoder:
        is_known = training_text.is_known(source.location, source.revision)
        facts["has_known_text"] = is_known or not source.revision
    # Format 1 gave the fast recipe's rate to encoders that it could not freeze.
    followed = followed_recipe(run, run.recipe)
    if was_asked_for and run.spec.can_train and followed is STANDARD and recipe != STANDARD.name:
        facts["asked_recipe"] = recipe
    return ModelFacts(run.spec.name, followed.name, **facts)


def _faults(study: StudyPlan) -> tuple[str, ...]:
    used = {(cell.run, cell.subset) for cell in study.cells}
    used |= {(name, subset) for name, run in study.runs.items() for subset in run.sources}
    ours = ((study.runs[name], subset) for name, subset in used)
    lacking = {
        correction
        for run, subset in ours
        if run.spec.can_train
        for correction in corrections.lacking(run, subset)
    }
    return tuple(each.fault for name, each in corrections.CORRECTIONS.items() if name in lacking)


def _hardware(facts: dict[str, Any]) -> str:
    kind = "CPU" if facts.get("device", "cpu") == "cpu" else "GPU"
    if "processor" not in facts:
        return kind
    threads = f"{counted(facts['threads'], 'thread')}, " if kind == "CPU" else ""
    return f"{facts['processor']} {kind} ({threads}{facts['precision']})"
