"""Checkpoints with random weights, small enough to build in a test."""

import json
import string

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, processors

from bioshift.studies import checkpoints

WORDS = ["aspirin", "Aspirin", "caused", "ulcers", "drug", "disease", "and", "the"]
SIZE = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "max_position_embeddings": 66,
    "initializer_range": 0.3,
}
NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


def build(folder, family="bert", cased=False, **settings):
    """Return transformers' own model, after saving it with a vocabulary in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    size = (_byte_pairs if family == "roberta" else _word_pieces)(folder, cased)
    usual = SIZE | NO_DROPOUT | {"vocab_size": size}
    if family == "distilbert":
        usual = SIZE | {
            "vocab_size": size,
            "hidden_dim": 32,
            "dropout": 0.0,
            "attention_dropout": 0.0,
        }
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **usual | settings)
    model = transformers.AutoModel.from_config(config)
    model.save_pretrained(folder)
    return model


def pretrained(path):
    """A folder, or a file of word vectors, as a network takes it."""
    return checkpoints.pretrained(checkpoints.resolve(str(path)))


def _word_pieces(folder, cased):
    letters = (string.ascii_letters if cased else string.ascii_lowercase) + string.digits
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
    entries += [f"##{letter}" for letter in letters]
    entries += [word for word in WORDS if cased or word.islower()]
    (folder / "vocab.txt").write_text("\n".join(entries) + "\n")
    return len(entries)


def _byte_pairs(folder, _cased):
    tokenizer = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokenizer.train_from_iterator([" " + " ".join(WORDS)] * 2, special_tokens=specials)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    return tokenizer.get_vocab_size()


def edit_config(folder, **changes):
    """A change to None removes the setting."""
    config = json.loads((folder / "config.json").read_text()) | changes
    kept = {key: value for key, value in config.items() if value is not None}
    (folder / "config.json").write_text(json.dumps(kept))
