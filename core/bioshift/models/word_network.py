"""What LSTM+CA and CNN+A read: two mentions, and the words between them with their positions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from bioshift.models.base import Pretrained, type_words
from bioshift.models.network import Features, Network, dropout, pair_labels
from bioshift.models.ragged import PAD, Ragged, both_ends
from bioshift.models.word_vectors import load_word_vectors
from bioshift.tasks.examples import Examples

POSITION_SIZE = 5
FARTHEST = 60
LONGEST_CONTEXT, LONGEST_MENTION, OUTER_WORDS = 200, 16, 30
DROPOUT = 0.2


class WordNetwork(Network):
    """Two boundary tokens enclose the context, which may be empty. Unless the model is the
    paper's, they name the mentions' types, and dropout is used."""

    def __init__(self, pretrained: Pretrained, paper: bool, types: Sequence[str]) -> None:
        super().__init__()
        self.vectors = load_word_vectors(pretrained)
        self.paper, self.types = paper, types
        self.after_head = nn.Embedding(FARTHEST + 1, POSITION_SIZE)
        self.before_tail = nn.Embedding(FARTHEST + 1, POSITION_SIZE)
        self.context_size = self.vectors.size + 2 * POSITION_SIZE

    def features(self, examples: Examples) -> Features:
        table, words = examples.table, examples.words
        types, names = pd.concat([table.head_type, table.tail_type]).factorize()
        boundaries = [" |" if self.paper else type_words(name) for name in names]
        rows = self.vectors.index([*words.vocabulary, *boundaries])
        text = np.append(rows[words.codes], rows[len(words.vocabulary) :])
        opening, closing = len(words.codes) + types.reshape(2, -1)
        between = both_ends(table.head_stop, table.head_stop + table.distance, LONGEST_CONTEXT)
        first = np.maximum(table["first"], table.head_first - OUTER_WORDS)
        stop = np.minimum(table["stop"], table.tail_stop + OUTER_WORDS)
        return {
            "tokens": Ragged.spliced(
                text, (opening, opening + 1), *between, (closing, closing + 1)
            ),
            "head": Ragged.spliced(
                text, *both_ends(table.head_first, table.head_stop, LONGEST_MENTION)
            ),
            "tail": Ragged.spliced(
                text, *both_ends(table.tail_first, table.tail_stop, LONGEST_MENTION)
            ),
            "sentence": Ragged.spliced(text, *both_ends(first, stop, LONGEST_CONTEXT)),
            "labels": pair_labels(examples, self.types),
        }

    def drop(self, x: Tensor) -> Tensor:
        return dropout(x, DROPOUT, self.training and not self.paper)

    def embed(self, tokens: Tensor) -> Tensor:
        return self.drop(self.vectors(tokens))

    def embed_context(self, tokens: Tensor) -> Tensor:
        real = tokens != PAD
        from_head = torch.arange(tokens.shape[1], device=tokens.device).expand_as(tokens)
        to_tail = real.sum(1, keepdim=True) - 1 - from_head
        after, before = from_head.clamp(max=FARTHEST), to_tail.clamp(0, FARTHEST)
        parts = [self.embed(tokens), self.after_head(after), self.before_tail(before)]
        return torch.cat(parts, -1) * real[..., None]
