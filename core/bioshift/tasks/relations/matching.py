"""Predicted relations against annotated ones. Both tables are as `gold` describes.

A prediction is right if an annotated relation has its two keys and its label, and is not directed
against it.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bioshift.tasks.relations.pairing import ROLES
from bioshift.tasks.scorer import Evaluation

NONE = "none"  # the label of a pair with no relation
UNIT = ["document", "low", "high"]  # a pair, whichever of its ends comes first
KEY_BITS = 20


def with_units(table: pd.DataFrame) -> pd.DataFrame:
    """Adds the `UNIT`, one number for it as `example`, and the direction along it as `way`."""
    head, tail = table.head_key.to_numpy(np.int64), table.tail_key.to_numpy(np.int64)
    low, high, zero = np.minimum(head, tail), np.maximum(head, tail), 1 << KEY_BITS - 1
    example = (table.document.to_numpy(np.int64) << KEY_BITS | low + zero) << KEY_BITS | high + zero
    way = table.get("direction", 0) * np.sign(tail - head)
    return table.assign(low=low, high=high, example=example, way=way)


def on_shared_types(
    gold: pd.DataFrame, predicted: pd.DataFrame, evaluation: Evaluation
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both under their shared types. A type, or a direction, that only one side has is dropped."""

    def renamed(table: pd.DataFrame, mapping: Mapping[str, str]) -> pd.DataFrame:
        kept = {own: name for own, name in mapping.items() if name in evaluation.shared_types}
        labels = table.label.map(kept).fillna(NONE).astype("str")
        return table.assign(
            label=labels, direction=table.direction * labels.isin(evaluation.directed)
        )

    gold = renamed(gold, evaluation.gold_types)
    return gold[gold.label != NONE], renamed(predicted, evaluation.predicted_types)


def outcomes(gold: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Rows with a `gold` and a `predicted` label, either of which may be `NONE`.

    Each prediction has a row, and so has each annotated relation that no such row holds: one that
    is no candidate, a pair's second label, or one predicted backwards. So the rows can be scored
    as any classifier's. `direction` is the gold label's if there is one.
    """
    claim = ["example", "label", "way"]
    gold = with_units(gold).drop_duplicates(claim).reset_index(drop=True)
    rows = with_units(predicted).drop_duplicates(claim).reset_index(drop=True)
    met = rows[claim].reset_index().merge(gold[claim].reset_index(), on="example")
    is_same = met.label_x == met.label_y
    hits = _one_to_one(met[is_same & (met.way_x * met.way_y >= 0)])
    is_free = ~met.index_x.isin(hits.index_x) & ~met.index_y.isin(hits.index_y)
    partners = pd.concat([hits, _one_to_one(met[is_free & ~is_same])]).set_index("index_x")
    way = partners.way_y.where(partners.way_y != 0).reindex(rows.index).fillna(rows.way)
    rows = rows.assign(
        gold=partners.label_y.reindex(rows.index).fillna(NONE),
        predicted=rows.label,
        direction=way.astype("int64") * np.sign(rows.tail_key - rows.head_key),
    )
    missed = gold.drop(partners.index_y)
    missed = missed.assign(gold=missed.label, predicted=NONE, score=np.float32(0), candidate=0)
    table = pd.concat([rows, missed.reindex(columns=rows.columns)], ignore_index=True)
    return table.sort_values("document", kind="stable", ignore_index=True)


def _one_to_one(met: pd.DataFrame) -> pd.DataFrame:
    """Greedily. Few pairs have more than one row on either side."""
    chosen = [met[:0]]
    while len(met):
        chosen.append(met.drop_duplicates("index_x").drop_duplicates("index_y"))
        met = met[~met.index_x.isin(chosen[-1].index_x) & ~met.index_y.isin(chosen[-1].index_y)]
    return pd.concat(chosen)


def counts(rows: pd.DataFrame, documents: np.ndarray, types: list[str]) -> np.ndarray:
    """From `outcomes`: document x type x (hits, false alarms, misses)."""
    place = np.searchsorted(documents, rows.document) * len(types)
    gold, predicted = (pd.Index(types).get_indexer(rows[side]) for side in ("gold", "predicted"))
    same = gold == predicted
    tallies = [
        np.bincount((place + kinds)[chosen & (kinds >= 0)], minlength=len(documents) * len(types))
        for kinds, chosen in ((gold, same), (predicted, ~same), (gold, ~same))
    ]
    return np.stack(tallies, axis=-1).reshape(len(documents), len(types), 3)


def untyped_counts(
    gold: pd.DataFrame, predicted: pd.DataFrame, documents: np.ndarray
) -> np.ndarray:
    """For each document, the same counts of related pairs, whatever their type and direction."""
    sides = (t[t.label != NONE].assign(label="related", direction=0) for t in (gold, predicted))
    return counts(outcomes(*sides), documents, ["related"])[:, 0]


def head_first(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with their two ends swapped wherever the direction is from tail to head."""
    head, tail = (f"{role}_" for role in ROLES)
    ends = [name.removeprefix(head) for name in rows if name.startswith(head)]
    return rows.assign(
        **{
            role + end: rows[role + end].where(rows.direction >= 0, rows[other + end])
            for role, other in ((head, tail), (tail, head))
            for end in ends
        }
    )
