"""Scores relations between the mentions that an entity model found in raw text.

A found mention stands for a gold one if it has its offsets (strict), or else overlaps it most
(relaxed). Its type is not scored. Between concepts, it takes that gold mention's ids.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.corpora.model import Document
from bioshift.tasks.count_scores import f1, recall
from bioshift.tasks.relations import gold, matching
from bioshift.tasks.relations.matching import NONE
from bioshift.tasks.relations.pairing import PAIR_OFFSETS
from bioshift.tasks.scorer import Evaluation, Metric, Scorer, Tally

STRICT, RELAXED, GOLD_ENTITIES = "end_to_end_f1", "end_to_end_relaxed_f1", "gold_entity_f1"
METRICS = {
    STRICT: Metric("F1 from raw text", option="end-to-end", needs_entities=True),
    RELAXED: Metric("relaxed F1 from raw text", needs_entities=True),
    GOLD_ENTITIES: Metric("", needs_entities=True),
    "entity_ceiling": Metric("", needs_entities=True),
}


class RelationScorer(Scorer):
    """What the tasks that relate mentions share: they can be scored from raw text too."""

    @abstractmethod
    def linked(self, evaluation: Evaluation, raw: Evaluation, relaxed: bool) -> pd.DataFrame:
        """The `outcomes` of an evaluation, which is `raw` or the same model's on gold mentions."""

    @abstractmethod
    def written(self, evaluation: Evaluation, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows of outcomes as `bioshift predictions` writes them."""

    def from_raw_text(self, raw: Evaluation, on_gold: Evaluation) -> dict[str, Tally]:
        """All count the same relations, so their differences are losses.

        The ceiling is the share of those relations whose two ends were both found.
        """
        found = {STRICT: self.linked(raw, raw, False), RELAXED: self.linked(raw, raw, True)}
        found[GOLD_ENTITIES] = self.linked(on_gold, raw, False)
        tallies = {name: Tally(f1, _counts(rows, raw.documents)) for name, rows in found.items()}
        annotated = found[STRICT][found[STRICT].gold != NONE]
        reached = annotated.assign(predicted=annotated.gold.where(annotated.is_reached, NONE))
        return tallies | {"entity_ceiling": Tally(recall, _counts(reached, raw.documents))}

    def raw_rows(self, raw: Evaluation) -> pd.DataFrame:
        return self.written(raw, self.linked(raw, raw, False))


def with_losses(cells: pd.DataFrame) -> pd.DataFrame:
    """Adds the two parts of what the strict score falls short of 1."""
    on_gold = cells[GOLD_ENTITIES]
    return cells.assign(entity_loss=on_gold - cells[STRICT], relation_loss=1 - on_gold)


def outcomes(
    raw: Evaluation,
    annotated: pd.DataFrame,
    predicted: pd.DataFrame,
    by_concept: bool,
    relaxed: bool,
) -> pd.DataFrame:
    """As `matching.outcomes`, without true negatives. `is_reached` if both ends were found."""
    links = Links(library.load(raw.subset.corpus).documents, by_concept, relaxed)
    annotated = annotated if by_concept else links.keyed(annotated)
    predicted = links.keyed(predicted[predicted.label != NONE])
    rows = matching.outcomes(annotated, predicted.sort_values("score", ascending=False))
    spans = raw.read("mentions", ["document", "start", "end"])
    found = {(span[0], key) for span in spans.to_numpy().tolist() for key in links.of(*span)}
    ends = rows[["document", "head_key", "tail_key"]].to_numpy().tolist()
    return rows.assign(is_reached=np.array([{(d, a), (d, b)} <= found for d, a, b in ends], bool))


@dataclass
class Links:
    """From a span to the keys of what it stands for. One that matches nothing has its own."""

    documents: Sequence[Document]
    by_concept: bool
    relaxed: bool
    _strays: dict[int, dict[object, int]] = field(default_factory=dict)

    def of(self, index: int, start: int, end: int) -> list[int]:
        document = self.documents[index]
        matches = [m for m in document.mentions if (m.start, m.end) == (start, end)]
        if self.relaxed and not matches:
            met = [m for m in document.mentions if m.start < end and start < m.end]
            met.sort(key=lambda m: (max(m.start, start) - min(m.end, end), m.end - m.start))
            matches = met[:1]
        keys = [document.mentions.index(match) for match in matches[:1]]
        if self.by_concept:
            ids = {concept for match in matches for concept in match.concepts}
            keys = sorted(map(gold.concepts(document).index, ids))
        name = document.text[start:end].casefold() if self.by_concept else (start, end)
        strays = self._strays.setdefault(index, {})
        return keys or [strays.setdefault(name, -1 - len(strays))]

    def keyed(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The pairs under these keys. A mention of two concepts gives a row for each."""
        rows = [
            (row, head, tail)
            for row, (index, a, b, c, d) in enumerate(
                pairs[["document", *PAIR_OFFSETS]].to_numpy().tolist()
            )
            for head, tail in product(self.of(index, a, b), self.of(index, c, d))
        ]
        row, head, tail = np.array(rows, np.int64).reshape(-1, 3).T
        return pairs.iloc[row].assign(head_key=head, tail_key=tail)


def _counts(rows: pd.DataFrame, documents: np.ndarray) -> np.ndarray:
    types = sorted({*rows.gold.unique(), *rows.predicted.unique()} - {NONE})
    return matching.counts(rows, documents, types).sum(axis=1)
