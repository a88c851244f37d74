"""Source x target matrices, each with its baselines, ready to draw or to export."""

from typing import NamedTuple

import pandas as pd

from bioshift.reporting.sections.transfer import GUESSING, relation_kinds
from bioshift.scoring.measures import OF_TYPE
from bioshift.scoring.results import PLACE, Results

SCORES = {
    "relations": {
        "f1": "macro-F1",
        "auc": "AUC",
        "related_f1": "F1 of the related class",
        "annotated_f1": "F1 against all annotated relations",
    },
    "entities": {
        "f1": "strict span F1",
        "precision": "strict precision",
        "recall": "strict recall",
        "overlap_f1": "overlap F1",
        "subword_f1": "subword F1, as in the paper",
        "seen_recall": "recall on seen mentions",
        "unseen_recall": "recall on unseen mentions",
    },
}
DROPS = {
    "drop": "drop from the target's own model",
    "row_drop": "drop from the source's own score, as in the paper",
}
NUMBERS = ["value", "low", "high", "sd", "auc"]
POOL_ROW = "all the others"


class Matrix(NamedTuple):
    """Scores are percentages.

    `cells` has `source`, `target`, `kind`, the `NUMBERS`, `relation`, `one_class`, `types`, and the
    `reason` where there is no value. `baselines` has a named row for each, and the same targets.
    """

    name: str
    scale: str  # the task for a score; or "drop" or "distance"
    cells: pd.DataFrame
    baselines: pd.DataFrame

    def grid(self) -> pd.DataFrame:
        order = {"index": self.cells.source.unique(), "columns": self.cells.target.unique()}
        return self.cells.pivot(index="source", columns="target", values="value").reindex(**order)


def scores_of(results: Results) -> dict[str, str]:
    """The scores that these results hold, with their names."""
    held = results.cells.dropna(axis=1, how="all")
    return {key: name for key, name in SCORES[results.task].items() if key in held or key == "f1"}


def score_matrix(results: Results, model: str, score: str = "f1") -> Matrix:
    """`score` is one of `SCORES` or `DROPS`."""
    name, scale = (DROPS[score], "drop") if score in DROPS else (scores_of(results)[score], "")
    runs = results.cells.assign(drop=results.cells.f1 - results.cells.own_f1)
    spread = runs.groupby(PLACE)[score].std().rename("sd") if score in runs else None
    means = results.means.drop(columns=["low", "high", "sd"], errors="ignore")
    means = means.assign(value=means[score], auc=means.get("auc") if score == "f1" else None)
    means = means if spread is None else means.join(spread, on=PLACE)
    cells = _cells(results, means.join(results.interval_of(score), on=PLACE), model, 100)
    if score == "drop":  # baselines too are measured from this model's own scores
        own = means[means.model == model].set_index(["source", "target"]).own_f1.rename("own")
        means["value"] = means.f1 - means.join(own, on=["source", "target"]).own
    rows = _trivial(results, model, score)
    if score != "row_drop":
        rows |= _baseline(results, means, cells, model)
    return Matrix(name, scale or results.task, cells, _rows(results, rows)[cells.target.unique()])


def shared_types(results: Results) -> list[str]:
    """Those that some out-of-domain cell is scored on, the most widely shared first."""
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
    name = f"strict span F1 on {shared_type}"
    return Matrix(name, results.task, cells, baselines[cells.target.unique()])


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
    if results.task != "relations" or score not in ("f1", "drop", "auc"):
        return {}
    guessing = pd.Series(GUESSING, results.corpora)
    rows = {"guessing at the class rate": guessing}
    if score != "auc" and "guessing" in results.targets:
        targets = results.targets.set_index("target")
        rows = {"always unrelated": targets.always_unrelated} | dict.fromkeys(
            rows, targets.guessing
        )
    if score == "drop":
        own = results.means[(results.means.model == model) & (results.means.kind == "in")]
        return {name: row - own.set_index("target").f1 for name, row in rows.items()}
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
        f"{name}, other sources": own.merge(shown).groupby("target").value.mean(skipna=False),
        f"{name}, in domain": own[own.kind == "in"].set_index("target").value,
    }


def _rows(results: Results, rows: dict[str, pd.Series]) -> pd.DataFrame:
    table = pd.DataFrame(rows, dtype=float).reindex(results.corpora).T
    return 100 * table.dropna(how="all")
