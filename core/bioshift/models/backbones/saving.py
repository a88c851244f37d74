"""A trained encoder as a folder that `transformers` loads: the reverse of `pretrained`."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor

from bioshift.models.backbones.bert import Bert, Dense
from bioshift.models.backbones.pretrained import EMBEDDING_TABLE, Weights, read_config
from bioshift.models.heads.encoder import EncoderNetwork
from bioshift.studies.catalogue import ROBERTA_FAMILY

TOKENIZER_FILES = (
    *("tokenizer.json", "special_tokens_map.json", "added_tokens.json", "vocab.txt", "vocab.json"),
    *("merges.txt", "bpe.codes", "sentencepiece.bpe.model"),
)
DISTILBERT_NAMES = {  # in the order in which they are replaced
    "encoder.": "transformer.",
    ".self.query.": ".q_lin.",
    ".self.key.": ".k_lin.",
    ".self.value.": ".v_lin.",
    ".attention.output.dense.": ".attention.out_lin.",
    ".attention.output.LayerNorm.": ".sa_layer_norm.",
    ".intermediate.dense.": ".ffn.lin1.",
    ".output.dense.": ".ffn.lin2.",
    ".output.LayerNorm.": ".output_layer_norm.",
}
CLASS_PREFIXES = {"distilbert": "DistilBert", "xlm-roberta": "XLMRoberta"}


def save(
    network: EncoderNetwork,
    folder: Path,
    task: str,
    head: dict[str, Tensor],
    by_word: bool = False,
    **settings: Any,
) -> None:
    """`task` ends the name of the model's class, as MaskedLM does. `settings` go in its config."""
    assert isinstance(network.encoder, Bert)
    family = read_config(network.folder)["model_type"]
    weights = _encoder_weights(network.encoder.cpu())
    if task == "MaskedLM":  # the paper's pair classifier starts from the parent's pooler
        weights |= {k: v for k, v in Weights(network.folder).items() if k.startswith("pooler.")}
    named = {_own_name(name, family): tensor for name, tensor in weights.items()} | head
    tensors = {name: tensor.detach().float().cpu().clone() for name, tensor in named.items()}
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    config = json.loads((network.folder / "config.json").read_bytes())
    for stale in ("_name_or_path", "auto_map", "num_labels", "_num_labels", "torch_dtype"):
        config.pop(stale, None)
    model_class = f"{CLASS_PREFIXES.get(family, family.title())}For{task}"
    config |= {"model_type": family, "architectures": [model_class], "dtype": "float32"}
    (folder / "config.json").write_text(json.dumps(config | settings, indent=2))
    _save_tokenizer(network, folder, family, by_word)


@torch.no_grad()
def _encoder_weights(encoder: Bert) -> dict[str, Tensor]:
    weights = {
        EMBEDDING_TABLE: encoder.eval().pieces(torch.arange(encoder.vocabulary_size)),
        "embeddings.position_embeddings.weight": encoder.positions,
    }
    if encoder.segments is not None:
        weights["embeddings.token_type_embeddings.weight"] = encoder.segments
    for layer in encoder.modules():
        if isinstance(layer, Dense):
            weights |= {f"{layer.name}.weight": layer.weight, f"{layer.name}.bias": layer.bias}
    return weights


def _own_name(name: str, family: str) -> str:
    for ours, own in DISTILBERT_NAMES.items() if family == "distilbert" else ():
        name = name.replace(ours, own)
    return f"{'roberta' if family in ROBERTA_FAMILY else family}.{name}"


def _save_tokenizer(network: EncoderNetwork, folder: Path, family: str, by_word: bool) -> None:
    """States what transformers would otherwise assume: lower case, and no limit on length."""
    for name in TOKENIZER_FILES:
        if (network.folder / name).exists():
            shutil.copyfile(network.folder / name, folder / name)
    given = network.folder / "tokenizer_config.json"
    settings = json.loads(given.read_bytes()) if given.exists() else {}
    for stale in ("name_or_path", "auto_map", "max_len", "special_tokens_map_file"):
        settings.pop(stale, None)
    settings["model_max_length"] = network.room + 2
    if family in ROBERTA_FAMILY:
        # A word that is tokenised alone has its space, even at the start of a sentence.
        settings |= {"add_prefix_space": True} if by_word else {}
    else:
        upper, lower = (network.tokenizer.pieces([word]).values for word in ("THE", "the"))
        settings["do_lower_case"] = upper.tolist() == lower.tolist()
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=2))
