"""External predictions of typed relations. A directed relation runs from its head to its tail."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bioshift.errors import UserError
from bioshift.tasks.entities.matching import OFFSETS
from bioshift.tasks.external import ExternalFormat, named, parsed
from bioshift.tasks.relations import matching
from bioshift.tasks.relations.external import UNLISTED, probability
from bioshift.tasks.relations.matching import KEY_BITS, NONE
from bioshift.tasks.relations.pairing import PAIR_OFFSETS, UNANNOTATED
from bioshift.tasks.scorer import Evaluation
from bioshift.tasks.typed_relations import classes
from bioshift.tasks.typed_relations.scorer import SCORED, TypedScorer

BEYOND = "{:,} predicted relations are not among the study's candidates, and were scored too."


class TypedFormat(ExternalFormat):
    offsets: tuple[str, ...] = PAIR_OFFSETS
    copied = ("gold",)
    unknown = "{:,} of those join mentions that the corpus does not pair, and are false alarms."
    hint = "Offsets count characters of the original text from 0, and leave the end out."

    def __init__(self, scorer: TypedScorer) -> None:
        self.scorer = scorer

    def answer_column(self, table: pd.DataFrame) -> str:
        return "predicted"

    def answers(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        found = {"predicted": table["predicted"]}
        if "score" in table:
            found["score"] = parsed(table, "score", probability, "a probability from 0 to 1")
        return found

    def ends(self, rows: pd.DataFrame, ours: Evaluation) -> tuple[pd.Series, pd.Series]:
        """What names each row's head and tail in its document, for the user's rows and for ours."""
        return rows.head_start * OFFSETS + rows.head_end, rows.tail_start * OFFSETS + rows.tail_end

    def tables(
        self, rows: pd.DataFrame, ours: Evaluation, types: Sequence[str], notes: Counter[str]
    ) -> dict[str, pd.DataFrame]:
        labels = _labels(rows, ours, types)
        directed = {label for label, way in map(classes.parsed, types) if way}
        pairs = self.scorer.predicted(replace(ours, has_unscored=False))
        unreached = matching.with_units(ours.read("gold", SCORED).assign(candidate=0))
        unreached = unreached[~unreached.example.isin(matching.with_units(pairs).example)]
        known = pd.concat([pairs, unreached.drop_duplicates("example")], ignore_index=True)
        known = known[pairs.columns].assign(label=NONE, direction=0, score=0.0)
        places, is_forward = self._placed(rows, known, ours)
        if len(rows) and (places < 0).all():
            raise UserError(f"No row is one of the study's candidate pairs. {self.hint}")
        found = known.reindex(places).reset_index(drop=True)
        found = found.fillna(self._unknown(rows, ours).reset_index(drop=True)).assign(
            label=labels.to_numpy(),
            direction=np.where(is_forward, 1, -1) * labels.isin(directed).to_numpy(),
            score=rows.get("score", labels != NONE).to_numpy(float),
        )
        found = found[(found.label != NONE) | (found.candidate == 1)]
        answered = matching.with_units(found).example
        # A pair that is listed twice may have its relation on either row.
        found = found[(found.label != NONE) | ~answered.isin(answered[found.label != NONE])]
        silent = known[(known.candidate == 1) & ~known.index.isin(places)]
        notes[BEYOND] += int((found.candidate == 0).sum())
        notes[self.unknown] += int((found.head_type == UNANNOTATED).sum())
        notes[UNLISTED] += int(silent.document.isin(ours.documents).sum())
        table = pd.concat([found, silent]).sort_values("document", kind="stable", ignore_index=True)
        return {"predictions": table.astype(pairs.dtypes)}

    def _placed(
        self, rows: pd.DataFrame, known: pd.DataFrame, ours: Evaluation
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the known pairs or -1, and whether it has the same head.

        Mentions of two types can share their offsets. Such pairs are matched in order.
        """
        keys, heads = [], []
        for table in (rows, known):
            head, tail = (end.to_numpy() for end in self.ends(table, ours))
            key = pd.DataFrame({"in": table.document.to_numpy(), "a": np.minimum(head, tail)})
            key["b"] = np.maximum(head, tail)
            keys.append(key.assign(turn=key.groupby(list(key)).cumcount()))
            heads.append(head)
        index = pd.MultiIndex.from_frame(keys[1])
        in_turn, first = (
            index.get_indexer(pd.MultiIndex.from_frame(key))
            for key in (keys[0], keys[0].assign(turn=0))
        )
        places = np.where(in_turn >= 0, in_turn, first)
        return places, (places < 0) | (heads[0] == np.append(heads[1], 0)[places])

    def _unknown(self, rows: pd.DataFrame, ours: Evaluation) -> pd.DataFrame:
        """The rows as pairs that the corpus does not have, with keys of their own."""
        keys = -(1 << KEY_BITS - 2) - pd.concat(self.ends(rows, ours)).groupby(
            np.tile(rows.document, 2)
        ).rank(method="dense").to_numpy(np.int64).reshape(2, -1)
        spans = rows.reindex(columns=["document", *PAIR_OFFSETS], fill_value=0)
        return spans.assign(
            start=np.minimum(spans.head_start, spans.tail_start),
            end=np.maximum(spans.head_end, spans.tail_end),
            head_key=keys[0],
            tail_key=keys[1],
            head_type=UNANNOTATED,
            tail_type=UNANNOTATED,
            distance=0,
            candidate=0,
        )


def _labels(rows: pd.DataFrame, ours: Evaluation, types: Sequence[str]) -> pd.Series:
    """The source's own types. Across corpora, `bioshift predictions` writes the shared ones."""
    own = sorted({classes.parsed(name)[0] for name in types})
    shared = {ours.predicted_types[name]: name for name in own if name in ours.predicted_types}
    choices = {} if ours.on_own_types else shared
    choices |= {name: name for name in (*own, NONE)}
    return named(rows, "predicted", choices).map(choices)
