"""A network on a pretrained encoder: what the pair classifier and the tagger share."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from bioshift.errors import UserError
from bioshift.models.backbones.any_family import AnyFamily
from bioshift.models.backbones.base import LONGEST_WINDOW, Backbone
from bioshift.models.backbones.families import family_of
from bioshift.models.backbones.layout import at_positions
from bioshift.models.backbones.packed_bert import PackedBert
from bioshift.models.backbones.tokenizer import load_tokenizer
from bioshift.models.backbones.weights import Weights, read_config
from bioshift.models.base import Pretrained
from bioshift.models.network import Batch, Features, Network, masked_mean
from bioshift.models.ragged import Ragged
from bioshift.tasks.examples import Examples

CONTEXT_LAYERS = 4
HEAD_DROPOUT = 0.1


class Tokenised(NamedTuple):
    """Ranges of words laid end to end, as subwords."""

    subwords: np.ndarray  # ending in the two special tokens
    offset: np.ndarray  # where each word's own subwords start
    joined: np.ndarray  # whether each word begins inside the subword before those
    shift: np.ndarray  # for each range, what turns a word of the corpus into one of these


def load_backbone(folder: Path) -> Backbone:
    """The packed BERT for a family that it computes, since it is faster; or else transformers."""
    config = read_config(folder)
    family = family_of(config)
    return PackedBert(family, config, Weights(folder)) if family else AnyFamily(folder)


class EncoderNetwork(Network):
    """Its features add "read", the positions to classify, and "context", a range to average.

    Under the fast recipe they also add "frozen": each token's row in `frozen_states`.
    """

    frozen_states: Tensor

    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__()
        self.folder = pretrained.path
        self.encoder = load_backbone(self.folder)
        self.tokenizer = load_tokenizer(*pretrained)
        self.width = self.encoder.width
        self.room = min(self.encoder.limit, LONGEST_WINDOW) - 2  # beside the special tokens

    def subwords_of(
        self, examples: Examples, first: ArrayLike, stop: ArrayLike, extras: Sequence[str] = ()
    ) -> Tokenised:
        """The subwords of the distinct ranges of words among these, then of the extra words."""
        ends, row_of = np.unique(np.column_stack([first, stop]), axis=0, return_inverse=True)
        text = self.tokenizer.split(examples.words, ends[:, 0], ends[:, 1], examples.by_word)
        text = text.at_most(self.room // 2)  # longer words are sequences and hashes
        more = self.tokenizer.alone(extras)
        ids, counts, joined = map(np.concatenate, zip(text, more, strict=True))
        if ids.max(initial=0) >= self.encoder.vocabulary_size:
            raise UserError(
                f"The vocabulary in {self.folder} is larger than the model's. "
                "Put the model's own tokenizer files there."
            )
        shift = np.cumsum(ends[:, 1] - ends[:, 0]) - ends[:, 1]
        subwords = np.append(ids, [self.tokenizer.opening, self.tokenizer.closing])
        return Tokenised(subwords, np.append(0, np.cumsum(counts)), joined, shift[row_of])

    def prepare(self, features: Features) -> None:
        self.encoder.train_only(torch.from_numpy(np.unique(features["tokens"].values)))

    def encode(self, batch: Batch, with_context: bool) -> tuple[Tensor, Tensor | None]:
        if "frozen" in batch:
            lower = self.frozen_states[batch["frozen"].clamp(min=0)]
            return self.encoder.above_frozen(lower, batch["tokens"], batch["read"]), None
        if not with_context:
            return self.encoder(batch["tokens"], batch["read"])[-1], None
        states = self.encoder(batch["tokens"], last=CONTEXT_LAYERS)
        steps = torch.arange(batch["tokens"].shape[1], device=states[0].device)
        inside = (steps >= batch["context"][:, :1]) & (steps < batch["context"][:, 1:])
        means = [masked_mean(layer, inside) for layer in states]
        return at_positions(states[-1], batch["read"]), torch.stack(means).mean(0)


def enclosed(subwords: np.ndarray, *slices: tuple[np.ndarray, np.ndarray]) -> Ragged:
    """Rows spliced from what `subwords_of` gave, between the two special tokens."""
    end = len(subwords)
    return Ragged.spliced(subwords, (end - 2, end - 1), *slices, (end - 1, end))
