"""Class-balanced logistic regression: on words, and as a baseline on types and distance alone."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

from bioshift.models.base import Model, Prediction
from bioshift.models.ragged import Ragged
from bioshift.tasks.examples import Examples

DISTANCE_BUCKETS = [1, 2, 3, 4, 5, 7, 10, 15, 20, 30]
OUTER_WORDS = 2
FEATURE_KINDS = 16


def hashes(strings: Iterable[str]) -> np.ndarray:
    """Features are hashed, so that a model holds no word of its corpus."""
    return np.fromiter((zlib.crc32(string.encode()) for string in strings), np.int64)


class Linear(Model):
    reads_words = True

    def features(self, examples: Examples) -> Iterator[Ragged]:
        table = examples.table
        in_order = table.head_type <= table.tail_type
        types = (table.head_type + "\t" + table.tail_type).where(
            in_order, table.tail_type + "\t" + table.head_type
        )
        codes, names = types.str.lower().factorize()
        yield Ragged.of_table(hashes(names)[codes, None])
        yield Ragged.of_table(np.digitize(table.distance, DISTANCE_BUCKETS)[:, None])
        if not self.reads_words:
            return
        words = hashes(examples.words.lowered())[examples.words.codes]
        bigrams = words * 1_000_003 + np.roll(words, -1)
        gap = table.head_stop + table.distance
        yield Ragged.spliced(words, (table.head_stop, gap))
        yield Ragged.spliced(bigrams, (table.head_stop, np.maximum(gap - 1, table.head_stop)))
        yield Ragged.spliced(words, (table.head_first, table.head_stop))
        yield Ragged.spliced(words, (table.tail_first, table.tail_stop))
        before = np.maximum(table["first"], table.head_first - OUTER_WORDS)
        yield Ragged.spliced(words, (before, table.head_first))
        after = np.minimum(table["stop"], table.tail_stop + OUTER_WORDS)
        yield Ragged.spliced(words, (table.tail_stop, after))

    def _occurrences(self, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
        rows, keys = [], []
        for kind, feature in enumerate(self.features(examples)):
            rows.append(np.repeat(np.arange(len(examples)), feature.sizes))
            keys.append(feature.flat() * FEATURE_KINDS + kind)
        return np.concatenate(rows), np.concatenate(keys)

    def _matrix(self, size: int, rows: np.ndarray, keys: np.ndarray) -> sparse.csr_matrix:
        columns = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        known = self.keys[columns] == keys
        entries = np.ones(known.sum(), bool), (rows[known], columns[known])
        return sparse.csr_matrix(entries, shape=(size, len(self.keys))).astype(np.float64)

    def fit(self, examples: Examples) -> None:
        from sklearn.linear_model import LogisticRegression

        rows, keys = self._occurrences(examples)
        self.keys = np.unique(keys)
        fitted = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0)
        fitted.fit(self._matrix(len(examples), rows, keys), examples.table.gold)
        self.weights, self.bias = fitted.coef_[0].copy(), fitted.intercept_.copy()

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        matrix = self._matrix(len(examples), *self._occurrences(examples))
        return Prediction(np.exp(-np.logaddexp(0, -(matrix @ self.weights + self.bias))))

    def save(self, folder: Path) -> None:
        arrays = {"keys": self.keys, "weights": self.weights, "bias": self.bias}
        save_file(arrays, folder / "weights.safetensors")

    def load(self, folder: Path) -> None:
        arrays = load_file(folder / "weights.safetensors")
        self.keys, self.weights, self.bias = arrays["keys"], arrays["weights"], arrays["bias"]


class TypesDistance(Linear):
    reads_words = False
