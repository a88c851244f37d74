"""How a study's results were made, in a form that names no place on this machine."""

from pathlib import PureWindowsPath
from typing import Any

from bioshift.analysis.compare.wording import counted, listed
from bioshift.analysis.results import About, CorpusUse, Making, ModelFacts
from bioshift.studies import adapted, store
from bioshift.studies.own_models import OWN
from bioshift.studies.study import Run, Study

SOFTWARE = ("bioshift", "python", "torch", "transformers", "scikit-learn")


def last_part(path: str) -> str:
    return PureWindowsPath(path).name  # which knows both kinds of slash


def public_name(study: Study, model: str) -> str:
    run = next(study.runs[cell.run] for cell in study.cells if cell.model == model)
    if run.architecture == "encoder" and run.checkpoint and run.checkpoint.is_local:
        typed = last_part(model.replace("/+", "+"))
        return typed if typed.strip(".~") else last_part(run.checkpoint.location)
    return last_part(model) if run.architecture.startswith(OWN) else model


def of_study(study: Study, names: dict[str, str]) -> Making:
    """`names` gives each model's public name."""
    runs = {cell.model: study.runs[cell.run] for cell in study.cells}
    origins = adapted.origins(runs)
    models = {names[model]: _model(run, origins.get(model), names) for model, run in runs.items()}
    rules = {part.corpus: part.rule for run in study.runs.values() for part in run.sources}
    rules |= {cell.part.corpus: cell.part.rule for cell in study.cells}
    corpora = {
        name: CorpusUse(info.title, info.credit, info.licence, info.documents, rules[info.id])
        for name, info in study.corpora.items()
    }
    records = filter(None, map(store.record, study.runs))
    machines = [facts for record in records if (facts := record.get("provenance"))]
    described = [facts for facts in machines if "processor" in facts] or machines
    versions = (f"{name} {facts[name]}" for name in SOFTWARE for facts in machines if name in facts)
    hardware = tuple(dict.fromkeys(map(_hardware, described)))
    return Making(models, corpora, hardware, tuple(dict.fromkeys(versions)))


def _model(run: Run, origin: adapted.Origin | None, names: dict[str, str]) -> ModelFacts:
    facts: dict[str, Any] = {"epochs": run.epochs, "lr": run.lr, "batch_size": run.batch_size}
    if run.architecture.startswith(OWN) and not (store.record(run.id) or {}).get("losses"):
        facts = {}  # it trained itself, so those settings may not have applied
    if source := run.checkpoint:
        facts["checkpoint"] = last_part(source.location) if source.is_local else source.location
        facts |= {"revision": source.revision, "layers": source.layers, "width": source.width}
    if origin:
        facts |= {"parent": names.get(origin.parent, last_part(origin.parent))}
        facts |= {"domain": origin.domain}
    return ModelFacts(run.architecture.partition(":")[0], run.recipe, **facts)


def _hardware(facts: dict[str, Any]) -> str:
    kind = "CPU" if facts.get("device", "cpu") == "cpu" else "GPU"
    if "processor" not in facts:
        return kind
    threads = f"{counted(facts['threads'], 'thread')}, " if kind == "CPU" else ""
    return f"{facts['processor']} {kind} ({threads}{facts['precision']})"


def label(about: About) -> str:
    """Its encoders, training size and hardware, which a reader needs to weigh its scores."""
    making, design = about.making, about.design
    if not making:
        return ""
    encoders = {
        facts.checkpoint: f"{model.partition('+')[0]} ({facts.layers} layers, {facts.width} wide)"
        for model, facts in making.models.items()
        if facts.architecture == "encoder"
    }
    size = f"at most {design.max_train:,} examples" if design.max_train else "all"
    parts = {
        "Encoders" if len(encoders) > 1 else "Encoder": listed([*encoders.values()]) or "none",
        "Training": f"{size} of each corpus, {counted(design.seeds, 'seed')}",
        "Hardware": listed(making.hardware) or "not recorded",
    }
    return " ".join(f"{name}: {text}." for name, text in parts.items())
