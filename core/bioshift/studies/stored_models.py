"""The trained models that can be used on new text: the finished runs of transfer studies."""

from dataclasses import dataclass
from functools import cached_property

from bioshift.corpora.model import POOL, CorpusInfo, Schema
from bioshift.errors import UserError
from bioshift.storage import store
from bioshift.studies import study as studies
from bioshift.studies.runs import Cell, Run
from bioshift.studies.study import StudyPlan
from bioshift.studies.type_mapping import ENTITY_TYPES
from bioshift.tasks import TASKS
from bioshift.tasks.base import Task


@dataclass(frozen=True)
class StoredModel:
    study: StudyPlan
    cell: Cell  # any of its run's

    @property
    def run(self) -> Run:
        return self.study.runs[self.cell.run]

    @property
    def task(self) -> Task:
        return TASKS[self.run.task]

    @property
    def source(self) -> str:
        """Its corpus; for a pool, `others:` and the corpus that was left out."""
        is_pool = self.cell.source == POOL and self.study.design.pooled
        return f"{POOL}:{self.cell.target}" if is_pool else self.cell.source

    @property
    def label(self) -> str:
        seed = f", seed {self.cell.seed}" if self.cell.seed else ""
        return f"{self.cell.model} on {self.cell.trained_on}{seed}"

    @property
    def corpora(self) -> list[CorpusInfo]:
        by_id = {corpus.id: corpus for corpus in self.study.corpora.values()}
        return [by_id[subset.corpus] for subset in self.run.sources]

    @cached_property
    def schema(self) -> Schema:
        """The types of all its sources, and the pairs of them that it has seen."""
        schemas = [corpus.schema for corpus in self.corpora]
        return Schema.of(
            (name for schema in schemas for name in schema.entity_types),
            pairs=(pair for schema in schemas for pair in schema.pairs),
            merged_types={k: v for schema in schemas for k, v in schema.merged_types.items()},
        )

    @property
    def paired_types(self) -> list[str]:
        return sorted({name for pair in self.schema.pairs for name in pair})

    @cached_property
    def shared(self) -> dict[str, str]:
        return {k: v for corpus in self.corpora for k, v in ENTITY_TYPES.of(corpus).items()}

    def readings(self, theirs: str, shared: str = "") -> list[str]:
        """The paired types that another's type can stand for: its namesake, then synonyms."""
        theirs = self.schema.merged_types.get(theirs, theirs).casefold()
        shared = shared or ENTITY_TYPES.by_default(theirs)
        namesakes = [name for name in self.paired_types if name.casefold() == theirs]
        if namesakes and len(self.corpora) == 1:
            return namesakes
        return namesakes + [name for name in self.paired_types if self.shared.get(name) == shared]


def of_study(study: StudyPlan) -> list[StoredModel]:
    """The study's finished models, with a baseline that was added last."""
    if not study.kind.is_matrix:
        return []
    ours = (c for c in study.cells if study.runs[c.run].spec.can_train)
    cells = sorted(ours, key=lambda cell: cell.baseline)
    distinct = {
        (m.cell.model, m.source, m.cell.seed): m for m in (StoredModel(study, c) for c in cells)
    }
    return [model for model in distinct.values() if store.record(model.cell.run)]


def available() -> dict[str, StoredModel]:
    """Every study's finished models by run id, from the newest study on."""
    models: dict[str, StoredModel] = {}
    for study in studies.stored():
        for model in of_study(study):
            models.setdefault(model.cell.run, model)
    return dict(sorted(models.items(), key=lambda item: item[1].cell.baseline))


def choose(
    study: str | StudyPlan,
    model: str | None = None,
    source: str | None = None,
    seed: int = 0,
    option: str = "--",
    tagger: bool = False,
) -> StoredModel:
    """One trained model of a transfer study, which is given by its id or name.

    `model` and `source` may be left out where the study has only one. In an error, `option`
    begins their names. With `tagger`, a study that scored from raw text gives its entity model.
    """
    study = studies.load(study) if isinstance(study, str) else study
    if not study.kind.is_matrix:
        raise UserError(
            f"{study.id} is a {study.kind.noun}, which keeps no models for use. "
            "Train the model with `bioshift transfer`."
        )
    taggers = [cell.tagger for cell in study.cells if tagger and cell.tagger]
    cells = taggers or study.cells
    candidates = [StoredModel(study, cell) for cell in cells if model or not cell.baseline]
    for what, asked, name_of in (
        ("model", model, lambda found: found.cell.model),
        ("source", source, lambda found: found.source),
        ("seed", str(seed), lambda found: str(found.cell.seed)),
    ):
        names = list(dict.fromkeys(map(name_of, candidates)))
        alike = [name for name in names if asked is None or name.casefold() == asked.casefold()]
        if asked not in names and len(alike) != 1:
            cause = f"has no {what} {asked!r}" if asked else f"has {len(names)} {what}s"
            raise UserError(f"{study.id} {cause}. Choose with {option}{what}: {', '.join(names)}.")
        chosen = asked if asked in names else alike[0]
        candidates = [found for found in candidates if name_of(found) == chosen]
    if not store.record(candidates[0].cell.run):
        raise UserError(
            f"{candidates[0].label} is not trained yet. Run `bioshift resume {study.id}`."
        )
    return candidates[0]
