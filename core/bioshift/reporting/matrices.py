"""Source x target matrices, each with its baselines, ready to draw or to export."""

from typing import NamedTuple

import pandas as pd

from bioshift.scoring.results import PLACE, Results
from bioshift.stats.transfer import relation_kinds, trivial_scores
from bioshift.tasks.scorer import OF_TYPE, Metric

DROPS = {
    "drop": "drop from the target's own model",
    "row_drop": "drop from the source's own score, as in the paper",
}
NUMBERS = ["value", "low", "high", "sd", "auc"]
POOL_ROW = "leave-one-corpus-out"


class Matrix(NamedTuple):
    """Scores are percentages.

    `cells` has `source`, `target`, `kind`, the `NUMBERS`, `relation`, `one_class`, `types`, and the
    `reason` where there is no value. `baselines` has a named row for each, and the same targets.
    """

    name: str
    scale: str  # "score", "drop" or "distance"
    cells: pd.DataFrame
    baselines: pd.DataFrame
    floor: int = 0  # where the colours of a score start

    def grid(self) -> pd.DataFrame:
        order = {"index": self.cells.source.unique(), "columns": self.cells.target.unique()}
        return self.cells.pivot(index="source", columns="target", values="value").reindex(**order)

    def with_baselines(self) -> pd.DataFrame:
        return pd.concat([self.grid(), self.baselines]).rename_axis("Trained on")


def scores_of(results: Results) -> dict[str, str]:
    """The scores that these results hold, with their names. The one that leads is first."""
    held = results.cells.dropna(axis=1, how="all")
    offered = {
        key: metric.name for key, metric in results.task.scorer.metrics.items() if metric.name
    }
    order = dict.fromkeys([results.lead, *(key for key in offered if key in held)])
    return {key: offered[key] for key in order}


def score_matrix(results: Results, model: str, score: str | None = None) -> Matrix:
    """`score` is a key of `scores_of(results)` or `DROPS`, and by default the one that leads."""
    score = score or results.lead
    name, scale = (DROPS[score], "drop") if score in DROPS else (scores_of(results)[score], "score")
    runs = results.runs
    spread = runs.groupby(PLACE)[score].std().rename("sd") if score in runs else None
    means = results.means.drop(columns=["low", "high", "sd"], errors="ignore")
    means = means.assign(value=means[score], auc=means.get("auc") if score == "f1" else None)
    means = means if spread is None else means.join(spread, on=PLACE)
    cells = _cells(results, means.join(results.interval_of(score), on=PLACE), model, 100)
    if score == "drop":  # baselines too are measured from this model's own scores
        own = means[means.model == model].set_index(["source", "target"]).own_f1.rename("own")
        means["value"] = means.lead - means.join(own, on=["source", "target"]).own
    rows = _trivial(results, model, score)
    if score != "row_drop":
        rows |= _baseline(results, means, cells, model)
    floor = results.task.scorer.metrics.get(score, Metric()).floor
    return Matrix(name, scale, cells, _rows(results, rows)[cells.target.unique()], floor)


def scored_types(results: Results) -> list[str]:
    """The types that some cross-corpus cell is scored on, the most widely shared first."""
    classes = results.classes
    return list(classes.label[classes.source != classes.target].value_counts().index)


def type_matrix(results: Results, model: str, shared_type: str) -> Matrix:
    """Among the corpora that annotate the type."""
    classes = results.classes[results.classes.shared & (results.classes.label == shared_type)]
    scores = classes.groupby(PLACE).f1.agg(value="mean", sd="std")
    scores = scores.join(results.interval_of(OF_TYPE + shared_type))
    means = results.means[[*PLACE, "kind", "reason"]].join(scores, on=PLACE)
    means = means[means.source.isin(classes.source) & means.target.isin(classes.target)]
    cells = _cells(results, means, model, 100)
    baselines = _rows(results, _baseline(results, means, cells, model))
    name = f"{results.task.scorer.measure} on {shared_type}"
    return Matrix(name, "score", cells, baselines[cells.target.unique()])


def distance_matrix(results: Results, model: str) -> Matrix:
    means = results.means[results.means.kind != "pooled"]
    means = means[[*PLACE, "kind", "reason"]].assign(value=means.distance)
    cells = _cells(results, means, model, 1).assign(relation="")
    return Matrix("distance between centres", "distance", cells, _rows(results, {}))


def _cells(results: Results, means: pd.DataFrame, model: str, unit: int) -> pd.DataFrame:
    own = means[means.model == model]
    return (unit * own.reindex(columns=NUMBERS).astype(float)).assign(
        source=own.source.where(own.kind != "pooled", POOL_ROW),
        target=own.target,
        kind=own.kind,
        relation=relation_kinds(results, own),
        one_class=own.get("one_class", ""),
        types=own.get("types", ""),
        reason=own.reason.replace("", "not measured").where(own.value.isna(), ""),
    )


def _trivial(results: Results, model: str, score: str) -> dict[str, pd.Series]:
    rows = trivial_scores(results, results.lead if score == "drop" else score)
    if score == "drop":
        own = results.means[(results.means.model == model) & (results.means.kind == "in")]
        return {name: row - own.set_index("target").lead for name, row in rows.items()}
    return rows


def _baseline(
    results: Results, means: pd.DataFrame, cells: pd.DataFrame, model: str
) -> dict[str, pd.Series]:
    """The baseline model on each target: its own, and its mean over the sources that are shown."""
    name = results.about.baseline
    if name in ("", model):
        return {}
    own = means[means.model == name]
    shown = cells.loc[cells.value.notna() & (cells.kind == "out"), ["source", "target"]]
    return {
        f"{name}, cross-corpus": own.merge(shown).groupby("target").value.mean(skipna=False),
        f"{name}, in-corpus": own[own.kind == "in"].set_index("target").value,
    }


def _rows(results: Results, rows: dict[str, pd.Series]) -> pd.DataFrame:
    table = pd.DataFrame(rows, dtype=float).reindex(results.corpora).T
    return 100 * table.dropna(how="all")
