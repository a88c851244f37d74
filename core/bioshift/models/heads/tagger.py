"""An encoder tags each word at its first subword. As in the paper, it can tag every subword
instead, with types and no beginnings."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from bioshift.models.base import Prediction, Pretrained
from bioshift.models.heads.encoder import HEAD_DROPOUT, EncoderNetwork, enclosed
from bioshift.models.network import Batch, Features, dropout, full_precision
from bioshift.models.ragged import Ragged
from bioshift.tasks.entities import tagging
from bioshift.tasks.examples import Examples
from bioshift.tasks.words import ranges


def windows(offset: np.ndarray, first: int, stop: int, room: int) -> Iterator[tuple[int, ...]]:
    """Cover a sentence with windows of at most `room` subwords, as (first word, stop word, first
    subword, stop subword). Each word is tagged in one window, which reaches past it both ways."""
    start, end = offset[first], offset[stop]
    if end - start <= room:
        yield first, stop, start, end
        return
    margin = room // 8
    while first < stop:
        low = max(start, offset[first] - margin)
        high = min(end, low + room)
        reach = high if high == end else high - margin
        last = min(stop, max(first + 1, int(np.searchsorted(offset, reach, "right")) - 1))
        yield first, last, low, high
        first = last


class Tagger(EncoderNetwork):
    def __init__(self, pretrained: Pretrained, types: Sequence[str], paper: bool = False) -> None:
        super().__init__(pretrained)
        self.types, self.by_subword = list(types), paper
        self.classify = nn.Linear(self.width, 1 + len(types) * (1 if paper else 2))
        nn.init.normal_(self.classify.weight, std=0.02)
        nn.init.zeros_(self.classify.bias)
        # One subword can hold several words, as ")." does. This tells the later from the first.
        self.inner = nn.Parameter(torch.zeros_like(self.classify.weight))
        self.register_load_state_dict_pre_hook(Tagger._complete)

    def _complete(self, state: dict[str, Tensor], prefix: str, *_: object) -> None:
        """A stored tagger that read word by word has no weights for inner words."""
        state.setdefault(f"{prefix}inner", self.inner)

    def prepare(self, features: Features) -> None:
        super().prepare(features)
        self.inner.requires_grad_("inner" in features)

    def features(self, examples: Examples) -> Features:
        table = examples.table
        subwords, offset, _, shift = self.subwords_of(examples, table["first"], table["stop"])
        laid = zip(table["first"] + shift, table["stop"] + shift, strict=True)
        rows = [
            (sentence, *window)
            for sentence, words in enumerate(laid)
            for window in windows(offset, *words, self.room)
        ]
        sentence, first, stop, low, high = np.array(rows, np.int64).T
        tags = tagging.to_tags(examples.spans, self.types, len(examples.words.codes))
        tags = tags[ranges(first - shift[sentence], stop - shift[sentence])]
        counts = np.diff(offset)[ranges(first, stop)]
        if self.by_subword:
            sizes = offset[stop] - offset[first]
            tagged = ranges(offset[first], offset[stop])
            labels = Ragged.of_sizes(np.repeat((tags + 1) // 2, counts), sizes)
        else:
            sizes = stop - first
            tagged = offset[ranges(first, stop)] - (counts == 0)
            labels = Ragged.of_sizes(tags, sizes)
        features = {
            "tokens": enclosed(subwords, (low, high)),
            "read": Ragged.of_sizes(1 + tagged - np.repeat(low, sizes), sizes),
            "context": Ragged.of_table(np.stack([np.ones_like(low), 1 + high - low], 1)),
            "labels": labels,
            "sentence": Ragged.of_table(sentence[:, None]),
            "subword_counts": Ragged.of_sizes(counts, stop - first),
        }
        if not (self.by_subword or counts.all()):
            features["inner"] = Ragged.of_sizes((counts == 0).astype(np.int64), sizes)
        if len(examples.types) > 1:
            known = np.array([np.isin(self.types, types) for types in examples.types])
            unmarked = np.repeat(~known, 1 if self.by_subword else 2, axis=1).astype(np.int64)
            features["unmarked"] = Ragged.of_table(unmarked).take(table.source.to_numpy()[sentence])
        return features

    def forward(self, batch: Batch, with_context: bool = False) -> tuple[Tensor, Tensor | None]:
        states, context = self.encode(batch, with_context)
        with full_precision(states):
            states = dropout(states.float(), HEAD_DROPOUT, self.training)
            logits = self.classify(states)
            if "inner" in batch:
                logits = logits + (batch["inner"] == 1)[..., None] * (states @ self.inner.T)
        if "unmarked" in batch:  # in a pool, "outside" may be any type that this source ignores
            hidden = logits[..., 1:].masked_fill(batch["unmarked"][:, None] == 0, -torch.inf)
            outside = torch.cat([logits[..., :1], hidden], -1).logsumexp(-1, keepdim=True)
            marked = logits[..., 1:].masked_fill(batch["unmarked"][:, None] == 1, -torch.inf)
            logits = torch.cat([outside, marked], -1)
        return logits, context

    def decode(
        self,
        examples: Examples,
        features: Features,
        log_probabilities: np.ndarray,
        vectors: np.ndarray | None,
    ) -> Prediction:
        counts = features["subword_counts"].flat()
        if self.by_subword:
            subword_tags = 2 * log_probabilities.argmax(1)
            firsts = (np.cumsum(counts) - np.maximum(counts, 1)).clip(0)
            tags, chosen = subword_tags[firsts], log_probabilities.max(1)[firsts]
        else:
            sizes = (examples.table["stop"] - examples.table["first"]).to_numpy()
            tags = tagging.likeliest_tags(log_probabilities, sizes)
            subword_tags = np.repeat(tags, counts)
            chosen = log_probabilities[np.arange(len(tags)), tags]
        if vectors is not None:
            _, starts, shares = np.unique(
                features["sentence"].values, return_index=True, return_counts=True
            )
            vectors = np.add.reduceat(vectors, starts) / shares[:, None].astype(np.float32)
        return Prediction(tags, vectors, counts, subword_tags, np.exp(chosen))
