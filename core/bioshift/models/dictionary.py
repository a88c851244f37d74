"""The entity baseline: find the training mentions again, longest first, ignoring case."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bioshift import workspace
from bioshift.models.base import Model, Prediction
from bioshift.tasks import entities
from bioshift.tasks.examples import Examples


class Dictionary(Model):
    def __init__(self, types: Sequence[str]) -> None:
        self.types = list(types)
        self.entries: dict[str, int] = {}  # a mention's words -> its commonest type

    def fit(self, examples: Examples) -> None:
        spans = examples.spans[examples.spans.expressible]
        counts = Counter(
            zip(entities.surface_forms(spans, examples.words), spans["type"], strict=True)
        )
        self.entries = {
            form: self.types.index(kind) for (form, kind), _ in counts.most_common()[::-1]
        }

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        words = np.array(examples.words.lowered(), object)[examples.words.codes]
        longest: dict[str, int] = {}
        for first_word, *rest in map(str.split, self.entries):
            longest[first_word] = max(longest.get(first_word, 0), 1 + len(rest))
        tags: list[int] = []
        for at, stop in zip(examples.table["first"], examples.table["stop"], strict=True):
            while at < stop:
                match = [0]
                for size in range(min(longest.get(words[at], 0), stop - at), 0, -1):
                    if (kind := self.entries.get(" ".join(words[at : at + size]))) is not None:
                        match = [2 * kind + 1] + [2 * kind + 2] * (size - 1)
                        break
                tags += match
                at += len(match)
        return Prediction(np.array(tags, np.int64))

    def save(self, folder: Path) -> None:
        workspace.write_json(folder / "dictionary.json", self.entries)

    def load(self, folder: Path) -> None:
        self.entries = workspace.read_json(folder / "dictionary.json")
