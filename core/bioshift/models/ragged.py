"""Rows of different lengths, held as ranges of one array."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bioshift.tasks.words import ranges

PAD = -1
Slice = tuple[ArrayLike, ArrayLike]  # for each row, a start and a stop


@dataclass(frozen=True, eq=False)
class Ragged:
    values: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of_sizes(cls, values: np.ndarray, sizes: np.ndarray) -> "Ragged":
        return cls(values, np.cumsum(sizes) - sizes, sizes)

    @classmethod
    def of_table(cls, table: np.ndarray) -> "Ragged":
        return cls.of_sizes(table.ravel(), np.full(len(table), table.shape[1]))

    @classmethod
    def spliced(cls, source: np.ndarray, *slices: Slice) -> "Ragged":
        """Each row is its slices of `source`, one after another."""
        bounds = np.broadcast_arrays(*(np.asarray(bound) for pair in slices for bound in pair))
        starts, stops = np.stack(bounds[::2], 1), np.stack(bounds[1::2], 1)
        return cls.of_sizes(source[ranges(starts.ravel(), stops.ravel())], (stops - starts).sum(1))

    def take(self, rows: np.ndarray) -> "Ragged":
        return Ragged(self.values, self.starts[rows], self.sizes[rows])

    def flat(self) -> np.ndarray:
        return self.values[ranges(self.starts, self.starts + self.sizes)]

    @cached_property
    def longest(self) -> int:
        return int(self.sizes.max(initial=1))

    def padded(self, rows: np.ndarray, multiple: int = 1) -> np.ndarray:
        """These rows as a table, filled with PAD to a length that is a multiple of `multiple`.

        Short rows, such as mentions, are not rounded up: that could double their work.
        """
        sizes = self.sizes[rows, None]
        length = sizes.max(initial=1)
        if length > 2 * multiple:
            length = min(self.longest, -(-length // multiple) * multiple)
        steps = np.arange(length)
        values = self.values.take(self.starts[rows, None] + steps, mode="clip")
        return np.where(steps < sizes, values, PAD)


def both_ends(start: np.ndarray, stop: np.ndarray, most: ArrayLike) -> tuple[Slice, Slice]:
    """A range as two slices, which leave out its middle where it is longer than `most`."""
    kept = np.minimum(stop - start, most)
    return (start, start + (kept + 1) // 2), (stop - kept // 2, stop)
