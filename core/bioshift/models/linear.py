"""Class-balanced logistic regression: on words, and as a baseline on types and distance alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

from bioshift.models.base import Model, Prediction
from bioshift.models.cues import cue_numbers, hashes
from bioshift.models.ragged import Ragged
from bioshift.tasks.base import Task
from bioshift.tasks.examples import Examples
from bioshift.tasks.typed_relations import classes

DISTANCE_BUCKETS = [1, 2, 3, 4, 5, 7, 10, 15, 20, 30]
OUTER_WORDS = 2
FEATURE_KINDS = 16
CERTAIN = 20.0  # a logit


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


class TypedLinear(Linear):
    """One regression for being related at all, and one for each class among the related pairs."""

    balance = 1  # the power of the task's class weights, of which 2 balances the classes

    def __init__(self, task: Task, types: Sequence[str]) -> None:
        self.task, self.types = task, types

    def features(self, examples: Examples) -> Iterator[Ragged]:
        table = examples.table
        codes, in_order = (table.head_type + "\t" + table.tail_type).str.lower().factorize()
        yield Ragged.of_table(hashes(in_order)[codes, None])  # which tells the direction
        yield Ragged.of_table(cue_numbers(table))
        yield from super().features(examples)

    def fit(self, examples: Examples) -> None:
        rows, keys = self._occurrences(examples)
        self.keys = np.unique(keys)
        matrix = self._matrix(len(examples), rows, keys)
        labels = classes.numbers(examples.table, self.types)
        related = labels > 0
        weights = np.array(self.task.class_weights(examples))[labels] ** self.balance
        fitted = [_regression(matrix, related, weights)]
        for number in range(1, len(self.types) + 1):
            fitted.append(_regression(matrix[related], labels[related] == number))
        self.weights, self.bias = (np.stack(part, -1) for part in zip(*fitted, strict=True))

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        related, shares = np.hsplit(super().predict(examples).values, [1])
        return Prediction(np.hstack([1 - related, related * shares / shares.sum(1, keepdims=True)]))


class TypedTypesDistance(TypedLinear):
    reads_words = False
    balance = 2  # with so little to go on, it would otherwise find almost nothing


def _regression(
    matrix: sparse.csr_matrix, labels: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Its weights and bias. With one class, it is certain of that."""
    from sklearn.linear_model import LogisticRegression

    if labels.all() or not labels.any():
        return np.zeros(matrix.shape[1]), np.array(CERTAIN if labels.any() else -CERTAIN)
    fitted = LogisticRegression(solver="liblinear", random_state=0).fit(matrix, labels, weights)
    return fitted.coef_[0], fitted.intercept_[0]
