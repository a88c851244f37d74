"""Design -> study: every run and cell, with an id from its content."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import msgspec

from bioshift import workspace
from bioshift.corpora import library
from bioshift.corpora.model import CorpusInfo
from bioshift.errors import UserError
from bioshift.studies import catalogue, checkpoints, corrections, curve, own_models, steps
from bioshift.studies.design import CHOICES, Design
from bioshift.studies.study import POOL, Cell, Run, StudyPlan, evaluation_id
from bioshift.studies.type_mapping import shared_types
from bioshift.tasks.subsets import Subset

Resolver = Callable[[str], checkpoints.Checkpoint]


class Slot(NamedTuple):
    """What every model of a study trains on once, and is then scored on."""

    source: str
    sources: tuple[Subset, ...]
    targets: dict[str, Subset]
    fold: int | None = None
    labelled: int | None = None


def plan(
    design: Design,
    resolve: Resolver = checkpoints.resolve,
    corpora: dict[str, CorpusInfo] | None = None,
) -> StudyPlan:
    """Pins model revisions and, unless `corpora` gives them, the corpora as they are now.

    Imports catalogue corpora if need be. Stores no study and trains nothing.
    """
    design.check()
    design = replace(
        design,
        corpora=tuple(dict.fromkeys(design.corpora)),
        models=tuple(dict.fromkeys(design.models)) or (catalogue.default_encoder(),),
    )
    models = {name: _untrained(name, design, resolve) for name in design.models}
    baseline = catalogue.BASELINES[design.task]
    if all(run.architecture != baseline for run in models.values()):
        models = {baseline: _untrained(baseline, design, resolve)} | models
    corpora = corpora or {name: _usable(name, design) for name in design.corpora}
    slots = list(SLOTS[design.kind](design, corpora))
    runs, cells = {}, []
    for seed, (model, untrained), slot in product(range(design.seeds), models.items(), slots):
        sources = tuple(_sampled(design, slot, subset, seed) for subset in slot.sources)
        run = replace(untrained, sources=sources, seed=seed)
        run = replace(run, sources=tuple(corrections.corrected(run, subset) for subset in sources))
        run = curve.with_enough_steps(run if design.epochs else steps.with_enough(run))
        runs[run.id] = run
        added = model not in design.models
        for target, subset in slot.targets.items():
            subset = corrections.corrected(run, subset)
            place = model, slot.source, target, seed, slot.fold
            cells.append(
                Cell(*place, added, run.id, evaluation_id(run, subset), subset, slot.labelled)
            )
    asked = msgspec.to_builtins(design)
    if not design.sizes:  # a setting of curves alone is no subset of other studies' ids
        del asked["sizes"]
    content = [asked, [cell.evaluation for cell in cells]]
    study_id = f"{design.task}-{design.kind}-{workspace.digest(content)[:8]}"
    return StudyPlan(study_id, design, corpora, runs, cells, time.time())


def _sampled(design: Design, slot: Slot, subset: Subset, seed: int) -> Subset:
    """A curve counts its target in documents, so the limit on examples holds for its source."""
    if slot.labelled and any(subset.corpus == target.corpus for target in slot.targets.values()):
        return replace(subset, seed=seed if subset.max_documents else 0)
    return replace(subset, max_examples=design.max_train, seed=seed if design.max_train else 0)


def split_recipe(model: str, default: str = "standard") -> tuple[str, str]:
    name, _, recipe = model.rpartition("+")
    return (name, recipe) if name and recipe in CHOICES["recipe"] else (model, default)


def _untrained(model: str, design: Design, resolve: Resolver) -> Run:
    name, recipe = split_recipe(model, design.recipe)
    if own := own_models.architecture(name):
        return _own(own, design)
    architecture = name.lower() if name.lower() in catalogue.ARCHITECTURES else "encoder"
    kind = catalogue.ARCHITECTURES[architecture]
    if design.task not in kind.tasks:
        raise UserError(
            f"{name} is a model for {kind.tasks[0]}, not {design.task}. "
            f"Choose from {', '.join(catalogue.names(design.task))}, a Hub id or a folder."
        )
    if not kind.neural:
        return Run(design.task, architecture, ())
    vectors = design.vectors or catalogue.DEFAULT_VECTORS
    checkpoint = resolve(name if architecture == "encoder" else vectors)
    if architecture == "encoder" and not checkpoint.width:
        raise UserError(f"{name} is a file. Name the folder that holds the encoder.")
    usual = catalogue.default_settings(architecture, design.task, design.protocol, checkpoint.width)
    if recipe == "fast" and not (architecture == "encoder" and can_freeze(checkpoint)):
        recipe = "standard"  # there is nothing to freeze
    lr = usual.lr * (catalogue.FAST_LR_FACTOR if recipe == "fast" else 1)
    return Run(
        design.task,
        architecture,
        sources=(),
        protocol=design.protocol,
        recipe=recipe,
        checkpoint=checkpoint,
        epochs=design.epochs or (None if design.kind == "crossval" else usual.epochs),
        lr=float(design.lr or lr),
        batch_size=design.batch_size or usual.batch_size,
    )


def can_freeze(encoder: checkpoints.Checkpoint) -> bool:
    """One whose config is not at hand is from the catalogue, where all are of BERT's kind."""
    is_deep = encoder.layers >= catalogue.FAST_LAYERS
    return is_deep and catalogue.is_bert_like(checkpoints.config(encoder) or {})


def _own(architecture: str, design: Design) -> Run:
    """No recipe applies. Unless the design says otherwise, it trains as the word networks do."""
    usual = catalogue.default_settings(architecture, design.task, design.protocol, 0)
    return Run(
        design.task,
        architecture,
        sources=(),
        protocol=design.protocol,
        epochs=design.epochs or (None if design.kind == "crossval" else usual.epochs),
        lr=float(design.lr or usual.lr),
        batch_size=design.batch_size or usual.batch_size,
    )


def _usable(name: str, design: Design) -> CorpusInfo:
    corpus = library.info(name)
    if design.task == "relations" and not (corpus.schema.pairs and corpus.schema.relation_types):
        raise UserError(f"{name} has no relations to study. Use it with the entities task.")
    if not corpus.schema.entity_types:
        raise UserError(f"{name} has no entity types to study. Edit its schema.")
    splits = ("train", design.score_on) if design.kind != "crossval" else ()
    if missing := [split for split in splits if not corpus.documents.get(split)]:
        raise UserError(f"{name} is too small to have a {missing[0]} split. Add documents to it.")
    if design.pooled and name == POOL:
        raise UserError(f"{POOL!r} names the pooled source. Import the corpus under another name.")
    return corpus


def _part(design: Design, corpus: CorpusInfo, splits: tuple[str, ...]) -> Subset:
    paper = design.protocol == "paper"
    subset = Subset(corpus.id, splits)
    if design.task == "entities":
        return replace(
            subset, unmerged=paper and design.kind == "crossval" and "ncbi" in corpus.name
        )
    papers_rule = "xu" if corpus.name == "made" else "gu"
    return replace(
        subset, rule=design.rule or (papers_rule if paper else subset.rule), all_related=paper
    )


def _scored(design: Design, subset: Subset) -> Subset:
    return replace(subset, max_examples=design.max_test, whole_documents=bool(design.max_test))


def _split(design: Design, corpora: dict[str, CorpusInfo]) -> tuple[dict[str, Subset], ...]:
    """Each corpus's subset to train on, and each one's subset to score on."""
    splits = ("train", "dev") if design.score_on == "test" else ("train",)
    sources = {name: _part(design, corpus, splits) for name, corpus in corpora.items()}
    targets = {
        name: _scored(design, replace(subset, splits=(design.score_on,)))
        for name, subset in sources.items()
    }
    return sources, targets


def _transfer(design: Design, corpora: dict[str, CorpusInfo]) -> Iterator[Slot]:
    sources, targets = _split(design, corpora)
    for name, subset in sources.items():
        yield Slot(name, (subset,), targets)
    if not design.pooled:
        return
    if design.task == "entities":  # a pool needs one set of tags
        for name, subset in sources.items():
            sources[name] = replace(
                subset, renamed=tuple(sorted(shared_types(corpora[name]).items()))
            )
    for target, subset in targets.items():
        pool = sorted((p for name, p in sources.items() if name != target), key=lambda p: p.corpus)
        yield Slot(POOL, tuple(pool), {target: subset})


def _crossval(design: Design, corpora: dict[str, CorpusInfo]) -> Iterator[Slot]:
    by_sentence = design.protocol == "paper" and design.task == "entities"
    for (name, corpus), fold in product(corpora.items(), range(design.folds)):
        source = _part(design, corpus, ("train", "dev"))
        source = replace(source, folds=design.folds, fold=fold, by_sentence=by_sentence)
        yield Slot(
            name, (source,), {name: _scored(design, replace(source, splits=("test",)))}, fold
        )


def _curve(design: Design, corpora: dict[str, CorpusInfo]) -> Iterator[Slot]:
    (sources, targets), target = _split(design, corpora), design.corpora[1]
    for name, parts, size in curve.training_sets(design, corpora, sources):
        yield Slot(name, parts, {target: targets[target]}, labelled=size)


SLOTS = {"transfer": _transfer, "crossval": _crossval, "curve": _curve}
