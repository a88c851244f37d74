"""A checkpoint's settings and weights, under BERT's names. None of its own code is run."""

import json
import pickle
import re
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from bioshift.errors import UserError
from bioshift.models.model_files import weight_files

RENAMES = {
    r"^(bert|roberta|distilbert)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"\.q_lin\.": ".self.query.",
    r"\.k_lin\.": ".self.key.",
    r"\.v_lin\.": ".self.value.",
    r"\.out_lin\.": ".output.dense.",
    r"\.sa_layer_norm\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
}
DISTILBERT_SETTINGS = {
    "dim": "hidden_size",
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
    "dropout": "hidden_dropout_prob",
    "attention_dropout": "attention_probs_dropout_prob",
}
BERT_DEFAULTS = {
    "model_type": "bert",  # older checkpoints do not say
    "hidden_act": "gelu",
    "hidden_dropout_prob": 0.1,
    "attention_probs_dropout_prob": 0.1,
    "layer_norm_eps": 1e-12,
    "max_position_embeddings": 512,
    "position_embedding_type": "absolute",
}
EMBEDDING_TABLE = "embeddings.word_embeddings.weight"


def read_config(folder: Path) -> dict[str, Any]:
    config = json.loads((folder / "config.json").read_bytes())
    return BERT_DEFAULTS | {DISTILBERT_SETTINGS.get(key, key): config[key] for key in config}


def bert_name(name: str) -> str:
    for pattern, replacement in RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name


class Weights(dict[str, Tensor]):
    """A weight that is missing is an error, never a random start."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for file in weight_files(folder):
            try:
                if file.suffix == ".safetensors":
                    tensors = load_file(file)
                else:
                    tensors = torch.load(file, map_location="cpu", weights_only=True)
            except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError) as error:
                raise UserError(
                    f"{file} is damaged, or holds more than weights. Fetch the model again."
                ) from error
            self.update((bert_name(name), tensor) for name, tensor in tensors.items())

    def __missing__(self, name: str) -> Tensor:
        raise UserError(
            f"The weights of the model in {self.folder} did not load: {name} is missing. "
            "Use a BERT- or RoBERTa-like checkpoint with model.safetensors or pytorch_model.bin."
        )
