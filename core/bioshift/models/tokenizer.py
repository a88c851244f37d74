"""Words -> subword pieces. One word at a time, so no offsets are needed and each is done once."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from bioshift.errors import UserError
from bioshift.models.ragged import Ragged

MOST_PIECES = 16  # of one word; longer ones are sequences and hashes
LEAST_VOCABULARY = 10  # below this, only the special tokens loaded
CASED_SHARE = 0.01  # of a vocabulary, above which its capitals are no accident

Encode = Callable[[list[str]], list[list[int]]]


class Tokenizer:
    def __init__(self, folder: Path) -> None:
        plain = None if (folder / "bpe.codes").exists() else _without_transformers(folder)
        loaded = _adapt(plain) if plain else _through_transformers(folder)
        self._encode, self.vocabulary, specials = loaded
        if len(self.vocabulary) < LEAST_VOCABULARY or len(specials) != 2:
            raise UserError(
                f"The vocabulary of the model in {folder} did not load. "
                "Add its tokenizer.json or vocab.txt to the folder."
            )
        self.opening, self.closing = specials
        self.unknown = self.special("[UNK]", "<unk>")
        self._known: dict[str, list[int]] = {}

    def special(self, *names: str) -> int:
        return next((self.vocabulary[n] for n in names if n in self.vocabulary), self.closing)

    def pieces(self, words: Sequence[str]) -> Ragged:
        """A word that gives no piece becomes the unknown one, so that labels cannot shift."""
        if new := list(set(words).difference(self._known)):
            for word, pieces in zip(new, self._encode(new), strict=True):
                self._known[word] = pieces[:MOST_PIECES] or [self.unknown]
        rows = [self._known[word] for word in words]
        values = np.fromiter(chain.from_iterable(rows), np.int64)
        return Ragged.of_sizes(values, np.fromiter(map(len, rows), np.int64))


@lru_cache(maxsize=4)
def load_tokenizer(folder: Path, _revision: str) -> Tokenizer:
    return Tokenizer(folder)


def _without_transformers(folder: Path) -> Any:
    """Importing transformers takes seconds, and it lower-cases when settings are missing."""
    if (folder / "tokenizer.json").exists():
        return tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    if not (folder / "vocab.txt").exists():
        return None
    entries = (folder / "vocab.txt").read_text(encoding="utf-8").split("\n")
    capitalised = sum(entry != entry.lower() for entry in entries if not entry.startswith("["))
    settings_file = folder / "tokenizer_config.json"
    settings = json.loads(settings_file.read_bytes()) if settings_file.exists() else {}
    lowercase = settings.get("do_lower_case", capitalised < CASED_SHARE * len(entries))
    return tokenizers.BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase)


def _adapt(plain: Any) -> tuple[Encode, dict[str, int], list[int]]:
    plain.no_padding()
    plain.no_truncation()

    def encode(words: list[str]) -> list[list[int]]:
        return [found.ids for found in plain.encode_batch(words, add_special_tokens=False)]

    return encode, plain.get_vocab(), plain.encode("").ids


def _through_transformers(folder: Path) -> tuple[Encode, dict[str, int], list[int]]:
    from transformers import AutoTokenizer

    try:
        loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, TypeError) as error:
        raise UserError(f"The vocabulary of the model in {folder} did not load: {error}") from error

    def encode(words: list[str]) -> list[list[int]]:
        return loaded(words, add_special_tokens=False)["input_ids"]

    return encode, loaded.get_vocab(), loaded("")["input_ids"]
