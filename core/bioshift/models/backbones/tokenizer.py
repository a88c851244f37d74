"""A checkpoint's tokenizer, with its vocabulary and special tokens."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path

from bioshift.errors import UserError
from bioshift.models.ragged import Ragged
from bioshift.tasks.subwords import Encode, Encoding, Splitter, encoder_of, plain_tokenizer

LEAST_VOCABULARY = 10  # below this, only the special tokens loaded


class Tokenizer(Splitter):
    def __init__(self, folder: Path) -> None:
        if plain := plain_tokenizer(folder):
            loaded = encoder_of(plain), plain.get_vocab(), plain.encode("").ids
        else:
            loaded = _through_transformers(folder)
        encode, self.vocabulary, specials = loaded
        if len(self.vocabulary) < LEAST_VOCABULARY or len(specials) != 2:
            raise UserError(
                f"The vocabulary of the model in {folder} did not load. "
                "Add its tokenizer.json or vocab.txt to the folder."
            )
        self.opening, self.closing = specials
        super().__init__(encode, self.special("[UNK]", "<unk>"))

    def special(self, *names: str) -> int:
        return next((self.vocabulary[n] for n in names if n in self.vocabulary), self.closing)

    def subwords(self, words: Sequence[str]) -> Ragged:
        """A row for each word, tokenised alone."""
        found = self.alone(words)
        return Ragged.of_sizes(found.ids, found.counts)


@lru_cache(maxsize=4)
def load_tokenizer(folder: Path, _revision: str) -> Tokenizer:
    return Tokenizer(folder)


def _through_transformers(folder: Path) -> tuple[Encode, dict[str, int], list[int]]:
    from transformers import AutoTokenizer

    try:
        loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, TypeError, ImportError) as error:
        raise UserError(f"The vocabulary of the model in {folder} did not load: {error}") from error

    vocabulary = loaded.get_vocab()

    def with_offsets(texts: list[str]) -> list[Encoding]:
        found = loaded(texts, add_special_tokens=False, return_offsets_mapping=True)
        return list(zip(found["input_ids"], found["offset_mapping"], strict=True))

    def by_spelling(text: str) -> Encoding:
        """BERTweet's tokenizer gives no offsets, but its tokens spell the text."""
        tokens = loaded.tokenize(text)
        spelled = (loaded.convert_tokens_to_string([token, ""]).strip() for token in tokens)
        places = [place for place, letter in enumerate(text) if not letter.isspace()]
        edges = accumulate((len(token.removeprefix("##")) for token in spelled), initial=0)
        last = len(places) - 1
        spans = [(places[min(a, last)], places[min(b - 1, last)] + 1) for a, b in pairwise(edges)]
        return [vocabulary.get(token, loaded.unk_token_id) for token in tokens], spans

    def without_offsets(texts: list[str]) -> list[Encoding]:
        return list(map(by_spelling, texts))

    encode = with_offsets if loaded.is_fast else without_offsets
    return encode, vocabulary, loaded("")["input_ids"]
