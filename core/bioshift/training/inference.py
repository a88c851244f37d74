"""Apply a network to examples."""

import numpy as np
import torch

from bioshift.models.base import Prediction
from bioshift.models.network import Features, Network
from bioshift.models.ragged import PAD
from bioshift.tasks.examples import Examples
from bioshift.tasks.words import ranges
from bioshift.training import batches
from bioshift.training.device import precision

TOKENS_IN_A_BATCH = {"cpu": 2048, "mps": 8192, "cuda": 16384}


@torch.no_grad()
def predict(
    network: Network,
    examples: Examples,
    features: Features,
    device: torch.device,
    with_vectors: bool = False,
) -> Prediction:
    """The network's predictions for the examples, whose `features` it made."""
    network.to(device).eval()
    order = batches.by_length(features["tokens"].sizes, TOKENS_IN_A_BATCH[device.type])
    outputs, contexts = [], []
    with precision(device):
        for rows in order:
            logits, context = network(batches.collate(features, rows, device), with_vectors)
            wanted = np.flatnonzero(features["labels"].padded(rows, batches.LENGTH_STEP) != PAD)
            outputs.append(logits.float().log_softmax(-1).flatten(0, 1).cpu().numpy()[wanted])
            if context is not None:
                contexts.append(context.float().cpu().numpy())
    rows, sizes = np.concatenate(order), features["labels"].sizes
    ends = np.cumsum(sizes)
    log_probabilities = _in_place_order(outputs, ranges((ends - sizes)[rows], ends[rows]))
    vectors = _in_place_order(contexts, rows) if contexts else None
    return network.decode(examples, features, log_probabilities, vectors)


def _in_place_order(parts: list[np.ndarray], places: np.ndarray) -> np.ndarray:
    shuffled = np.concatenate(parts)
    ordered = np.empty_like(shuffled)
    ordered[places] = shuffled
    return ordered
