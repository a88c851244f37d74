"""A run's network as a model: how it is built and scheduled, and how its epochs are chosen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from bioshift.models.base import Model, Prediction, Report
from bioshift.models.cnn_a import CnnAttention
from bioshift.models.heads.pair_classifier import PairClassifier
from bioshift.models.heads.tagger import Tagger
from bioshift.models.lstm_ca import LstmCrossAttention
from bioshift.models.network import Network
from bioshift.studies import status
from bioshift.studies.study import Run
from bioshift.tasks.entities import tagging
from bioshift.tasks.examples import Examples, of_subset
from bioshift.tasks.relations import relation_scores
from bioshift.training import inference, loop
from bioshift.training.device import describe
from bioshift.training.recipes import fast

MOST_EPOCHS = 40
WORD_NETWORKS = {"lstm-ca": LstmCrossAttention, "cnn-a": CnnAttention}


class Neural(Model):
    def __init__(
        self, run: Run, types: Sequence[str], device: torch.device, report: Report
    ) -> None:
        self.run, self.types, self.device, self.report = run, types, device, report
        self.history = loop.History()
        self.network = self._untrained()

    def _untrained(self) -> Network:
        run, paper = self.run, self.run.protocol == "paper"
        assert run.checkpoint
        torch.manual_seed(run.seed)
        if run.architecture in WORD_NETWORKS:
            return WORD_NETWORKS[run.architecture](run.checkpoint, paper)
        if run.task == "relations":
            return PairClassifier(run.checkpoint, placeholders=paper)
        return Tagger(run.checkpoint, self.types, by_subword=paper)

    def _schedule(self, epochs: int, examples: Examples) -> loop.Schedule:
        run = self.run
        assert run.lr and run.batch_size
        schedule = loop.Schedule(epochs, run.lr, run.batch_size, run.seed)
        if run.protocol == "paper":  # only BioBERT's own script has a schedule
            scripted = isinstance(self.network, PairClassifier)
            return replace(schedule, decays=scripted, clips=scripted)
        if run.task == "relations":  # halfway to balanced classes, which suits macro-F1
            shares = np.bincount(examples.table.gold, minlength=2).clip(1) / len(examples)
            weights = shares**-0.5 / np.sqrt(shares).sum()
            return replace(schedule, class_weights=tuple(weights.tolist()))
        return schedule

    def _train(
        self,
        stage: str,
        examples: Examples,
        schedule: loop.Schedule,
        dev_score: Callable[[], float] | None = None,
    ) -> loop.History:
        saved = status.scratch(self.run.id) / f"{stage}.safetensors"
        features, report = self.network.features(examples), partial(self.report, stage)
        if self.run.recipe == "fast":
            features = fast.freeze_lower_layers(self.network, features, self.device)
        return loop.train(self.network, features, schedule, self.device, saved, report, dev_score)

    def fit(self, examples: Examples) -> None:
        search = loop.History() if self.run.epochs else self._search()
        schedule = self._schedule(self.run.epochs or search.best_epoch, examples)
        self.history = replace(
            self._train("training", examples, schedule), dev_scores=search.dev_scores
        )

    def _search(self) -> loop.History:
        """Early stopping on dev, at a constant rate since the end is not known."""
        (source,) = self.run.sources
        train, dev = (
            of_subset(self.run.task, replace(source, splits=(split,)))[0]
            for split in ("train", "dev")
        )
        dev = dev if len(dev) else train
        features = self.network.features(dev)

        def dev_score() -> float:
            return self._score(
                dev, inference.predict(self.network, dev, features, self.device).values
            )

        schedule = replace(self._schedule(MOST_EPOCHS, train), decays=False)
        history = self._train("searching", train, schedule, dev_score)
        self.network = self._untrained()
        return history

    def _score(self, examples: Examples, values: np.ndarray) -> float:
        """The task's F1, or 0 while the model finds nothing."""
        if self.run.task == "relations":
            pairs = examples.table.assign(predicted=values > 0.5)
            counts = relation_scores.counts(pairs, np.unique(pairs.document)).sum(0)
            return float(relation_scores.macro_f1(counts)) if counts[0] else 0.0
        found = tagging.to_spans(values, self.types, examples.table, examples.words)
        key = ["document", "start", "end", "type"]
        matches = len(found[key].merge(examples.spans[key].drop_duplicates()))
        return 2 * matches / max(1, len(found) + len(examples.spans))

    def predict(self, examples: Examples, with_vectors: bool = False) -> Prediction:
        features = self.network.features(examples)
        return inference.predict(self.network, examples, features, self.device, with_vectors)

    def record(self) -> dict[str, Any]:
        hardware = describe(self.device)
        return vars(self.history) | {"epochs": len(self.history.losses), "hardware": hardware}

    def save(self, folder: Path) -> None:
        save_file(loop.weights_of(self.network), folder / "weights.safetensors")

    def load(self, folder: Path) -> None:
        self.network.load_state_dict(load_file(folder / "weights.safetensors"))


class Own(Neural):
    """Around a network from a user's file."""

    def __init__(self, make: Callable[[], Network], *settings: Any) -> None:
        self.make = make
        super().__init__(*settings)

    def _untrained(self) -> Network:
        torch.manual_seed(self.run.seed)
        return self.make()
