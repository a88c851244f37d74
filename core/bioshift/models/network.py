"""What the training loop asks of a neural model, and the few layers that all of them use."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bioshift.models.base import Prediction
from bioshift.models.ragged import PAD, Ragged
from bioshift.tasks.examples import Examples
from bioshift.tasks.typed_relations import classes

# Both hold "tokens", by whose length rows are grouped, and "labels", one for each row of logits.
Features = dict[str, Ragged]
Batch = dict[str, Tensor]  # features padded with PAD

MASK_OFFSETS = 2**20


class Network(nn.Module):
    """A torch module that the training loop can train. Users' own networks subclass it."""

    has_paper_schedule = False  # the paper's protocol warms its rate up, and clips its gradients

    def features(self, examples: Examples) -> Features:
        """Rows of integers for each example, by name. A batch has them padded with PAD."""
        raise NotImplementedError

    def forward(self, batch: Batch, with_context: bool = False) -> tuple[Tensor, Tensor | None]:
        """Logits as [row, label, class], and each row's context vector if it is wanted."""
        raise NotImplementedError

    def prepare(self, features: Features) -> None:
        """Called with the training features before any parameter is read."""

    def redrawn(self, features: Features, generator: np.random.Generator) -> Features:
        """What one epoch trains on, in rows of the same lengths as the training features'."""
        return features

    def decode(
        self,
        examples: Examples,
        features: Features,
        log_probabilities: np.ndarray,
        vectors: np.ndarray | None,
    ) -> Prediction:
        """Log-probabilities -> predictions. By default a row is a pair, and class 0 is negative."""
        is_binary = log_probabilities.shape[1] == 2
        return Prediction(
            np.exp(log_probabilities[:, 1] if is_binary else log_probabilities), vectors
        )


def pair_labels(examples: Examples, types: Sequence[str] = ()) -> Ragged:
    """Each pair's class. In a typed task, class n + 1 is the nth of the model's `types`."""
    return Ragged.of_table(classes.numbers(examples.table, types)[:, None])


def pair_classes(types: Sequence[str]) -> int:
    return 1 + max(len(types), 1)


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    weights = mask / mask.sum(1, keepdim=True).clamp(min=1)
    return (states * weights[..., None]).sum(1)


def attend(scores: Tensor, tokens: Tensor, states: Tensor) -> Tensor:
    """Softmax the scores, [row, query, token], over real tokens, and average the states by them."""
    return scores.masked_fill((tokens == PAD)[:, None], -torch.inf).softmax(-1) @ states


def full_precision(x: Tensor) -> torch.autocast:
    """A context without bf16, for small products of many shapes: a CPU compiles one for each."""
    return torch.autocast(x.device.type, enabled=False)


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    """On a CPU, drawing a mask costs more than a small layer. A slice at a random offset of one
    long mask has the same distribution and costs nothing."""
    if not training or not rate or x.device.type != "cpu":
        return F.dropout(x, rate, training)
    size = x.numel()
    masks = _long_mask(max(1 << size.bit_length(), MASK_OFFSETS), rate, x.dtype)
    offset = int(torch.randint(MASK_OFFSETS, ()))
    return x * masks[offset : offset + size].view(x.shape)


@lru_cache(maxsize=12)
def _long_mask(size: int, rate: float, dtype: torch.dtype) -> Tensor:
    kept = np.random.default_rng(0).random(size + MASK_OFFSETS, np.float32) >= rate
    return torch.from_numpy(kept).to(dtype) / (1 - rate)
