"""A run's network as a model: how it is scheduled, and how its epochs are chosen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from bioshift.models.base import Model, Prediction, StageReport
from bioshift.models.network import Network
from bioshift.models.recipes import RECIPES
from bioshift.studies import status
from bioshift.studies.runs import Run
from bioshift.tasks import TASKS
from bioshift.tasks.examples import Examples, of_subset
from bioshift.training import inference, loop
from bioshift.training.device import describe
from bioshift.training.recipes import fast

MOST_EPOCHS = 40


class Neural(Model):
    def __init__(
        self,
        make: Callable[[], Network],
        run: Run,
        types: Sequence[str],
        device: torch.device,
        report: StageReport,
    ) -> None:
        self.make, self.run, self.types, self.device, self.report = make, run, types, device, report
        self.task, self.history = TASKS[run.task], loop.History()
        self.network = self._untrained()

    def _untrained(self) -> Network:
        torch.manual_seed(self.run.seed)
        return self.make()

    def _schedule(self, epochs: int, examples: Examples) -> loop.Schedule:
        run = self.run
        assert run.lr and run.batch_size
        schedule = loop.Schedule(epochs, run.lr, run.batch_size, run.seed)
        if run.is_paper:
            scheduled = self.network.has_paper_schedule
            return replace(schedule, decays=scheduled, clips=scheduled)
        return replace(schedule, class_weights=self.task.class_weights(examples))

    def _train(
        self,
        stage: str,
        examples: Examples,
        schedule: loop.Schedule,
        dev_score: Callable[[], float] | None = None,
    ) -> loop.History:
        saved = status.scratch(self.run.id) / f"{stage}.safetensors"
        features, report = self.network.features(examples), partial(self.report, stage)
        if share := RECIPES[self.run.recipe].frozen_share:
            features = fast.freeze_lower_layers(self.network, share, features, self.device)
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
            of_subset(self.task, replace(source, splits=(split,)))[0] for split in ("train", "dev")
        )
        dev = dev if len(dev) else train
        features = self.network.features(dev)

        def dev_score() -> float:
            values = inference.predict(self.network, dev, features, self.device).values
            return self.task.dev_score(dev, self.task.decode(dev, values, self.types))

        schedule = replace(self._schedule(MOST_EPOCHS, train), decays=False)
        history = self._train("searching", train, schedule, dev_score)
        self.network = self._untrained()
        return history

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
