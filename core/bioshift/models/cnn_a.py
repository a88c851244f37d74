"""CNN with attention (Shen and Huang 2016, as simplified by Alimova et al. 2021, section III-B).

r       = max over the context of tanh(convolution of its words and positions)
u_jt    = W_a tanh(W_we [w_t, e_j] + b_we) + b_a     w_t: the sentence's word vectors
α_jt    = softmax over t of u_jt                     e_j: mention j's mean word vector
s_j     = Σ_t α_jt w_t
logits  = W [r, s_1, s_2] + b
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bioshift.models.base import Pretrained
from bioshift.models.network import Batch, attend, masked_mean, pair_classes
from bioshift.models.ragged import PAD
from bioshift.models.word_network import WordNetwork

WINDOW = 3


class CnnAttention(WordNetwork):
    width = 100

    def __init__(
        self, pretrained: Pretrained, paper: bool = False, types: Sequence[str] = ()
    ) -> None:
        super().__init__(pretrained, paper, types)
        size = self.vectors.size
        # As one matrix product, the convolution needs no new kernel for each length of batch.
        self.convolution = nn.Linear(WINDOW * self.context_size, self.width)
        # W_we in two halves, so that each word is multiplied once for both mentions.
        self.w_word = nn.Linear(size, self.width)
        self.w_mention = nn.Linear(size, self.width, bias=False)
        self.w_a = nn.Linear(self.width, 1)
        self.classify = nn.Linear(self.width + 2 * size, pair_classes(types))

    def forward(self, batch: Batch, with_context: bool = False) -> tuple[Tensor, Tensor | None]:
        real = batch["tokens"] != PAD
        context = F.pad(self.embed_context(batch["tokens"]), (0, 0, WINDOW // 2, WINDOW // 2))
        shifted = [context[:, i : i + real.shape[1]] for i in range(WINDOW)]
        filtered = torch.tanh(self.convolution(torch.cat(shifted, -1)))
        r = filtered.masked_fill(~real[..., None], -1).max(1).values

        w = self.embed(batch["sentence"])
        e = [masked_mean(self.embed(batch[j]), batch[j] != PAD) for j in ("head", "tail")]
        joined = self.w_word(w)[:, None] + self.w_mention(torch.stack(e, 1))[:, :, None]
        s = attend(self.w_a(torch.tanh(joined))[..., 0], batch["sentence"], w)
        logits = self.classify(self.drop(torch.cat([r, s.flatten(1)], 1)))
        return logits[:, None], masked_mean(filtered, real) if with_context else None
