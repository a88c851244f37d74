"""The transfer recipe for entities: the standard tagger, made to agree with itself.

A word's uses in its own document vote on its type, and so do those in a target's unlabelled text.
"""

from copy import copy
from typing import Self

import numpy as np
import pandas as pd
from torch import Tensor

from bioshift.models.base import Prediction
from bioshift.models.network import Batch, Features, Network
from bioshift.tasks.examples import Examples
from bioshift.training import inference
from bioshift.training.recipes import consistency
from bioshift.training.recipes.transfer import Transfer


class _Undecoded(Network):
    """Predicts a tagger's log-probabilities in place of its tags."""

    def __init__(self, tagger: Network) -> None:
        super().__init__()
        self.tagger, self.width = tagger, tagger.width

    def forward(self, batch: Batch, with_context: bool = False) -> tuple[Tensor, Tensor | None]:
        return self.tagger.forward(batch, with_context)

    def decode(
        self,
        examples: Examples,
        features: Features,
        log_probabilities: np.ndarray,
        vectors: np.ndarray | None,
    ) -> Prediction:
        return Prediction(log_probabilities, vectors)


class EntityTransfer(Transfer):
    elsewhere: pd.DataFrame | None = None  # by word, the unlabelled text's votes for each type

    def _read(
        self, examples: Examples, with_vectors: bool = False
    ) -> tuple[Features, Prediction, np.ndarray, pd.DataFrame]:
        """Also the type of each tag, and the word behind each row of log-probabilities."""
        features, tagger = self.network.features(examples), _Undecoded(self.network)
        output = inference.predict(tagger, examples, features, self.device, with_vectors)
        tags, used = np.arange(output.values.shape[1]), consistency.uses(examples)
        if not self.network.by_subword:
            return features, output, (tags + 1) // 2, used
        subwords = used.index.repeat(features["subword_counts"].flat())
        return features, output, tags, used.loc[subwords].reset_index(drop=True)

    def adapted(self, text: Examples) -> Self:
        _, output, type_of_tag, used = self._read(text)
        model = copy(self)
        model.elsewhere = consistency.by_type(output.values, type_of_tag).groupby(used.word).sum()
        return model

    def agreed(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        features, output, type_of_tag, used = self._read(examples, with_vectors)
        pulled = consistency.agreed(output.values, type_of_tag, used, self.elsewhere)
        return self.network.decode(examples, features, pulled, output.vectors)

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        output = self.agreed(examples, with_vectors)
        assert output.subword_counts is not None
        kept = ~consistency.broken(output.values, list(self.types), examples)
        subword_tags = output.subword_tags * np.repeat(kept, output.subword_counts)
        return output._replace(values=output.values * kept, subword_tags=subword_tags)
