"""Batches of rows of similar length, so that little of the work is padding."""

import numpy as np
import torch

from bioshift.models.network import Batch, Features

BATCHES_IN_A_POOL = 50
LENGTH_STEP = 4  # kernels are compiled for each shape, so a little padding saves time


def shuffled(lengths: np.ndarray, size: int, generator: np.random.Generator) -> list[np.ndarray]:
    """Batches of row numbers, sorted by length within random pools so that each epoch differs."""
    order = generator.permutation(len(lengths))
    pool = np.arange(len(order)) // (size * BATCHES_IN_A_POOL)
    order = order[np.lexsort((lengths[order], pool))]
    batches = np.split(order, range(size, len(order), size))
    return [batches[i] for i in generator.permutation(len(batches))]


def by_length(lengths: np.ndarray, most_tokens: int) -> list[np.ndarray]:
    """Batches of row numbers, the longest rows first, of at most `most_tokens` with padding."""
    order = np.argsort(-lengths, kind="stable")
    batches = []
    while len(order):
        size = max(1, most_tokens // (-(-lengths[order[0]] // LENGTH_STEP) * LENGTH_STEP))
        batches.append(order[:size])
        order = order[size:]
    return batches


def collate(features: Features, rows: np.ndarray, device: torch.device) -> Batch:
    batch = {
        name: torch.from_numpy(feature.padded(rows, LENGTH_STEP))
        for name, feature in features.items()
    }
    if device.type == "cuda":  # from pinned memory, a copy does not wait for the GPU
        return {name: x.pin_memory().to(device, non_blocking=True) for name, x in batch.items()}
    return {name: x.to(device) for name, x in batch.items()}
