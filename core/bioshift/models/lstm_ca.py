"""LSTM with cross-attention (Alimova et al. 2021, section III-A).

e_j      = mean of the LSTM's states over mention j
γ(h, e)  = tanh(h · W_a · eᵀ + b_a)            one W_a for both mentions
α_ji     = softmax over i of γ(h_i, e_j)       h_i: the context LSTM's states
c_j      = Σ_i α_ji h_i
logits   = W [c_1, c_2] + b
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from bioshift.models.base import Pretrained
from bioshift.models.network import Batch, attend, masked_mean, pair_classes
from bioshift.models.ragged import PAD
from bioshift.models.word_network import WordNetwork


class LstmCrossAttention(WordNetwork):
    width = 300

    def __init__(
        self, pretrained: Pretrained, paper: bool = False, types: Sequence[str] = ()
    ) -> None:
        super().__init__(pretrained, paper, types)
        self.head_lstm = nn.LSTM(self.vectors.size, self.width, batch_first=True)
        self.tail_lstm = nn.LSTM(self.vectors.size, self.width, batch_first=True)
        self.context_lstm = nn.LSTM(self.context_size, self.width, batch_first=True)
        self.w_a = nn.Linear(self.width, self.width, bias=False)
        self.b_a = nn.Parameter(torch.zeros(1))
        self.classify = nn.Linear(2 * self.width, pair_classes(types))

    def mention(self, lstm: nn.LSTM, tokens: Tensor) -> Tensor:
        return masked_mean(lstm(self.embed(tokens))[0], tokens != PAD)

    def forward(self, batch: Batch, with_context: bool = False) -> tuple[Tensor, Tensor | None]:
        tokens = batch["tokens"]
        h = self.context_lstm(self.embed_context(tokens))[0]
        e_1 = self.mention(self.head_lstm, batch["head"])
        e_2 = self.mention(self.tail_lstm, batch["tail"])
        gamma = torch.tanh(self.w_a(torch.stack([e_1, e_2], 1)) @ h.mT + self.b_a)
        c = attend(gamma, tokens, h)
        logits = self.classify(self.drop(c.flatten(1)))
        return logits[:, None], masked_mean(h, tokens != PAD) if with_context else None
