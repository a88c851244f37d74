"""Which source? Ranks a study's corpora for a target with no labels."""

from functools import lru_cache

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.inspection import distances
from bioshift.scoring.results import Results
from bioshift.stats import sources as checks
from bioshift.stats.transfer import comparable_score
from bioshift.studies import study as studies
from bioshift.studies.study import StudyPlan
from bioshift.wording import listed

# With each, less is nearer.
NAMES = {
    "centre": "centre distance",
    "vocabulary": "vocabulary divergence",
    "classifier": "domain classifier",
    "mention_gap": "gap in mention distances",
    "mean_rank": "mean rank",
}


def ranking(results: Results, model: str, target: str) -> pd.DataFrame:
    """The sources, nearest first: each measure that they all have, `mean_rank` and known `f1`.

    The target is one of the study's corpora, or any other in the workspace.
    """
    if not results.kind.is_matrix:
        raise UserError(f"{results.about.id} is not a transfer study. Run `bioshift transfer`.")
    if model not in results.models:
        raise UserError(
            f"This study has no model {model!r}. Choose {listed(results.models, 'or')}."
        )
    if not results.is_live and target not in results.corpora:
        raise UserError(
            f"This study holds no text to set against {target}. Choose "
            f"{listed(results.corpora, 'or')}, or run a study on your own corpora."
        )
    means = results.means
    cells = means[(means.model == model) & (means.target == target)].set_index("source")
    sources = [name for name in results.about.design.corpora if name != target]
    table = pd.DataFrame({"centre": cells.distance}).reindex(sources)
    if results.is_live:
        study = studies.load(results.about.id)
        target_id = (study.corpora.get(target) or library.info(target)).id
        if target not in study.corpora:
            runs = in_corpus_runs(study, model)
            kept = [distances.recalled("centre", runs.get(name, ""), target_id) for name in sources]
            table["centre"] = np.array(kept, float)
        for measure in distances.OF_TEXT:
            if measure != "mention_gap" or results.task.relates_mentions:
                ids = (study.corpora[name].id for name in sources)
                table[measure] = [distances.between(measure, id_, target_id) for id_ in ids]
    table = table.dropna(how="all").dropna(axis="columns")
    table = table.assign(mean_rank=table.rank().mean(axis=1), f1=cells.lead.reindex(table.index))
    return table.rename_axis("source").sort_values("mean_rank", kind="stable")


def in_corpus_runs(study: StudyPlan, model: str) -> dict[str, str]:
    """For each corpus, the first seed's run on it."""
    cells = (cell for cell in study.cells if cell.model == model and not cell.seed)
    return {cell.source: cell.run for cell in cells if cell.source == cell.target}


@lru_cache(maxsize=16)
def measured_cells(results: Results, model: str) -> pd.DataFrame:
    """Every cross-corpus cell's measures, and the `score` that they should predict."""
    by_target = {target: ranking(results, model, target) for target in results.corpora}
    table = pd.concat(by_target, names=["target"]).reset_index()
    means = results.means[results.means.model == model].set_index(["source", "target"])
    scores = means[comparable_score(results)].rename("score")
    return table.join(scores, on=["source", "target"])


@lru_cache(maxsize=16)
def track_record(results: Results, model: str) -> pd.DataFrame:
    """How well each measure ordered this study's sources; see `stats.sources.track_record`."""
    cells = measured_cells(results, model).filter(["source", "target", "score", *NAMES])
    return checks.track_record(cells, results.corpora)
