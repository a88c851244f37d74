"""Everything that is measured in one column of a study, for either task."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bioshift.analysis.columns import Column
from bioshift.corpora import library
from bioshift.studies import store
from bioshift.studies.study import Cell
from bioshift.tasks import relation_scores
from bioshift.tasks.count_scores import f1, precision, recall
from bioshift.tasks.entity_scores import Matching

Row = dict[str, Any]
ALL_BUT_NEVER = 0.01  # a class that is predicted for under this share of its true number
SCORES = {
    "relations": (
        *("auc", "precision", "recall", "related_f1"),
        *("annotated_precision", "annotated_recall", "annotated_f1"),
    ),
    "entities": (
        *("precision", "recall", "overlap_f1", "subword_f1", "seen_recall", "unseen_recall"),
        *("mentions", "unseen", "inexpressible"),
    ),
}


class Measured(NamedTuple):
    counts: np.ndarray  # a row for each scored document
    scores: Row
    classes: list[Row]
    own_counts: np.ndarray | None = None  # of the target's own model, on the same types


def measure(column: Column) -> tuple[dict[Cell, Measured], Row]:
    """The column's cells that have predictions, and what is known of its target."""
    cells = [cell for cell in column.cells if not column.why_empty(cell)]
    if not cells:
        return {}, {}
    if column.study.design.task == "relations":
        return _relations(column, cells)
    return dict(_entities(column, cells)), {}


def _scores(counts: np.ndarray, prefix: str = "") -> Row:
    return {prefix + score.__name__: float(score(counts)) for score in (precision, recall, f1)}


def _class(label: str, counts: np.ndarray, shared: bool = False) -> Row:
    return {"label": label, "shared": shared, **_scores(counts), "support": counts[0] + counts[2]}


def _is_never_predicted(counts: np.ndarray) -> bool:
    return bool(counts[0] + counts[1] <= ALL_BUT_NEVER * (counts[0] + counts[2]))


def _relations(column: Column, cells: list[Cell]) -> tuple[dict[Cell, Measured], Row]:
    corpus = library.load(column.corpus_id)
    annotated = relation_scores.Annotated(corpus, column.documents)
    wanted = ["document", "head", "tail", "gold", "predicted", "score"]
    measured = {}
    for cell in cells:
        pairs = column.read(cell, "predictions", wanted)
        counts = relation_scores.counts(pairs, column.documents)
        classes = relation_scores.by_class(counts.sum(axis=0))
        used = [name for name, one in classes.items() if not _is_never_predicted(one)]
        scores = _scores(classes["related"]) | {"auc": relation_scores.auc(pairs)}
        scores["related_f1"] = scores.pop("f1")
        scores |= _scores(annotated.counts(pairs[pairs.predicted == 1]), "annotated_")
        scores["one_class"] = used[0] if len(used) == 1 else ""
        measured[cell] = Measured(counts, scores, [_class(*one) for one in classes.items()])
    own = {(c.model, c.seed): one.counts for c, one in measured.items() if c.source == c.target}
    for cell, one in measured.items():
        measured[cell] = one._replace(own_counts=own.get((cell.model, cell.seed)))
    return measured, _candidates(pairs, annotated)


def _candidates(pairs: pd.DataFrame, annotated: relation_scores.Annotated) -> Row:
    related = int(pairs.gold.sum())
    unrelated = len(pairs) - related
    reached, _, left_out = annotated.counts(pairs[pairs.gold == 1])
    return {
        "related": related,
        "unrelated": unrelated,
        "always_unrelated": relation_scores.always_unrelated(related, unrelated),
        "guessing": relation_scores.guessing(related, unrelated),
        "annotated": reached + left_out,
        "left_out": left_out,
        "by_concept": annotated.by_concept,
    }


def _entities(column: Column, cells: list[Cell]) -> Iterator[tuple[Cell, Measured]]:
    own: dict[tuple[str, int], np.ndarray] = {}  # document x the target's shared types x 3
    shared_types = sorted(set(column.mappings[cells[0].target].values()))
    for cell in sorted(cells, key=lambda cell: cell.source != cell.target):
        matching, in_domain = column.matching(cell), cell.source == cell.target
        strict = matching.strict()
        counts, classes = strict.sum(axis=1), _types(matching.types, strict, not in_domain)
        own_counts = counts if in_domain else None
        if in_domain and cell.fold is None:
            own[cell.model, cell.seed] = column.matching(cell, shared=True).strict()
            classes += _types(shared_types, own[cell.model, cell.seed], True)
        elif not in_domain and (cell.model, cell.seed) in own:
            same_types = np.isin(shared_types, matching.types)
            own_counts = own[cell.model, cell.seed][:, same_types].sum(axis=1)
        scores = _span_scores(matching, counts.sum(axis=0))
        if (store.path(cell.evaluation) / "subwords.parquet").exists():
            pieces = matching.subword(column.read(cell, "subwords"))
            scores["subword_f1"] = float(f1(pieces.sum(axis=(0, 1))))
        yield cell, Measured(counts, scores, classes, own_counts)


def _types(types: list[str], counts: np.ndarray, shared: bool) -> list[Row]:
    rows = (_class(*one, shared) for one in zip(types, counts.sum(axis=0), strict=True))
    # A type that the documents never mention has no score, whatever is predicted.
    return [row if row["support"] else row | {"f1": np.nan} for row in rows]


def _span_scores(matching: Matching, strict: np.ndarray) -> Row:
    seen, unseen = (matching.among("seen", value).sum(axis=(0, 1)) for value in (True, False))
    return {
        "precision": float(precision(strict)),
        "recall": float(recall(strict)),
        "overlap_f1": float(f1(matching.overlap().sum(axis=(0, 1)))),
        "seen_recall": float(recall(seen)),
        "unseen_recall": float(recall(unseen)),
        "mentions": seen.sum() + unseen.sum(),
        "unseen": unseen.sum(),
        "inexpressible": matching.among("expressible", False).sum(),
        "types": ", ".join(matching.types),
        "one_class": "no entity" if _is_never_predicted(strict) else "",
    }
