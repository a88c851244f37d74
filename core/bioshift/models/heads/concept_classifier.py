"""The pair classifier for document-level relations: it also weighs the document's cues."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bioshift.models.base import Pretrained
from bioshift.models.cues import CUE_SLOTS, cue_numbers
from bioshift.models.heads.pair_classifier import PairClassifier
from bioshift.models.network import Batch, Features, pair_classes
from bioshift.models.ragged import Ragged
from bioshift.tasks.examples import Examples

# The weights start from nothing, and an encoder's learning rate would barely move them.
CUE_GAIN = 30


class ConceptClassifier(PairClassifier):
    longest_gap = 48  # concepts that share no sentence can lie a whole abstract apart

    def __init__(self, pretrained: Pretrained, types: Sequence[str]) -> None:
        super().__init__(pretrained, types=types)
        self.cues = nn.Parameter(torch.zeros(CUE_SLOTS, pair_classes(types)))

    def features(self, examples: Examples) -> Features:
        return super().features(examples) | {"cues": Ragged.of_table(cue_numbers(examples.table))}

    def forward(self, batch: Batch, with_context: bool = False) -> tuple[Tensor, Tensor | None]:
        logits, context = super().forward(batch, with_context)
        return logits + CUE_GAIN * F.embedding(batch["cues"], self.cues).sum(
            1, keepdim=True
        ), context
