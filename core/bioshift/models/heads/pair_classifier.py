"""An encoder reads the sentence with both mentions marked, and says whether they are related.

sound:  [CLS] @ chemical : aspirin @ caused # disease : ulcers # [SEP]   read at the first @ and #
paper:  [CLS] @CHEMICAL$ caused @DISEASE$ [SEP]                          read at [CLS]
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from torch import Tensor, nn

from bioshift.models.backbones.base import LONGEST_WINDOW
from bioshift.models.backbones.packed_bert import Dense
from bioshift.models.backbones.weights import Weights
from bioshift.models.base import Pretrained, type_words
from bioshift.models.heads.encoder import HEAD_DROPOUT, EncoderNetwork, enclosed
from bioshift.models.network import (
    Batch,
    Features,
    dropout,
    full_precision,
    pair_classes,
    pair_labels,
)
from bioshift.models.ragged import Ragged, both_ends
from bioshift.tasks.examples import Examples

PAPER_LENGTH = 128
LONGEST_TYPE = 30  # characters


class PairClassifier(EncoderNetwork):
    has_paper_schedule = True  # from BioBERT's own script
    longest_gap = LONGEST_WINDOW  # subwords between the mentions; more lose their middle

    def __init__(
        self, pretrained: Pretrained, paper: bool = False, types: Sequence[str] = ()
    ) -> None:
        super().__init__(pretrained)
        self.placeholders, self.types = paper, types
        self.pool: nn.Module = nn.Linear(self.width * (1 if paper else 2), self.width)
        self.activation = nn.Tanh() if paper else nn.GELU()
        self.classify = nn.Linear(self.width, pair_classes(types))
        if paper:
            self.room = min(self.room, PAPER_LENGTH - 2)
            if "pooler.dense.weight" in (weights := Weights(self.folder)):
                self.pool = Dense(weights, "pooler.dense")

    def markers(self, entity_type: str) -> list[str]:
        """What opens and closes a head of this type, then a tail."""
        name = type_words(entity_type[:LONGEST_TYPE])
        if self.placeholders:
            return [f" @{name.strip().upper()}", "$"] * 2
        return [f" @{name} :", " @", f" #{name} :", " #"]

    def features(self, examples: Examples) -> Features:
        table = examples.table
        types, names = pd.concat([table.head_type, table.tail_type]).factorize()
        extras = [marker for name in names for marker in self.markers(name)]
        subwords, offset, joined, shift = self.subwords_of(
            examples, table["first"], table["stop"], extras
        )
        # Four markers a pair. Sorting them by place also serves mentions that nest or cross.
        places = table[["head_first", "head_stop", "tail_first", "tail_stop"]].to_numpy()
        places = places + shift[:, None]
        markers = (
            len(joined) - len(extras) + 4 * np.repeat(types.reshape(2, -1).T, 2, axis=1) + range(4)
        )
        order = np.argsort(places, axis=1, kind="stable")
        cuts = offset[places] - joined[places] * [1, 0, 1, 0]  # no marker splits a subword
        cuts = np.maximum.accumulate(np.take_along_axis(cuts, order, 1), axis=1).T
        markers = np.take_along_axis(markers, order, 1).T
        room = self.room - (offset[markers + 1] - offset[markers]).sum(0)

        # What does not fit goes from the outside first, then from the middle of the context.
        first, middle, second = np.diff(cuts, axis=0)
        tight = np.where(first + middle + second > room, room // 4, room)
        first, second = (np.minimum(n, 0 if self.placeholders else tight) for n in (first, second))
        middle = np.minimum(middle, room - first - second).clip(max=self.longest_gap)
        spare = room - first - middle - second
        before = cuts[0] - offset[table["first"] + shift]
        after = offset[table["stop"] + shift] - cuts[3]
        before = np.minimum(before, np.maximum(spare // 2, spare - after))
        after = np.minimum(after, spare - before)

        marked = [(offset[marker], offset[marker + 1]) for marker in markers]
        slices = [(cuts[0] - before, cuts[0])]
        for i, most in enumerate((first, middle, second)):
            slices += [marked[i], *both_ends(cuts[i], cuts[i + 1], most)]
        slices += [marked[3], (cuts[3], cuts[3] + after)]
        ends = 1 + np.cumsum([stop - start for start, stop in slices], axis=0)
        at = np.take_along_axis(ends[0:10:3].T, np.argsort(order, axis=1), 1)  # of each marker
        return {
            "tokens": enclosed(subwords, *slices),
            "read": Ragged.of_table(at[:, :1] * 0 if self.placeholders else at[:, ::2]),
            "context": Ragged.of_table(np.stack([ends[3], ends[6] + 1], 1)),  # with its markers
            "labels": pair_labels(examples, self.types),
        }

    def forward(self, batch: Batch, with_context: bool = False) -> tuple[Tensor, Tensor | None]:
        states, context = self.encode(batch, with_context)
        with full_precision(states):
            pooled = self.activation(self.pool(states.flatten(1).float()))
            return self.classify(dropout(pooled, HEAD_DROPOUT, self.training))[:, None], context
