"""Frozen pretrained vectors for any word, including those that the source corpus never had."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from bioshift.errors import UserError
from bioshift.models import word2vec
from bioshift.models.backbones.tokenizer import load_tokenizer
from bioshift.models.backbones.weights import EMBEDDING_TABLE, Weights
from bioshift.models.base import Pretrained

SPREAD = 0.5  # of each coordinate, whatever the source's own scale


class WordVectors:
    """The mean of a word's subwords in an encoder's embedding table, or a word2vec file's."""

    def __init__(self, pretrained: Pretrained) -> None:
        self.path, self.revision = pretrained
        self.rows: dict[str, int] = {}
        if self.path.is_dir():
            subwords = Weights(self.path)[EMBEDDING_TABLE].float()
            self.subwords = subwords - subwords.mean(0)
        self.size = self.subwords.shape[1] if self.path.is_dir() else word2vec.size(self.path)
        self.table = torch.zeros(0, self.size)

    def index(self, words: list[str]) -> np.ndarray:
        """The words' rows in `table`, which grows to hold them."""
        if new := [word for word in dict.fromkeys(words) if word not in self.rows]:
            vectors = self._from_subwords(new) if self.path.is_dir() else self._from_file(new)
            vectors = F.normalize(vectors) * SPREAD * self.size**0.5
            self.rows.update({word: len(self.table) + i for i, word in enumerate(new)})
            self.table = torch.cat([self.table, vectors.to(self.table.device)])
        return np.fromiter(map(self.rows.__getitem__, words), np.int64)

    def _from_subwords(self, words: list[str]) -> Tensor:
        subwords = load_tokenizer(self.path, self.revision).subwords(words)
        return F.embedding_bag(
            torch.tensor(subwords.values), self.subwords, torch.tensor(subwords.starts)
        )

    def _from_file(self, words: list[str]) -> Tensor:
        parts = [word.split() for word in words]  # a type's name may be several words
        wanted = {form for word in parts for part in word for form in (part, part.lower())}
        found = word2vec.read(self.path, wanted)
        if not found and not self.rows:
            raise UserError(f"{self.path} has none of the corpus's words. Choose other vectors.")
        vectors = np.zeros((len(words), self.size), np.float32)
        for vector, word in zip(vectors, parts, strict=True):
            for part in word:
                vector += found.get(part, found.get(part.lower(), 0))
        return torch.from_numpy(vectors)

    def __call__(self, rows: Tensor) -> Tensor:
        self.table = self.table.to(rows.device)
        return F.embedding(rows.clamp(min=0), self.table)


load_word_vectors = lru_cache(maxsize=1)(WordVectors)
