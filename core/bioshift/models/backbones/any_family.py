"""Any encoder that transformers knows, such as ELECTRA or DeBERTa, at its own speed."""

from pathlib import Path

import torch
from torch import Tensor

from bioshift.errors import UserError
from bioshift.models.backbones.base import LONGEST_WINDOW, Backbone
from bioshift.models.backbones.layout import at_positions
from bioshift.models.ragged import PAD


class AnyFamily(Backbone):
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

    def forward(self, tokens: Tensor, read: Tensor | None = None, last: int = 1) -> list[Tensor]:
        real = tokens != PAD
        padded = tokens.where(real, self.model.config.pad_token_id or 0)
        output = self.model(input_ids=padded, attention_mask=real.long(), output_hidden_states=True)
        top = output.last_hidden_state
        states = [*output.hidden_states[1:-1], top if read is None else at_positions(top, read)]
        return states[-last:]
