"""A trained encoder as a folder that `transformers` loads: the reverse of `backbones.weights`."""

import json
import shutil
from pathlib import Path
from typing import Any

from safetensors.torch import save_file
from torch import Tensor

from bioshift.models.backbones.families import Family
from bioshift.models.backbones.weights import Weights, read_config
from bioshift.models.heads.encoder import EncoderNetwork

TOKENIZER_FILES = (
    *("tokenizer.json", "special_tokens_map.json", "added_tokens.json", "vocab.txt", "vocab.json"),
    *("merges.txt", "bpe.codes", "sentencepiece.bpe.model"),
)


def save(
    network: EncoderNetwork,
    folder: Path,
    head_name: str,
    head: dict[str, Tensor],
    by_word: bool = False,
    keeps_pooler: bool = False,
    **settings: Any,
) -> None:
    """`head_name` ends the class's name, as MaskedLM does. `settings` go in the config."""
    family = network.encoder.family
    assert family
    weights = network.encoder.cpu().named_weights()
    if keeps_pooler:
        weights |= {k: v for k, v in Weights(network.folder).items() if k.startswith("pooler.")}
    named = {_own_name(name, family): tensor for name, tensor in weights.items()} | head
    tensors = {name: tensor.detach().float().cpu().clone() for name, tensor in named.items()}
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    config = json.loads((network.folder / "config.json").read_bytes())
    for stale in ("_name_or_path", "auto_map", "num_labels", "_num_labels", "torch_dtype"):
        config.pop(stale, None)
    config["model_type"] = read_config(network.folder)["model_type"]
    config |= {"architectures": [f"{family.class_name}For{head_name}"], "dtype": "float32"}
    (folder / "config.json").write_text(json.dumps(config | settings, indent=2))
    _save_tokenizer(network, folder, family, by_word)


def _own_name(name: str, family: Family) -> str:
    for ours, own in family.renames:
        name = name.replace(ours, own)
    return f"{family.prefix}.{name}"


def _save_tokenizer(network: EncoderNetwork, folder: Path, family: Family, by_word: bool) -> None:
    """States what transformers would otherwise assume: lower case, and no limit on length."""
    for name in TOKENIZER_FILES:
        if (network.folder / name).exists():
            shutil.copyfile(network.folder / name, folder / name)
    original = network.folder / "tokenizer_config.json"
    settings = json.loads(original.read_bytes()) if original.exists() else {}
    for stale in ("name_or_path", "auto_map", "max_len", "special_tokens_map_file"):
        settings.pop(stale, None)
    settings["model_max_length"] = network.room + 2
    if family.marks_spaces:
        # A word that is tokenised alone has its space, even at the start of a sentence.
        settings |= {"add_prefix_space": True} if by_word else {}
    else:
        upper, lower = (network.tokenizer.subwords([word]).values for word in ("THE", "the"))
        settings["do_lower_case"] = upper.tolist() == lower.tolist()
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=2))
