"""An entity model's errors. An example is a sentence, and its spans are the items."""

import numpy as np
import pandas as pd

from bioshift.corpora import library
from bioshift.tasks.entities.matching import OFFSETS, matching_of
from bioshift.tasks.examples import Examples
from bioshift.tasks.inspector import (
    CORRECT,
    EXAMPLE_COLUMNS,
    FALSE_ALARM,
    FOUND,
    MISSED,
    MISTAKES,
    OUTCOMES,
    Inspector,
    MarkedSpan,
)
from bioshift.tasks.scorer import Evaluation
from bioshift.wording import counted


class SpanInspector(Inspector):
    roles = ("span",)
    buckets = {
        "seen": "Mention seen in training",
        "mention": "Words in the mention",
        "length": "Words in the sentence",
        "types": "Type",
    }
    seen_names = ("unseen", "seen")
    labels = ("no mention", "has a mention")
    slips = {
        "wrong boundary": "were marked with the wrong boundary",
        "wrong type": "had the wrong type",
    }

    def items(self, evaluation: Evaluation) -> pd.DataFrame:
        """A mistake that meets a contrary one has a `slip`: "wrong type" or "wrong boundary"."""
        spans = matching_of(evaluation).outcomes()
        spans = spans.rename(columns={name: f"span_{name}" for name in ("start", "end", "type")})
        documents = library.load(evaluation.subset.corpus).documents
        edges = [(i, *edge) for i in evaluation.documents for edge in documents[i].sentences]
        document, start, end = np.array(edges, np.int64).reshape(-1, 3).T
        keys = document * OFFSETS + start
        home = np.searchsorted(keys, spans.document * OFFSETS + spans.span_start, "right") - 1
        home = home.clip(0)
        spans = spans.assign(example=keys[home], start=start[home], end=end[home])
        spans = spans.sort_values(["example", "span_start"], ignore_index=True)
        return spans.assign(slip=_slips(spans))

    def examples(self, items: pd.DataFrame) -> pd.DataFrame:
        """In a seeded order."""
        return items[EXAMPLE_COLUMNS].drop_duplicates("example").sample(frac=1, random_state=0)

    def located(self, evaluation: Evaluation, sample: pd.DataFrame) -> pd.DataFrame:
        return sample.assign(example=sample.document * OFFSETS + sample.start)

    def marked(self, items: pd.DataFrame) -> tuple[list[MarkedSpan], str]:
        marks = [
            MarkedSpan(
                span.span_start - span.start,
                min(span.span_end, span.end) - span.start,
                f"{span.span_type}, {span.outcome}" if span.outcome in MISTAKES else span.span_type,
                span.outcome,
            )
            for span in items.itertuples()
        ]
        counts = items.outcome.value_counts()
        tally = (
            counted(counts[name], name) if name == FALSE_ALARM else f"{counts[name]} {name}"
            for name in OUTCOMES
            if name in counts
        )
        return marks, ", ".join(tally) or "No mention, and none predicted"

    def marked_gold(self, examples: Examples, row: pd.Series) -> tuple[list[MarkedSpan], str]:
        spans = examples.spans[examples.spans.sentence_first == row["first"]]
        marks = [
            MarkedSpan(start - row.start, min(end, row.end) - row.start, kind)
            for start, end, kind in spans[["start", "end", "type"]].itertuples(index=False)
        ]
        return marks, ""

    def mentions(self, examples: Examples) -> pd.DataFrame:
        return examples.spans

    def labelled(self, evaluation: Evaluation, points: pd.DataFrame) -> pd.DataFrame:
        spans = matching_of(evaluation).outcomes()

        def holds(*outcomes: str) -> np.ndarray:
            chosen = spans[spans.outcome.isin(outcomes)]
            starts = np.sort(chosen.document * OFFSETS + chosen.start)
            low, high = (points.document * OFFSETS + points[edge] for edge in ("start", "end"))
            return np.searchsorted(starts, low) < np.searchsorted(starts, high)

        return points.assign(
            label=np.array(self.labels)[holds(FOUND, MISSED).astype(int)],
            outcome=np.select([holds(mistake) for mistake in MISTAKES], MISTAKES, CORRECT),
        )


def _slips(spans: pd.DataFrame) -> np.ndarray:
    missed, extra = (spans[spans.outcome == outcome].reset_index() for outcome in MISTAKES)
    met = missed.merge(extra, on="example")
    met = met[(met.span_start_x < met.span_end_y) & (met.span_start_y < met.span_end_x)]
    same_words = (met.span_start_x == met.span_start_y) & (met.span_end_x == met.span_end_y)
    slips = np.full(len(spans), "", object)
    for name, rows in (
        ("wrong boundary", met[met.span_type_x == met.span_type_y]),
        ("wrong type", met[same_words & (met.span_type_x != met.span_type_y)]),
    ):
        slips[np.append(rows.index_x, rows.index_y).astype(np.int64)] = name
    return slips
