"""The entity baseline: find the training mentions again, longest first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bioshift import workspace
from bioshift.models.base import Model, Prediction
from bioshift.tasks.examples import Examples
from bioshift.tasks.subsets import PRECISE_DICTIONARY
from bioshift.tasks.words import ranges

# Both were chosen on the dev splits of nine corpora.
SHORT = 4  # characters; an entry no longer than this is matched by case, so "CAN" is not "can"
LEAST_PRECISION = 1 / 3  # of an entry's matches in the training text


class Dictionary(Model):
    """Without its correction, it ignores case throughout and keeps every entry."""

    def __init__(
        self, types: Sequence[str], corrections: Sequence[str] = (PRECISE_DICTIONARY,)
    ) -> None:
        self.types, self.precise = list(types), PRECISE_DICTIONARY in corrections
        self.entries: dict[str, int] = {}  # a mention's words -> its commonest type

    def _form(self, words: np.ndarray) -> str:
        form = " ".join(words)
        return form if self.precise and len(form) - len(words) < SHORT else form.lower()

    def fit(self, examples: Examples) -> None:
        spans, words = examples.spans[examples.spans.expressible], _spelled(examples)
        kinds = map(self.types.index, spans["type"])
        gold = list(zip(spans["first"], spans["stop"], kinds, strict=True))
        counts = Counter((self._form(words[first:stop]), kind) for first, stop, kind in gold)
        self.entries = dict(entry for entry, _ in counts.most_common()[::-1])
        if self.precise:
            self._drop_imprecise(examples, set(gold))

    def _drop_imprecise(self, examples: Examples, gold: set[tuple[int, int, int]]) -> None:
        matches, hits = Counter[str](), Counter[str]()
        for source, first, stop, form in self._matches(examples):
            if self.types[self.entries[form]] in examples.types[source]:  # else it cannot say
                matches[form] += 1
                hits[form] += (first, stop, self.entries[form]) in gold
        for form, count in matches.items():
            if hits[form] < LEAST_PRECISION * count:
                del self.entries[form]

    def _matches(self, examples: Examples) -> Iterator[tuple[int, int, int, str]]:
        """Each match's source corpus, range of words and entry."""
        words = _spelled(examples)
        lowered = np.array(examples.words.lowered(), object)[examples.words.codes]
        longest: dict[str, int] = {}
        for first_word, *rest in (form.lower().split() for form in self.entries):
            longest[first_word] = max(longest.get(first_word, 0), 1 + len(rest))
        for source, at, end in examples.table[["source", "first", "stop"]].to_numpy().tolist():
            while at < end:
                for size in range(min(longest.get(lowered[at], 0), end - at), 0, -1):
                    if (form := self._form(words[at : at + size])) in self.entries:
                        yield source, at, at + size, form
                        at += size - 1
                        break
                at += 1

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        tags = np.zeros(len(examples.words.codes), np.int64)
        for _, first, stop, form in self._matches(examples):
            tags[first:stop] = 2 * self.entries[form] + 2
            tags[first] -= 1
        return Prediction(tags[ranges(examples.table["first"], examples.table["stop"])])

    def save(self, folder: Path) -> None:
        workspace.write_json(folder / "dictionary.json", self.entries)

    def load(self, folder: Path) -> None:
        self.entries = workspace.read_json(folder / "dictionary.json")


def _spelled(examples: Examples) -> np.ndarray:
    vocabulary = [word.lstrip() for word in examples.words.vocabulary]
    return np.array(vocabulary, object)[examples.words.codes]
