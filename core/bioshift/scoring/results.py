"""All that pages and reports are drawn from: a little metadata, and plain tables.

`Results` holds no corpus text, mention, vocabulary or document id, so it can leave the machine.
`reporting.study_index` opens one. Scores are fractions; NaN means "not measured", never 0.

`cells` has a row for each planned cell: `model`, `source`, `target`, `seed`, `fold` (missing in a
transfer study), `baseline`, and
- `f1`, the task's usual score, and the `reason` where there is none;
- `own_f1`, the leading metric of the target's own model on the same types and documents;
- `distance` between the centres of source and target; `seconds` of training; `one_class`, if that
  is all it predicts;
- the `metrics` and `facts` of the task's scorer.

In a learning curve, `labelled` counts the target documents that a cell trained on.

`classes` has the same first six columns, then `label` (a class or an entity type), `shared` (it is
a shared type, not the corpus's own), `precision`, `recall`, `f1` and `support`.

`targets` has a row for each `target` and `fold`: scored `documents` and their `groups`, documents
`dropped` as trained on or else `seen` and scored, and the `target_facts` of the task's scorer.

`overlaps` has, for each `source` and `target` with any, the documents `shared`, their `share` of
the target, and its test documents `dropped` for that source.

`intervals` has `low` and `high` for each `model`, `source`, `target` and `score`: a column of
`cells`, "drop", or "type:" and a shared type.
`gaps` has `low` and `high` for a `model`'s cross-corpus mean less that of the model that it is set
`against`, or for the mean itself where that is "".

`confusions` has the first six columns of `cells`, and a `count` by `gold` and `predicted` type.

`points` and `duels` (see `scoring.paired`) are empty until `exchange.shareable` fills them.
"""

from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from bioshift.corpora.model import POOL
from bioshift.models.recipes import STANDARD
from bioshift.models.specs import SPECS
from bioshift.scoring.columns import UNFINISHED
from bioshift.studies.design import Design
from bioshift.studies.kinds import KINDS
from bioshift.studies.kinds.base import StudyKind
from bioshift.tasks import TASKS
from bioshift.tasks.base import Task

PLACE = ["model", "source", "target"]
INTERVAL = [*PLACE, "score", "low", "high"]


@dataclass(frozen=True)
class CorpusFacts:
    domain: str
    meaning: str = ""  # of "related"; "" where nobody has said
    has_documents: bool = True
    synthetic: bool = False


@dataclass(frozen=True)
class ModelFacts:
    architecture: str  # the name of its `ModelSpec`
    recipe: str = STANDARD.name
    checkpoint: str = ""  # of the encoder or word vectors: a Hub id, or the last part of a path
    revision: str = ""
    layers: int = 0
    width: int = 0
    epochs: int | None = None
    lr: float | None = None
    batch_size: int | None = None
    parent: str = ""  # of an encoder that the user adapted
    domain: str = ""
    most_epochs: int | None = None  # where runs differ; `epochs` is then the fewest
    asked_recipe: str = ""  # where another was asked for than the model has
    has_known_text: bool = True  # whether what its checkpoint trained on is known

    @property
    def is_encoder(self) -> bool:
        return self.architecture in SPECS and SPECS[self.architecture].is_encoder


@dataclass(frozen=True)
class CorpusUse:
    title: str
    credit: str
    licence: str
    documents: dict[str, int]  # by split
    rule: str
    has_telling_types: bool = False  # its mentions' types give the relation's label away
    directed: tuple[str, ...] = ()  # the relation types whose direction is scored


@dataclass(frozen=True)
class Provenance:
    models: dict[str, ModelFacts]
    corpora: dict[str, CorpusUse]
    hardware: tuple[str, ...]
    software: tuple[str, ...]
    faults: tuple[str, ...] = ()  # of the method, corrected since the study was made
    tagger: ModelFacts | None = None  # of the entity model, for scores from raw text


class About(msgspec.Struct, frozen=True):
    id: str
    title: str
    design: Design  # its `models` are those asked for
    corpora: dict[str, CorpusFacts]
    origin: str = "live"  # or "published" (a paper's printed figures), "packed" or "shipped"
    baseline: str = ""  # the model that others are set against, asked for or not
    citation: str = ""
    remarks: tuple[str, ...] = ()
    measure: str = ""  # where a paper prints another score than the task's usual one
    # Absent from a listing, and from a paper's figures.
    provenance: Provenance | None = msgspec.field(default=None, name="making")
    has_text: bool = False  # its points carry their corpus text, because the user asked


@dataclass(frozen=True, eq=False)
class Results:
    about: About
    cells: pd.DataFrame
    classes: pd.DataFrame = field(default_factory=pd.DataFrame)
    targets: pd.DataFrame = field(default_factory=pd.DataFrame)
    overlaps: pd.DataFrame = field(default_factory=pd.DataFrame)
    intervals: pd.DataFrame = field(default_factory=pd.DataFrame)
    gaps: pd.DataFrame = field(default_factory=pd.DataFrame)
    points: pd.DataFrame = field(default_factory=pd.DataFrame)
    confusions: pd.DataFrame = field(default_factory=pd.DataFrame)
    duels: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def task(self) -> Task:
        return TASKS[self.about.design.task]

    @property
    def kind(self) -> StudyKind:
        return KINDS[self.about.design.kind]

    @property
    def is_live(self) -> bool:
        """Whether this workspace holds the predictions and corpora behind it."""
        return self.about.origin == "live"

    @cached_property
    def lead(self) -> str:
        """The column of the metric that leads."""
        return self.about.design.lead

    @property
    def measure(self) -> str:
        """Its name."""
        return self.about.measure or self.task.scorer.metrics[self.lead].name

    @cached_property
    def runs(self) -> pd.DataFrame:
        """`cells`, with the metric that leads again as `lead`, and its `drop` from `own_f1`."""
        lead = self.cells[self.lead]
        return self.cells.assign(lead=lead, drop=lead - self.cells.own_f1)

    @property
    def corpora(self) -> list[str]:
        return list(self.about.corpora)

    @cached_property
    def models(self) -> list[str]:
        """The models that were asked for, then the baseline that was added."""
        return list(dict.fromkeys([*self.about.design.models, *self.cells.model.unique()]))

    @cached_property
    def unfinished(self) -> int:
        return int((self.cells.reason == UNFINISHED).sum())

    @cached_property
    def means(self) -> pd.DataFrame:
        """`runs` averaged over seeds (or folds), with these columns more:

        `runs` that were averaged, and the `sd`, `low` and `high` of the lead; `kind` ("in", "out"
        or "pooled"); `drop_low` and `drop_high`; and the paper's `row_drop` from the source's own
        score.
        """
        cells = self.kind.matrix_cells(self.runs).drop(columns=["seed", "fold"])
        grouped = cells.groupby(PLACE, sort=False)
        numbers = list(cells.select_dtypes("number"))
        words = [name for name in cells.columns if name not in (*PLACE, *numbers)]
        texts = cells[words].replace("", None).groupby(grouped.ngroup()).first().fillna("")
        means = grouped[numbers].mean().assign(sd=grouped.lead.std(), runs=grouped.f1.count())
        means = means.reset_index().join(texts)
        means["reason"] = means.reason.where(means.runs == 0, "")
        is_pool = (means.source == POOL) & self.about.design.pooled
        means["kind"] = np.select([is_pool, means.source == means.target], ["pooled", "in"], "out")
        in_corpus = means[means.kind == "in"].set_index(["model", "source"]).lead.rename("home")
        means["row_drop"] = means.lead - means.join(in_corpus, on=["model", "source"]).home
        drops = self.interval_of("drop").add_prefix("drop_")
        return means.join(self.interval_of(self.lead), on=PLACE).join(drops, on=PLACE)

    def interval_of(self, score: str) -> pd.DataFrame:
        """`low` and `high`, by model, source and target, wherever this score has them."""
        known = self.intervals.reindex(columns=INTERVAL)
        chosen = known[known.score == score].astype(dict.fromkeys(PLACE, "str"))
        return chosen.set_index(PLACE)[["low", "high"]].astype(float)

    def comparable(self, kind: str, score: str = "lead") -> pd.DataFrame:
        """(source, target) x model, for the cells of this kind that all of its models have.

        Any mean that sets models side by side is taken over this. A model with no cell is left out.
        """
        cells = self.means[(self.means.kind == kind) & self.means[score].notna()]
        wide = cells.pivot(index=["source", "target"], columns="model", values=score)
        return wide[[model for model in self.models if model in wide]].dropna()


TABLES = [table.name for table in fields(Results) if table.name != "about"]


def save(results: Results, folder: Path) -> None:
    (folder / "about.json").write_bytes(msgspec.json.encode(results.about))
    for name in TABLES:
        getattr(results, name).to_parquet(folder / f"{name}.parquet", index=False)


def load(folder: Path) -> Results:
    about = msgspec.json.decode((folder / "about.json").read_bytes(), type=About)
    return Results(about, *(pd.read_parquet(folder / f"{name}.parquet") for name in TABLES))
