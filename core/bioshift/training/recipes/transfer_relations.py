"""The transfer recipe for relations: rules of structure, and the network as far as it applies.

    logit = rules' score - threshold + familiarity³ · the network's logit

The network trains as in the standard recipe. A target's unlabelled text sets the threshold and
matches its types to the source's; without any, the source's threshold and the types' names serve.
"""

from copy import copy
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from bioshift import workspace
from bioshift.models.base import Prediction
from bioshift.tasks.examples import Examples, concatenate
from bioshift.training.recipes import structure
from bioshift.training.recipes.familiarity import Familiarity
from bioshift.training.recipes.transfer import Transfer, unlabelled

TRUST_POWER = 3  # types that are half alike seldom stand in the same relation
SUREST = 1e-6


class RelationTransfer(Transfer):
    familiarity: Familiarity
    threshold: float

    def fit(self, examples: Examples) -> None:
        super().fit(examples)
        text = concatenate([unlabelled(self.task, subset) for subset in self.run.sources])
        self.familiarity, self.threshold = Familiarity.of(examples), structure.threshold(text)

    def adapted(self, text: Examples) -> Self:
        model = copy(self)
        model.familiarity = self.familiarity.matched(text)
        model.threshold = structure.threshold(text)
        return model

    def vote(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        """The network's term of the logit."""
        renamed, familiarity = self.familiarity.translate(examples)
        output = super().predict(renamed, with_vectors)
        logits = logit(output.values.astype(np.float64).clip(SUREST, 1 - SUREST))
        return output._replace(values=familiarity**TRUST_POWER * logits)

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        vote = self.vote(examples, with_vectors)
        margin = structure.scores(examples) - self.threshold
        return vote._replace(values=expit(margin + vote.values))

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.familiarity.words.to_parquet(folder / "profiles.parquet")
        settings = {"threshold": self.threshold, "pairs": sorted(self.familiarity.pairs)}
        workspace.write_json(folder / "transfer.json", settings)

    def load(self, folder: Path) -> None:
        super().load(folder)
        settings = workspace.read_json(folder / "transfer.json")
        words = pd.read_parquet(folder / "profiles.parquet")
        self.familiarity = Familiarity(frozenset(map(tuple, settings["pairs"])), words)
        self.threshold = settings["threshold"]
