"""Design -> study: every run and cell, with an id from its content."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

import msgspec

from bioshift import workspace
from bioshift.corpora import library
from bioshift.corpora.model import CorpusInfo
from bioshift.errors import UserError
from bioshift.models import specs
from bioshift.models.backbones.families import family_of
from bioshift.models.encoders import DEFAULT_VECTORS, default_encoder
from bioshift.models.names import ModelName
from bioshift.models.recipes import FEWEST_LAYERS_TO_FREEZE, RECIPES, STANDARD, Recipe
from bioshift.studies import checkpoints, corrections, kinds, own_models, raw_text, steps
from bioshift.studies.design import Design
from bioshift.studies.kinds.base import Slot
from bioshift.studies.runs import Cell, Run, evaluation_id
from bioshift.studies.study import StudyPlan
from bioshift.tasks import TASKS
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.subsets import Subset
from bioshift.wording import listed

Resolver = Callable[[str], checkpoints.Checkpoint]


def plan(
    design: Design,
    resolve: Resolver = checkpoints.resolve,
    corpora: dict[str, CorpusInfo] | None = None,
) -> StudyPlan:
    """The design's runs and cells, with the task's baseline added. Stores and trains nothing.

    Pins model revisions and, unless `corpora` gives them, the corpora as they are now; catalogue
    corpora are imported if need be. Raises `UserError` for what a model or corpus cannot do.
    """
    kind, task = kinds.checked(design), TASKS[design.task]
    design = replace(
        design,
        corpora=tuple(dict.fromkeys(design.corpora)),
        models=tuple(dict.fromkeys(design.models)) or (default_encoder(),),
        targets=tuple(dict.fromkeys(design.targets)),
        metric=None if design.lead == "f1" else design.lead,
    )
    models = {name: _untrained(name, design, resolve) for name in design.models}
    if all(run.architecture != task.baseline for run in models.values()):
        models = {task.baseline: _untrained(task.baseline, design, resolve)} | models
    corpora = corpora or {name: library.info(name) for name in design.all_corpora}
    for corpus in corpora.values():
        task.check(corpus)
    planner, slots = Planner(design, corpora), list(kind.slots(design, corpora))
    if design.entities:
        for_entities = replace(design, task=ENTITIES.name, rule=None)
        planner.tagger = _untrained(design.entities, for_entities, resolve)
    places = product(range(design.seeds), models.items(), slots)
    cells = [cell for seed, model, slot in places for cell in planner.cells(*model, slot, seed)]
    study_id = id_for(design, [design.stated(), [p.evaluation for c in cells for p in c.parts()]])
    return StudyPlan(study_id, design, corpora, planner.runs, cells, time.time())


@dataclass
class Planner:
    """Makes cells, and collects the runs that they need."""

    design: Design
    corpora: dict[str, CorpusInfo]
    tagger: Run | None = None  # untrained
    runs: dict[str, Run] = field(default_factory=dict)

    def cells(self, model: str, untrained: Run, slot: Slot, seed: int) -> Iterator[Cell]:
        """One for each of the slot's targets."""
        run = self._run(
            untrained, [_sampled(self.design, slot, s, seed) for s in slot.sources], seed
        )
        for target, subset in slot.targets.items():
            place = model, slot.source, target, seed, slot.fold, model not in self.design.models
            cell = _evaluated(Cell(*place, "", "", subset, slot.labelled), run, subset)
            if target == slot.source and slot.folds:
                folds = (c for fold in slot.folds for c in self.cells(model, untrained, fold, seed))
                yield msgspec.structs.replace(cell, folds=tuple(folds))
            else:
                yield self._with_raw_text(cell, run, self.tagger) if self.tagger else cell

    def _run(self, untrained: Run, sources: Iterable[Subset], seed: int) -> Run:
        run = replace(untrained, sources=tuple(sources), seed=seed)
        run = replace(run, sources=tuple(corrections.corrected(run, s) for s in run.sources))
        run = steps.for_sample(run if self.design.epochs else steps.for_small_corpus(run))
        return self.runs.setdefault(run.id, run)

    def _with_raw_text(self, cell: Cell, run: Run, untrained: Run) -> Cell:
        by_id = {corpus.id: corpus for corpus in self.corpora.values()}
        sources = [by_id[subset.corpus] for subset in run.sources]
        tagger = self._run(untrained, raw_text.tagger_sources(run, sources), cell.seed)
        named = msgspec.structs.replace(cell, model=str(self.design.entities), baseline=False)
        found = _evaluated(named, tagger, raw_text.tagger_target(cell.subset))
        tagged = raw_text.as_read(found.evaluation, tagger, sources)
        raw = _evaluated(cell, run, replace(cell.subset, tagged=tagged))
        return msgspec.structs.replace(cell, tagger=found, raw=raw)


def _evaluated(cell: Cell, run: Run, subset: Subset) -> Cell:
    subset = corrections.corrected(run, subset)
    ids = {"run": run.id, "evaluation": evaluation_id(run, subset)}
    return msgspec.structs.replace(cell, subset=subset, **ids)


def id_for(design: Design, content: object) -> str:
    """A study's id, from all that decides its results."""
    return f"{design.task}-{design.kind}-{workspace.digest(content)[:8]}"


def _sampled(design: Design, slot: Slot, subset: Subset, seed: int) -> Subset:
    """A curve counts its target in documents, so the limit on examples holds for its source."""
    if slot.labelled and any(subset.corpus == target.corpus for target in slot.targets.values()):
        return replace(subset, seed=seed if subset.max_documents else 0)
    return replace(subset, max_examples=design.max_train, seed=seed if design.max_train else 0)


def _untrained(model: str, design: Design, resolve: Resolver) -> Run:
    """The model's run, but for its sources and seed."""
    name = ModelName.parse(model)
    spec, task = specs.of_name(name), design.task
    if not spec.can_do(task):
        raise UserError(
            f"{name.source} is a model for {listed(spec.classes)}, not {task}. "
            f"Choose from {listed(_choices(task), 'or')}."
        )
    run = Run(task, own_models.architecture(name) or spec.name, ())
    if not spec.defaults:
        return run
    checkpoint, recipe = None, STANDARD
    if spec.is_pretrained:
        checkpoint = resolve(name.source if spec.is_encoder else design.vectors or DEFAULT_VECTORS)
        if spec.is_encoder and not checkpoint.width:
            raise UserError(f"{name.source} is a file. Name the folder that holds the encoder.")
        recipe = followed_recipe(replace(run, checkpoint=checkpoint), name.recipe or design.recipe)
    usual = spec.defaults(task, design.is_paper, checkpoint.width if checkpoint else 0)
    return replace(
        run,
        protocol=design.protocol,
        recipe=recipe.name,
        checkpoint=checkpoint,
        epochs=design.epochs or (None if kinds.KINDS[design.kind].has_folds else usual.epochs),
        lr=float(design.lr or usual.lr * recipe.lr_factor),
        batch_size=design.batch_size or usual.batch_size,
    )


def _choices(task: str) -> list[str]:
    others = ["a Hub id", "a folder"] if specs.ENCODER.can_do(task) else []
    return [", ".join(specs.short_names(task)), *others, "FILE.py:Class"]


def followed_recipe(run: Run, asked: str) -> Recipe:
    """The recipe that was asked for if it applies to the run's model, or else the standard one."""
    recipe, checkpoint = RECIPES[asked], run.checkpoint
    if not checkpoint or recipe is STANDARD:
        return STANDARD
    # An encoder whose config is not at hand is from the catalogue, where all can be frozen.
    can_freeze = (
        run.spec.is_encoder
        and checkpoint.layers >= FEWEST_LAYERS_TO_FREEZE
        and family_of(checkpoints.config(checkpoint) or {}) is not None
    )
    return recipe if recipe.applies(run.task, can_freeze) else STANDARD
