"""Predicted spans -> counts of hits, false alarms and misses, as document x type x 3 arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bioshift.tasks.entities.tagging import SPAN
from bioshift.tasks.inspector import FALSE_ALARM, FOUND, MISSED
from bioshift.tasks.scorer import Evaluation
from bioshift.tasks.words import ranges

OFFSETS = 2**31  # above any document's length


@dataclass(frozen=True, eq=False)
class Matching:
    """Gold and predicted spans of `documents`, compared on the types that both mappings give.

    A mapping takes a table's own type to the one that is scored; spans of other types are ignored.
    """

    gold: pd.DataFrame  # as from `tagging.gold_spans`
    predicted: pd.DataFrame  # an external system's may overlap
    documents: np.ndarray  # sorted; the tables hold no other
    gold_types: Mapping[str, str]
    predicted_types: Mapping[str, str]

    @cached_property
    def types(self) -> list[str]:
        return sorted(set(self.gold_types.values()) & set(self.predicted_types.values()))

    @cached_property
    def _gold(self) -> dict[str, np.ndarray]:
        return self._placed(self.gold, self.gold_types)

    @cached_property
    def _predicted(self) -> dict[str, np.ndarray]:
        return self._placed(self.predicted.assign(contiguous=True), self.predicted_types)

    @cached_property
    def _partners(self) -> np.ndarray:
        """For each gold span, the prediction that equals it, or -1. One in fragments has none."""
        gold, predicted = self._gold, self._predicted
        rows, columns = self._overlapping
        is_exact = gold["contiguous"][rows]
        for edge in ("start", "end"):
            is_exact &= gold[edge][rows] == predicted[edge][columns]
        partners = np.full(len(gold["slot"]), -1)
        partners[rows[is_exact]] = columns[is_exact]
        return partners

    @cached_property
    def _overlapping(self) -> tuple[np.ndarray, np.ndarray]:
        """The places of each gold and predicted span of one type that share a character."""
        gold, predicted = self._gold, self._predicted
        ends = _along(predicted, "end")
        low = np.searchsorted(np.maximum.accumulate(ends), _along(gold, "start"), "right")
        high = np.searchsorted(_along(predicted, "start"), _along(gold, "end")).clip(low)
        rows, columns = np.repeat(np.arange(len(low)), high - low), ranges(low, high)
        meet = ends[columns] > _along(gold, "start")[rows]
        return rows[meet], columns[meet]

    @property
    def _is_found(self) -> np.ndarray:
        return self._partners >= 0

    def strict(self) -> np.ndarray:
        return self._counts(self._is_found)

    def overlap(self) -> np.ndarray:
        """Spans of one type match if they share a character, but each has at most one partner."""
        from scipy.sparse import csgraph, csr_array

        shape = len(self._gold["slot"]), len(self._predicted["slot"])
        links = csr_array((np.ones(len(self._overlapping[0]), bool), self._overlapping), shape)
        return self._counts(csgraph.maximum_bipartite_matching(links, "column") >= 0)

    def among(self, column: str, value: bool) -> np.ndarray:
        """Strict hits and misses among the gold spans whose `column` has this value."""
        slots, chosen = self._gold["slot"], self._gold[column] == value
        hits = self._tally(slots[chosen & self._is_found])
        return np.stack([hits, 0 * hits, self._tally(slots[chosen]) - hits], axis=-1)

    def subword(self, subwords: pd.DataFrame) -> np.ndarray:
        """The entity paper's count: every subword by its type, whether it begins a span or not."""
        gold = self._slots(subwords, "gold", self.gold_types)
        predicted = self._slots(subwords, "predicted", self.predicted_types)
        sizes, same = subwords["count"].to_numpy(), gold == predicted
        kinds = ((gold, same), (predicted, ~same), (gold, ~same))
        chosen = [(slots, rows & (slots >= 0)) for slots, rows in kinds]
        return np.stack([self._tally(slots[rows], sizes[rows]) for slots, rows in chosen], axis=-1)

    def outcomes(self) -> pd.DataFrame:
        """The scored spans: their place, `type`, and `outcome`."""
        gold, predicted, found = self._gold, self._predicted, self._is_found
        wrong = ~np.isin(np.arange(len(predicted["slot"])), self._partners)
        table = {n: np.append(gold[n], predicted[n][wrong]) for n in ("document", "start", "end")}
        outcome = [*np.where(found, FOUND, MISSED), *[FALSE_ALARM] * wrong.sum()]
        kinds = np.append(gold["slot"], predicted["slot"][wrong]) % max(len(self.types), 1)
        return pd.DataFrame(table).assign(type=np.array(self.types, str)[kinds], outcome=outcome)

    def _counts(self, is_matched: np.ndarray) -> np.ndarray:
        gold, predicted = self._gold["slot"], self._predicted["slot"]
        hits = self._tally(gold[is_matched])
        return np.stack([hits, self._tally(predicted) - hits, self._tally(gold) - hits], axis=-1)

    def _tally(self, slots: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        shape = len(self.documents), len(self.types)
        return np.bincount(slots, weights, shape[0] * shape[1]).reshape(shape).astype(np.int64)

    def _slots(self, table: pd.DataFrame, column: str, mapping: Mapping[str, str]) -> np.ndarray:
        """A number for each row's document and scored type; -1 where the type is not scored."""
        codes, names = table[column].factorize()
        kinds = _places([mapping.get(name, "") for name in names], self.types)[codes]
        slots = np.searchsorted(self.documents, table["document"]) * len(self.types) + kinds
        return np.where(kinds >= 0, slots, -1)

    def _placed(self, table: pd.DataFrame, mapping: Mapping[str, str]) -> dict[str, np.ndarray]:
        """The scored spans in order. Two that the mapping makes the same count once."""
        spans = {name: table[name].to_numpy() for name in table.columns if name != "type"}
        spans["slot"] = self._slots(table, "type", mapping)
        keys = np.stack([spans[name] for name in ("contiguous", "end", "start", "slot")])
        order = np.lexsort(keys)
        repeats = ~np.diff(keys[:, order], prepend=-1).any(axis=0) & spans["contiguous"][order]
        kept = order[~repeats & (spans["slot"][order] >= 0)]
        return {name: values[kept] for name, values in spans.items()}


def _places(names: Sequence[str], types: list[str]) -> np.ndarray:
    return np.array([types.index(name) if name in types else -1 for name in names], np.int64)


def _along(spans: dict[str, np.ndarray], edge: str) -> np.ndarray:
    """Offsets on one line, on which spans of different documents or types never meet."""
    return spans["slot"] * OFFSETS + spans[edge]


def matching_of(evaluation: Evaluation, shared: bool = False) -> Matching:
    """The evaluation's spans: in-corpus on the corpus's own types, unless `shared` is asked for."""
    gold = evaluation.read("gold", [*SPAN, "contiguous", "expressible", "seen"])
    predicted = evaluation.read("predictions")
    mappings = evaluation.gold_types, evaluation.predicted_types
    if evaluation.on_own_types and not shared:
        own = {name: name for table in (gold, predicted) for name in table["type"].unique()}
        mappings = own, own
    return Matching(gold, predicted, evaluation.documents, *mappings)
