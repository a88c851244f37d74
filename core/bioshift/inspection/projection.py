"""The projection job: one run's context vectors of every corpus, laid out in a plane."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.inspection import flattening
from bioshift.scoring import vectors
from bioshift.storage import store
from bioshift.studies import status
from bioshift.studies.runs import Cell
from bioshift.studies.study import StudyPlan

METHODS = {"tsne": "t-SNE", "umap": "UMAP"}
MOST_POINTS = 5000
VERSION = 1


@dataclass(frozen=True, eq=False)
class Projection:
    study: StudyPlan
    method: str
    cells: tuple[Cell, ...]  # of one run: the first seed's

    @property
    def file(self) -> Path:
        """`target`, `document`, `start`, `end`, `example`, `x`, `y` and `neighbour` (a corpus)."""
        content = [VERSION, self.method, [(cell.target, cell.evaluation) for cell in self.cells]]
        return self.study.folder / f"projection-{workspace.digest(content)}.parquet"


def plan(study: StudyPlan, model: str, source: str, method: str) -> Projection:
    """The projection of the vectors that the model trained on `source` gives every corpus."""
    if method not in METHODS:
        raise UserError(f"There is no projection {method!r}. Choose {' or '.join(METHODS)}.")
    own = [cell for cell in study.cells if cell.model == model and cell.source == source]
    finished = store.records(cell.evaluation for cell in own)
    cells = [c for c in own if c.evaluation in finished and vectors.file(c.evaluation).exists()]
    if not cells:
        raise UserError(f"{model} trained on {source} has no context vectors in this study.")
    return Projection(study, method, tuple(cell for cell in cells if cell.seed == cells[0].seed))


def compute(projection: Projection, report: Callable[[float], None] = lambda done: None) -> None:
    """Compute and store the projection, unless it is stored. One runs at a time, on all cores."""
    with status.job_lock("projection"):
        if projection.file.exists():
            return
        report(0.0)
        table, sample = _sample(projection.cells)
        if len(table) < flattening.FEWEST_POINTS:
            raise UserError(f"{len(table)} examples are too few to project. Use larger corpora.")
        documents = table.groupby(["target", "document"]).ngroup().to_numpy()
        nearest = flattening.nearest_elsewhere(sample, documents)
        table[["x", "y"]] = flattening.flatten(sample, projection.method, report).astype(np.float32)
        with workspace.staged(projection.file) as draft:
            table.assign(neighbour=table.target.to_numpy()[nearest]).to_parquet(draft)


def _sample(cells: tuple[Cell, ...]) -> tuple[pd.DataFrame, np.ndarray]:
    tables, samples = [], []
    for cell in cells:
        sample = vectors.read(cell.evaluation, "sample")
        rows = np.random.default_rng(0).permutation(len(sample))[: MOST_POINTS // len(cells)]
        places = vectors.read(cell.evaluation, "examples")[rows]
        table = pd.DataFrame(places, columns=["document", "start", "end", "example"])
        tables.append(table.assign(target=cell.target))
        samples.append(sample[rows].astype(np.float32))
    return pd.concat(tables, ignore_index=True), np.concatenate(samples)
