"""Masked-language-model training: hide some subwords, and predict them from the rest."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bioshift.errors import UserError
from bioshift.models.backbones.packed_bert import Dense, Norm
from bioshift.models.backbones.weights import Weights, read_config
from bioshift.models.base import Pretrained
from bioshift.models.heads.encoder import EncoderNetwork, enclosed
from bioshift.models.network import Batch, Features
from bioshift.models.ragged import Ragged
from bioshift.tasks.examples import Examples
from bioshift.tasks.words import ranges

PREDICTED_SHARE = 0.15
MASKED_SHARE, SWAPPED_SHARE = 0.8, 0.1  # of the predicted subwords; the rest stay as they are
ROW_LENGTH = 128


class MaskedLm(EncoderNetwork):
    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__(pretrained)
        self.mask = self.tokenizer.special("[MASK]", "<mask>")
        if not self.encoder.family or self.mask == self.tokenizer.closing:
            raise UserError(
                f"The model in {self.folder} cannot be adapted. Choose an encoder of the BERT, "
                "RoBERTa or DistilBERT kind whose vocabulary has a mask token."
            )
        config, weights = read_config(self.folder), Weights(self.folder)
        dense, norm, self.output_name, self.bias_name = self.encoder.family.head
        self.had_head = f"{dense}.weight" in weights
        if not self.had_head:  # it then starts by looking for each state's nearest embedding
            zeros, size = torch.zeros(self.width), self.encoder.vocabulary_size
            weights[f"{dense}.weight"], weights[f"{dense}.bias"] = torch.eye(self.width), zeros
            weights[f"{norm}.weight"], weights[f"{norm}.bias"] = zeros + 1, zeros
            weights[self.bias_name] = torch.zeros(size)
        self.transform, self.norm = Dense(weights, dense), Norm(weights, norm, config)
        bias = weights.get(f"{self.output_name}.bias")  # where it is tied, a file may omit it
        self.bias = nn.Parameter(
            (weights[self.bias_name] if bias is None else bias).float().clone()
        )
        self.untied = None
        if self.had_head and not config.get("tie_word_embeddings", True):
            self.untied = nn.Parameter(weights[f"{self.output_name}.weight"].float().clone())
        # Every row of the table is also a row of the output layer, so all of them learn.
        self.encoder.train_only(torch.arange(self.encoder.vocabulary_size))

    def features(self, examples: Examples) -> Features:
        """A row is as many of a document's sentences as fit; a longer sentence is cut."""
        table = examples.table
        whole = table.groupby("document")
        text = self.subwords_of(
            examples, whole["first"].transform("min"), whole["stop"].transform("max")
        )
        starts, ends = (text.offset[table[edge] + text.shift] for edge in ("first", "stop"))
        room = min(self.room, ROW_LENGTH - 2)
        rows: list[list[int]] = []
        for document, start, end in zip(table.document, starts, ends, strict=True):
            if rows and rows[-1][::2] == [document, start] and end - rows[-1][1] <= room:
                rows[-1][2] = end
            else:
                rows += [[document, *cut] for cut in pairwise([*range(start, end, room), end])]
        _, low, high = np.array(rows, np.int64).T
        sizes = np.rint(PREDICTED_SHARE * (high - low)).astype(np.int64).clip(1)
        labels = Ragged.of_sizes(np.zeros(sizes.sum(), np.int64), sizes)  # `redrawn` fills them in
        return {"tokens": enclosed(text.subwords, (low, high)), "labels": labels}

    def prepare(self, features: Features) -> None:
        if not self.had_head:
            counts = np.bincount(features["tokens"].values, minlength=len(self.bias)) + 0.5
            self.bias.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))

    def redrawn(self, features: Features, generator: np.random.Generator) -> Features:
        tokens, sizes = features["tokens"], features["labels"].sizes
        inner = tokens.sizes - 2  # the special tokens are never predicted
        places = ranges(tokens.starts + 1, tokens.starts + 1 + inner)
        row = np.repeat(np.arange(len(inner)), inner)
        shuffled = places[np.argsort(row + generator.random(len(row)))]
        firsts = np.cumsum(inner) - inner
        chosen = shuffled[ranges(firsts, firsts + sizes)]
        fate, values = generator.random(len(chosen)), tokens.values.copy()
        swapped = chosen[fate < MASKED_SHARE + SWAPPED_SHARE]
        values[swapped] = generator.integers(self.encoder.vocabulary_size, size=len(swapped))
        values[chosen[fate < MASKED_SHARE]] = self.mask
        return {
            "tokens": Ragged(values, tokens.starts, tokens.sizes),
            "read": Ragged.of_sizes(chosen - np.repeat(tokens.starts, sizes), sizes),
            "labels": Ragged.of_sizes(tokens.values[chosen], sizes),
        }

    def forward(self, batch: Batch, with_context: bool = False) -> tuple[Tensor, Tensor | None]:
        states = self.norm(F.gelu(self.transform(self.encode(batch, False)[0])))
        output = self.encoder.trained_embeddings() if self.untied is None else self.untied
        return F.linear(states, output, self.bias), None

    def head_weights(self) -> dict[str, Tensor]:
        weights = {self.bias_name: self.bias}
        for layer in (self.transform, self.norm):
            weights |= {f"{layer.name}.weight": layer.weight, f"{layer.name}.bias": layer.bias}
        if self.untied is not None:
            weights[f"{self.output_name}.weight"] = self.untied
            weights[f"{self.output_name}.bias"] = self.bias
        return dict(weights)
