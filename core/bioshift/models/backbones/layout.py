"""Where a batch's subwords lie while an encoder works on them, and attention in each arrangement.

Only attention needs to know which row a subword is in. Everything else sees one list of subwords.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from bioshift.models.network import dropout, full_precision
from bioshift.models.ragged import PAD

LIKE_LENGTH = 0.7  # rows attend in one block with those that are at least this share as long


def at_positions(states: Tensor, positions: Tensor) -> Tensor:
    rows, length, width = states.shape
    flat = positions.clamp(min=0) + length * torch.arange(rows, device=states.device)[:, None]
    return states.flatten(0, 1).index_select(0, flat.flatten()).view(rows, -1, width)


def _additive(real: Tensor) -> Tensor:
    return torch.where(real, 0.0, -torch.inf)[:, None, None]


class Padded:
    """Keeps the padding. A GPU hardly feels it, and would have to be waited for to find it."""

    def __init__(self, rows: Tensor, heads: int) -> None:
        self.shape, self.heads, self.mask = rows.shape, heads, _additive(rows != PAD)

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1)

    def unpack(self, subwords: Tensor) -> Tensor:
        return subwords.unflatten(0, self.shape)

    def at(self, subwords: Tensor, positions: Tensor) -> tuple[Tensor, "Padded"]:
        """The subwords at some positions of each row, and their own layout."""
        fewer = Padded(positions, self.heads)
        return fewer.pack(at_positions(self.unpack(subwords), positions)), fewer

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, _: Any, rate: float) -> Tensor:
        queries, keys, values = (
            x.view(self.shape[0], -1, self.heads, x.shape[1] // self.heads).transpose(1, 2)
            for x in (queries, keys, values)
        )
        mask = self.mask.to(keys.dtype)
        attended = F.scaled_dot_product_attention(queries, keys, values, mask, rate)
        return self.pack(attended.transpose(1, 2).flatten(2))


class Packed:
    """Leaves the padding out, for a CPU. Attention works on blocks of rows of like length.

    The list ends in spare subwords, and each row of a block in a spare place. Nothing reads either,
    so their gradients are zero, and they stand in for each other when subwords are moved.
    """

    def __init__(
        self, rows: Tensor, heads: int, width: int, blocks: list[np.ndarray] | None = None
    ) -> None:
        real = rows.numpy() != PAD
        sizes = real.sum(1)
        starts, total = np.cumsum(sizes) - sizes, int(sizes.sum())
        self.heads, self.width, self.blocks = heads, width, blocks or _of_like_length(sizes)
        places = np.zeros(_usual_size(total + 1, width), np.int64)
        places[:total] = np.flatnonzero(real)
        self.places = torch.from_numpy(places)
        self.subword_at = torch.from_numpy((starts[:, None] + np.arange(real.shape[1])) * real)

        self.masks, to_blocks = [], []
        for block in self.blocks:
            steps = np.arange(sizes[block].max() + 1)
            inside = steps < sizes[block, None]
            subwords = np.where(inside, starts[block, None] + steps, total)
            self.masks.append(_additive(torch.from_numpy(inside)))
            to_blocks.append((heads * subwords[:, None] + np.arange(heads)[:, None]).ravel())
        there, back = np.concatenate(to_blocks), np.empty(heads * len(places), np.int64)
        back[there] = np.arange(len(there))
        back[heads * total :] = back[heads * total]
        self.there, self.back = torch.from_numpy(there), torch.from_numpy(back)
        self.block_sizes = list(map(len, to_blocks))

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.places)

    def unpack(self, subwords: Tensor) -> Tensor:
        return F.embedding(self.subword_at, subwords)

    def at(self, subwords: Tensor, positions: Tensor) -> tuple[Tensor, "Packed"]:
        fewer = Packed(positions, self.heads, self.width, self.blocks)
        wanted = fewer.pack(self.subword_at.gather(1, positions.clamp(min=0)))
        return F.embedding(wanted, subwords), fewer

    def attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, asking: Any, rate: float
    ) -> Tensor:
        """`asking` is the queries' layout. In fp32, since bf16 needs kernels for each length."""
        blocks = asking._in_blocks(queries), self._in_blocks(keys), self._in_blocks(values)
        with full_precision(queries):
            parts = [_attention(*block, rate) for block in zip(*blocks, self.masks, strict=True)]
        attended = torch.cat([part.flatten(0, 2) for part in parts]).to(queries.dtype)
        return _Move.apply(attended, asking.back, asking.there).view(queries.shape)

    def _in_blocks(self, subwords: Tensor) -> list[Tensor]:
        """Each block as [row, head, place, feature]."""
        size = self.width // self.heads
        moved = _Move.apply(subwords.view(-1, size), self.there, self.back).float()
        parts = zip(moved.split(self.block_sizes), self.blocks, strict=True)
        return [part.view(len(block), self.heads, -1, size) for part, block in parts]


def _attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, rate: float) -> Tensor:
    if not rate:
        return F.scaled_dot_product_attention(queries, keys, values, mask)
    scores = torch.add(mask, queries @ keys.mT, alpha=keys.shape[-1] ** -0.5)
    return dropout(scores.softmax(-1), rate, True) @ values


class _Move(torch.autograd.Function):
    """Reorders rows. Knowing the way back spares the gradient a sum, which is much slower."""

    @staticmethod
    def forward(context: Any, x: Tensor, there: Tensor, back: Tensor) -> Tensor:
        context.back = back
        return x.index_select(0, there)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient.index_select(0, context.back), None, None


def _of_like_length(sizes: np.ndarray) -> list[np.ndarray]:
    blocks, left = [], np.argsort(-sizes, kind="stable")
    while len(left):
        count = np.count_nonzero(sizes[left] >= LIKE_LENGTH * sizes[left[0]])
        blocks.append(left[:count])
        left = left[count:]
    return blocks


def _usual_size(subwords: int, width: int) -> int:
    """Each size of bf16 product keeps kernels of its own, so few sizes are used. The wider the
    encoder, the more a spare subword costs, and the closer the sizes are."""
    in_a_doubling = max(4, width // 64)
    size = 2 ** (math.ceil(in_a_doubling * math.log2(subwords)) / in_a_doubling)
    return 16 * math.ceil(size / 16)


Layout = Padded | Packed


def lay_out(tokens: Tensor, heads: int, width: int) -> Layout:
    return Packed(tokens, heads, width) if tokens.device.type == "cpu" else Padded(tokens, heads)
