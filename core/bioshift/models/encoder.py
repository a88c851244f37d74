"""A network on a pretrained encoder: what the pair classifier and the tagger share."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from bioshift.errors import UserError
from bioshift.models.bert import FAMILIES, Bert
from bioshift.models.layout import at_positions
from bioshift.models.network import Batch, Features, Network, masked_mean
from bioshift.models.pretrained import Weights, read_config
from bioshift.models.ragged import PAD, Ragged
from bioshift.models.tokenizer import load_tokenizer
from bioshift.studies.checkpoints import Checkpoint, fetch
from bioshift.tasks.words import Words

CONTEXT_LAYERS = 4
LONGEST_WINDOW = 256
HEAD_DROPOUT = 0.1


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
    usual = config["hidden_act"] == "gelu" and config["position_embedding_type"] == "absolute"
    if config["model_type"] in FAMILIES and usual:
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

    def pieces_of(self, words: Words, extras: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The pieces of the corpus, then of the extra words, then the two special tokens; and
        where each word's pieces start."""
        table = self.tokenizer.pieces([*words.vocabulary, *extras])
        if table.values.max(initial=0) >= self.encoder.vocabulary_size:
            raise UserError(
                f"The vocabulary in {self.folder} is larger than the model's. "
                "Put the model's own tokenizer files there."
            )
        text = table.take(np.append(words.codes, len(words.vocabulary) + np.arange(len(extras))))
        pieces = np.append(text.flat(), [self.tokenizer.opening, self.tokenizer.closing])
        return pieces, np.append(0, np.cumsum(text.sizes))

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


def enclosed(pieces: np.ndarray, *stretches: tuple[np.ndarray, np.ndarray]) -> Ragged:
    """Rows spliced from what `pieces_of` gave, between the two special tokens."""
    end = len(pieces)
    return Ragged.spliced(pieces, (end - 2, end - 1), *stretches, (end - 1, end))
