"""The one training loop, for every network and device.

Each epoch is seeded by its number and saved when it ends, so a resumed run equals an unbroken one.
"""

import json
import math
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional as F

from bioshift import workspace
from bioshift.errors import UserError
from bioshift.models.network import Features, Network
from bioshift.models.ragged import PAD
from bioshift.training import batches
from bioshift.training.adam import Adam
from bioshift.training.device import precision

PATIENCE = 5
WARM_UP = 0.1
REPORT_SECONDS = 0.5


@dataclass(frozen=True)
class Schedule:
    epochs: int
    lr: float
    batch_size: int
    seed: int
    decays: bool = True  # warm up, then fall linearly to 0; otherwise the rate is constant
    clips: bool = True
    class_weights: tuple[float, ...] | None = None

    def rate(self, step: int, steps: int) -> float:
        if not self.decays:
            return self.lr
        rise = math.ceil(WARM_UP * steps)
        return self.lr * min((step + 1) / rise, (steps - step) / max(1, steps - rise))


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    dev_scores: list[float] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        learnt = max(self.dev_scores, default=0) > 0
        return int(np.argmax(self.dev_scores)) + 1 if learnt else len(self.losses)

    def is_over(self, schedule: Schedule) -> bool:
        """Patience only starts to run once the model finds something."""
        done = len(self.losses)
        return done >= schedule.epochs or done - self.best_epoch >= PATIENCE


def train(
    network: Network,
    features: Features,
    schedule: Schedule,
    device: torch.device,
    saved: Path,
    report: Callable[[float, list[float]], None],
    dev_score: Callable[[], float] | None = None,
) -> History:
    """`report` gets the fraction done and the losses. `dev_score` turns on early stopping."""
    network.prepare(features)
    network.to(device)
    optimizer = Adam(network, schedule.clips)
    history = _restore(saved, network, optimizer)
    lengths = features["tokens"].sizes
    steps = math.ceil(len(lengths) / schedule.batch_size)
    learn = _Learner(network, features, optimizer, device, schedule, steps)
    while not history.is_over(schedule):
        epoch = len(history.losses)
        generator = np.random.default_rng([schedule.seed, epoch])
        torch.manual_seed(generator.integers(2**31))
        learn.features = network.redrawn(features, generator)
        network.train()
        loss, reported = torch.zeros((), device=device), time.monotonic()
        for step, rows in enumerate(
            batches.shuffled(lengths, schedule.batch_size, generator), epoch * steps
        ):
            loss += learn(rows)
            optimizer.step(schedule.rate(step, schedule.epochs * steps))
            if time.monotonic() - reported > REPORT_SECONDS:
                report((step + 1) / (schedule.epochs * steps), history.losses)
                reported = time.monotonic()
        if not math.isfinite(mean_loss := loss.item() / steps):
            raise UserError(
                f"The loss became {mean_loss} in epoch {epoch + 1}. "
                f"Try a learning rate below {schedule.lr:g}."
            )
        history.losses.append(mean_loss)
        if dev_score:
            history.dev_scores.append(dev_score())
        _save(saved, network, {} if history.is_over(schedule) else optimizer.state(), history)
        report((epoch + 1) / schedule.epochs, history.losses)
    return history


class _Learner:
    """Accumulates one batch's gradients, in ever smaller parts while memory runs out."""

    def __init__(
        self,
        network: Network,
        features: Features,
        optimizer: Adam,
        device: torch.device,
        schedule: Schedule,
        steps: int,
    ) -> None:
        self.network, self.features, self.optimizer = network, features, optimizer
        self.device, self.parts = device, 1
        weights = schedule.class_weights
        self.class_weights = torch.tensor(weights, device=device) if weights else None
        # One divisor for all batches: their own would make words in short sentences count more.
        self.labels_in_a_batch = float(features["labels"].sizes.sum()) / steps

    def __call__(self, rows: np.ndarray) -> Tensor:
        while True:
            try:
                parts = np.array_split(rows, min(self.parts, len(rows)))
                return torch.stack([self._backward(part) for part in parts]).sum()
            except torch.OutOfMemoryError:
                if self.parts >= len(rows):
                    raise
            self.optimizer.clear()
            self.parts *= 2

    def _backward(self, rows: np.ndarray) -> Tensor:
        batch = batches.collate(self.features, rows, self.device)
        with precision(self.device):
            logits = self.network(batch)[0].flatten(0, 1).float()
        labels = batch["labels"].flatten()
        total = F.cross_entropy(
            logits, labels, self.class_weights, ignore_index=PAD, reduction="sum"
        )
        loss = total / self.labels_in_a_batch
        loss.backward()
        return loss.detach()


def _save(path: Path, network: Network, moments: dict[str, Tensor], history: History) -> None:
    tensors = weights_of(network) | {name: moment.cpu() for name, moment in moments.items()}
    record = json.dumps(vars(history))
    with workspace.staged(path) as draft:
        save_file(tensors, draft, {"history": record, "checksum": _checksum(tensors, record)})


def _checksum(tensors: dict[str, Tensor], record: str) -> str:
    checksum = zlib.crc32(record.encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name} {tensor.dtype} {tensor.shape}".encode(), checksum)
        checksum = zlib.crc32(tensor.flatten().view(torch.uint8).numpy().data, checksum)
    return str(checksum)


def weights_of(network: Network) -> dict[str, Tensor]:
    # A GPU's LSTM keeps its weights as views of one block, which safetensors refuses.
    return {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}


def _restore(path: Path, network: Network, optimizer: Adam) -> History:
    """Unless the saved epoch is whole and unaltered, training starts again."""
    try:
        with safe_open(path, "pt") as file:
            facts, saved = file.metadata() or {}, load_file(path)
    except (FileNotFoundError, SafetensorError):
        return History()
    if facts.get("checksum") != _checksum(saved, facts.get("history", "")):
        return History()
    for name, tensor in (network.state_dict() | optimizer.state()).items():
        if name in saved:
            tensor.copy_(saved[name])
    return History(**json.loads(facts["history"]))
