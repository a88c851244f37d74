"""A network on a pretrained encoder: what the pair classifier and the tagger share."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from bioshift.errors import UserError
from bioshift.models.backbones.bert import Bert
from bioshift.models.backbones.layout import at_positions
from bioshift.models.backbones.pretrained import Weights, read_config
from bioshift.models.backbones.tokenizer import load_tokenizer
from bioshift.models.network import Batch, Features, Network, masked_mean
from bioshift.models.ragged import PAD, Ragged
from bioshift.studies.catalogue import is_bert_like
from bioshift.studies.checkpoints import Checkpoint, fetch
from bioshift.tasks.examples import Examples

CONTEXT_LAYERS = 4
LONGEST_WINDOW = 256
HEAD_DROPOUT = 0.1


class Tokenised(NamedTuple):
    """Ranges of words laid end to end, as subwords."""

    pieces: np.ndarray  # ending in the two special tokens
    offset: np.ndarray  # where each word's own pieces start
    joined: np.ndarray  # whether each word begins inside the piece before those
    shift: np.ndarray  # for each range, what turns a word of the corpus into one of these


class OtherFamily(nn.Module):
    """Any other encoder that transformers knows, such as ELECTRA or DeBERTa, at its own speed."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        from transformers import AutoModel

        try:
            self.model, report = AutoModel.from_pretrained(
                folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise UserError(f"The model in {folder} did not load: {error}") from error
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise UserError(f"The weights in {folder} did not load: {missing[0]} is missing.")
        config = self.model.config
        self.vocabulary_size, self.width = config.vocab_size, config.hidden_size
        self.limit = getattr(config, "max_position_embeddings", LONGEST_WINDOW) - 2

    def train_only(self, pieces: Tensor) -> None:
        """Trains its whole table."""

    def forward(self, tokens: Tensor, read: Tensor | None = None, last: int = 1) -> list[Tensor]:
        real = tokens != PAD
        padded = tokens.where(real, self.model.config.pad_token_id or 0)
        output = self.model(input_ids=padded, attention_mask=real.long(), output_hidden_states=True)
        top = output.last_hidden_state
        states = [*output.hidden_states[1:-1], top if read is None else at_positions(top, read)]
        return states[-last:]


def load_encoder(folder: Path) -> Bert | OtherFamily:
    config = read_config(folder)
    if is_bert_like(config):
        return Bert(config, Weights(folder))
    return OtherFamily(folder)


class EncoderNetwork(Network):
    """Its features add "read", the positions to classify, and "context", a range to average.

    Under the fast recipe they also add "frozen": each token's row in `frozen_states`.
    """

    frozen_states: Tensor

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.folder = fetch(checkpoint)
        self.encoder = load_encoder(self.folder)
        self.tokenizer = load_tokenizer(self.folder, checkpoint.revision)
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
        pieces = np.append(ids, [self.tokenizer.opening, self.tokenizer.closing])
        return Tokenised(pieces, np.append(0, np.cumsum(counts)), joined, shift[row_of])

    def prepare(self, features: Features) -> None:
        self.encoder.train_only(torch.from_numpy(np.unique(features["tokens"].values)))

    def encode(self, batch: Batch, with_context: bool) -> tuple[Tensor, Tensor | None]:
        if "frozen" in batch:
            assert isinstance(self.encoder, Bert)
            lower = self.frozen_states[batch["frozen"].clamp(min=0)]
            return self.encoder.above_frozen(lower, batch["tokens"], batch["read"]), None
        if not with_context:
            return self.encoder(batch["tokens"], batch["read"])[-1], None
        states = self.encoder(batch["tokens"], last=CONTEXT_LAYERS)
        steps = torch.arange(batch["tokens"].shape[1], device=states[0].device)
        inside = (steps >= batch["context"][:, :1]) & (steps < batch["context"][:, 1:])
        means = [masked_mean(layer, inside) for layer in states]
        return at_positions(states[-1], batch["read"]), torch.stack(means).mean(0)


def enclosed(pieces: np.ndarray, *slices: tuple[np.ndarray, np.ndarray]) -> Ragged:
    """Rows spliced from what `subwords_of` gave, between the two special tokens."""
    end = len(pieces)
    return Ragged.spliced(pieces, (end - 2, end - 1), *slices, (end - 1, end))
