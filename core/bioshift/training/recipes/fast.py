"""The fast recipe: freeze an encoder's embeddings and lower layers, and compute them only once."""

import numpy as np
import torch

from bioshift.models.heads.encoder import EncoderNetwork
from bioshift.models.network import Features, Network
from bioshift.models.ragged import PAD, Ragged
from bioshift.training import batches
from bioshift.training.device import precision
from bioshift.training.inference import TOKENS_IN_A_BATCH

MOST_CACHED_BYTES = 2**31  # past this, the frozen layers are computed at every step


@torch.no_grad()
def freeze_lower_layers(
    network: Network, share: float, features: Features, device: torch.device
) -> Features:
    """The features, with each token's row of the frozen states if those fit in memory."""
    # Format 1 planned this recipe for encoders that it could not freeze.
    if not (isinstance(network, EncoderNetwork) and network.encoder.family):
        return features
    encoder, sizes = network.encoder, features["tokens"].sizes
    encoder.freeze(share)
    if sizes.sum() * encoder.width * torch.float16.itemsize > MOST_CACHED_BYTES:
        return features
    network.to(device).eval()
    places = Ragged.of_sizes(np.arange(sizes.sum()), sizes)
    states = torch.empty(int(sizes.sum()), encoder.width, dtype=torch.float16, device=device)
    with precision(device):
        for rows in batches.by_length(sizes, TOKENS_IN_A_BATCH[device.type]):
            batch = batches.collate({"tokens": features["tokens"], "places": places}, rows, device)
            real = batch["places"] != PAD
            states[batch["places"][real]] = encoder.frozen_states(batch["tokens"])[real].half()
    network.frozen_states = states
    return features | {"frozen": places}
