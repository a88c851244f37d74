"""BERT, RoBERTa and DistilBERT: the same mathematics as in transformers, with less work.

Only the embedding rows in use are trained, and the last layer is computed only where it is read.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bioshift.models.backbones.base import Backbone
from bioshift.models.backbones.families import Family
from bioshift.models.backbones.layout import Layout, lay_out
from bioshift.models.backbones.weights import EMBEDDING_TABLE, Weights
from bioshift.models.network import dropout
from bioshift.models.ragged import PAD


def _trainable(tensor: Tensor) -> nn.Parameter:
    return nn.Parameter(tensor.to(torch.float32, copy=True))


class Dense(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.name = name
        self.weight = _trainable(weights[f"{name}.weight"])
        self.bias = _trainable(weights[f"{name}.bias"])

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight, self.bias)


class Norm(Dense):
    def __init__(self, weights: Weights, name: str, config: dict[str, Any]) -> None:
        super().__init__(weights, name)
        self.epsilon = config["layer_norm_eps"]

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, self.weight.shape, self.weight, self.bias, self.epsilon)


class SubwordTable(nn.Module):
    """Adam never moves a row that gets no gradient, so training only the others changes nothing."""

    pretrained: Tensor
    ids: Tensor
    row_of: Tensor

    def __init__(self, pretrained: Tensor) -> None:
        super().__init__()
        self.register_buffer("pretrained", pretrained.float(), persistent=False)
        self.train_only(torch.zeros(1, dtype=torch.long))
        self.register_load_state_dict_pre_hook(
            lambda table, state, prefix, *_: table.train_only(state[f"{prefix}ids"])
        )

    def train_only(self, ids: Tensor) -> None:
        ids = ids.to(self.pretrained.device)
        if hasattr(self, "ids") and torch.equal(ids, self.ids):
            return
        row_of = ids.new_full((len(self.pretrained),), PAD)
        row_of[ids] = torch.arange(len(ids), device=ids.device)
        self.register_buffer("ids", ids)
        self.register_buffer("row_of", row_of, persistent=False)
        self.rows = nn.Parameter(self.pretrained[ids])

    def forward(self, tokens: Tensor) -> Tensor:
        rows = self.row_of[tokens]
        trained = F.embedding(rows.clamp(min=0), self.rows)
        if self.training:
            return trained
        return torch.where((rows == PAD)[..., None], self.pretrained[tokens], trained)


class Layer(nn.Module):
    def __init__(self, weights: Weights, name: str, config: dict[str, Any]) -> None:
        super().__init__()
        self.query = Dense(weights, f"{name}.attention.self.query")
        self.key = Dense(weights, f"{name}.attention.self.key")
        self.value = Dense(weights, f"{name}.attention.self.value")
        self.mix = Dense(weights, f"{name}.attention.output.dense")
        self.attention_norm = Norm(weights, f"{name}.attention.output.LayerNorm", config)
        self.widen = Dense(weights, f"{name}.intermediate.dense")
        self.narrow = Dense(weights, f"{name}.output.dense")
        self.output_norm = Norm(weights, f"{name}.output.LayerNorm", config)
        self.dropout = config["hidden_dropout_prob"]
        self.attention_dropout = config["attention_probs_dropout_prob"]

    def forward(self, x: Tensor, layout: Layout, read: Tensor | None) -> tuple[Tensor, Layout]:
        """The states of the subwords, or only of those at the positions to `read`."""
        cast = x  # once for the three projections, where autocast would do it for each
        if torch.is_autocast_enabled(x.device.type):
            cast = x.to(torch.get_autocast_dtype(x.device.type))
        keys, values, asking = self.key(cast), self.value(cast), layout
        if read is not None:
            x, asking = layout.at(x, read)
            cast = x
        rate = self.attention_dropout if self.training else 0.0
        mixed = self.mix(layout.attend(self.query(cast), keys, values, asking, rate))
        x = self.attention_norm(x + dropout(mixed, self.dropout, self.training))
        fed = self.narrow(F.gelu(self.widen(x)))
        return self.output_norm(x + dropout(fed, self.dropout, self.training)), asking


class PackedBert(Backbone):
    def __init__(self, family: Family, config: dict[str, Any], weights: Weights) -> None:
        super().__init__()
        self.family = family
        self.first_position = config.get("pad_token_id", 1) + 1 if family.counts_from_padding else 0
        self.pieces = SubwordTable(weights[EMBEDDING_TABLE])  # stored weights use this name
        self.positions = _trainable(weights["embeddings.position_embeddings.weight"])
        self.segments = None
        if family.has_segments:
            self.segments = _trainable(weights["embeddings.token_type_embeddings.weight"])
        self.norm = Norm(weights, "embeddings.LayerNorm", config)
        self.layers = nn.ModuleList(
            Layer(weights, f"encoder.layer.{number}", config)
            for number in range(config["num_hidden_layers"])
        )
        self.dropout = config["hidden_dropout_prob"]
        self.heads = config["num_attention_heads"]
        self.vocabulary_size, self.width = self.pieces.pretrained.shape
        self.limit = len(self.positions) - self.first_position
        self.frozen = 0

    def train_only(self, subwords: Tensor) -> None:
        self.pieces.train_only(subwords)
        self.pieces.requires_grad_(not self.frozen)

    def freeze(self, share: float) -> None:
        self.frozen = round(share * len(self.layers))
        self.requires_grad_(False)
        self.layers[self.frozen :].requires_grad_(True)

    def trained_embeddings(self) -> Tensor:
        return self.pieces.rows

    @torch.no_grad()
    def named_weights(self) -> dict[str, Tensor]:
        weights = {
            EMBEDDING_TABLE: self.eval().pieces(torch.arange(self.vocabulary_size)),
            "embeddings.position_embeddings.weight": self.positions,
        }
        if self.segments is not None:
            weights["embeddings.token_type_embeddings.weight"] = self.segments
        for layer in self.modules():
            if isinstance(layer, Dense):
                weights |= {f"{layer.name}.weight": layer.weight, f"{layer.name}.bias": layer.bias}
        return weights

    def forward(self, tokens: Tensor, read: Tensor | None = None, last: int = 1) -> list[Tensor]:
        layout = lay_out(tokens, self.heads, self.width)
        return _through(self.layers, self._embed(tokens, layout), layout, read, last)

    def frozen_states(self, tokens: Tensor) -> Tensor:
        layout = lay_out(tokens, self.heads, self.width)
        return _through(self.layers[: self.frozen], self._embed(tokens, layout), layout)[-1]

    def above_frozen(self, states: Tensor, tokens: Tensor, read: Tensor) -> Tensor:
        layout = lay_out(tokens, self.heads, self.width)
        return _through(self.layers[self.frozen :], layout.pack(states).float(), layout, read)[-1]

    def _embed(self, tokens: Tensor, layout: Layout) -> Tensor:
        steps = torch.arange(tokens.shape[1], device=tokens.device).expand_as(tokens)
        places = self.positions[self.first_position : self.first_position + tokens.shape[1]]
        places = places if self.segments is None else places + self.segments[0]
        x = self.pieces(layout.pack(tokens).clamp(min=0)) + F.embedding(layout.pack(steps), places)
        return dropout(self.norm(x), self.dropout, self.training)


def _through(
    layers: nn.ModuleList, x: Tensor, layout: Layout, read: Tensor | None = None, last: int = 1
) -> list[Tensor]:
    states = []
    for above, layer in zip(reversed(range(len(layers))), layers, strict=True):
        x, layout = layer(x, layout, None if above else read)
        if above < last:
            states.append(layout.unpack(x))
    return states
