"""External predictions of relations, matched to the study's candidate pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.corpora.tables import parse_number
from bioshift.errors import UserError
from bioshift.tasks.count_scores import THRESHOLD
from bioshift.tasks.external import ExternalFormat, parsed
from bioshift.tasks.relations import pairing
from bioshift.tasks.relations.pairing import PAIR_OFFSETS
from bioshift.tasks.scorer import Evaluation
from bioshift.tasks.subsets import VISIBLE_WORDS, Subset
from bioshift.tasks.words import Words

LABELS = {"1": 1, "true": 1, "related": 1, "0": 0, "false": 0, "unrelated": 0}
RELATED_BEYOND = (
    "{:,} related pairs are not among the study's candidates. Each counts as a false positive, or "
    "if the corpus annotates it, in the scores against all annotated relations."
)
UNRELATED_BEYOND = "{:,} unrelated pairs are not among the study's candidates, and were not scored."
UNLISTED = "Only related pairs were listed, so the other {:,} candidates count as unrelated."


class PairFormat(ExternalFormat):
    offsets = PAIR_OFFSETS

    def answer_column(self, table: pd.DataFrame) -> str:
        return "score" if "score" in table and "predicted" not in table else "predicted"

    def answers(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        """`score` and `predicted`. Either gives the other."""
        found = {}
        if "score" in table:
            found["score"] = parsed(table, "score", probability, "a probability from 0 to 1")
        if "predicted" in table:
            found["predicted"] = parsed(table, "predicted", _label, "0 or 1")
        score = found["score" if "score" in found else "predicted"].astype("float32")
        predicted = found.get("predicted", score > THRESHOLD)
        return {"score": score, "predicted": predicted.astype("int64")}

    def tables(
        self, rows: pd.DataFrame, ours: Evaluation, types: Sequence[str], notes: Counter[str]
    ) -> dict[str, pd.DataFrame]:
        pairs = replace(ours, has_unscored=False).read("predictions")
        wanted, offered = _pair_keys(pairs), _pair_keys(rows)
        found, is_candidate = _matched(rows, wanted, offered), offered.isin(wanted)
        absent = int((found.predicted.isna() & pairs.document.isin(ours.documents)).sum())
        if len(rows) and not is_candidate.any():
            raise UserError(
                "No row is one of the study's candidate pairs. Offsets count characters of the "
                "original text from 0, and leave the end out."
            )
        if absent and not rows.predicted.all():
            raise UserError(
                f"The predictions lack {absent:,} of the candidate pairs. List them all, as "
                "`bioshift predictions` does, or only the related ones."
            )
        others = rows[~is_candidate & ~offered.duplicated()]
        related = others[others.predicted == 1]
        notes.update({RELATED_BEYOND: len(related), UNRELATED_BEYOND: len(others) - len(related)})
        notes[UNLISTED] += absent
        found = found.fillna(0).astype({"predicted": "int64", "score": "float32"})
        table = pairs.assign(predicted=found.predicted, score=found.score)
        if related.empty:
            return {"predictions": table}
        # Its misses beyond the candidates are not listed, so its hits there would inflate recall.
        extra = _other_pairs(ours.subset, related)
        wrong, hits = extra[extra.gold == 0], extra[extra.gold == 1]
        return {"predictions": pd.concat([table, wrong], ignore_index=True), "beyond": hits}


def _matched(rows: pd.DataFrame, wanted: pd.MultiIndex, offered: pd.MultiIndex) -> pd.DataFrame:
    """`predicted` and `score` for each wanted pair, missing where no row has it.

    Mentions of two types can share their offsets. Such pairs are matched in order.
    """
    turns = [keys.to_frame().groupby(level=keys.names).cumcount() for keys in (wanted, offered)]
    answers = rows[["predicted", "score"]].set_axis(offered).assign(turn=turns[1].to_numpy())
    first = answers[answers.turn == 0].reindex(wanted)
    in_turn = pd.MultiIndex.from_frame(wanted.to_frame().assign(turn=turns[0].to_numpy()))
    found = answers.set_index("turn", append=True).reindex(in_turn).reset_index(drop=True)
    return found.fillna(first[["predicted", "score"]].reset_index(drop=True))


def _other_pairs(subset: Subset, rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that are no candidates, labelled and laid out as if they were."""
    corpus = library.load(subset.corpus)
    words = Words.of([d.text for d in corpus.documents], VISIBLE_WORDS in subset.corrections)
    spans = rows[["document", *PAIR_OFFSETS]].to_numpy()
    table = pairing.of_spans(corpus, spans, words).assign(source=0, predicted=1)
    return table.assign(score=rows.score.set_axis(_pair_keys(rows))[_pair_keys(table)].to_numpy())


def _pair_keys(table: pd.DataFrame) -> pd.MultiIndex:
    """The same whichever mention comes first."""
    a, b, c, d = (table[name].to_numpy() for name in PAIR_OFFSETS)
    spans = np.sort([a << 31 | b, c << 31 | d], axis=0)
    return pd.MultiIndex.from_arrays([table.document.to_numpy(), *spans], names=["in", "a", "b"])


def probability(text: str) -> float | None:
    number = parse_number(text)
    return number if number is not None and 0 <= number <= 1 else None


def _label(text: str) -> int | None:
    return LABELS.get(text.strip().lower().removesuffix(".0"))
