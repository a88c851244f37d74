"""The context vectors that evaluations keep. Only those of one run lie in one space."""

from pathlib import Path

import numpy as np
from safetensors import safe_open

from bioshift.storage import store


def file(evaluation: str) -> Path:
    return store.path(evaluation) / "vectors.safetensors"


def read(evaluation: str, name: str) -> np.ndarray:
    with safe_open(file(evaluation), framework="numpy") as tensors:
        return tensors.get_tensor(name)


def centre_distance(source: str, target: str) -> float:
    """Between two evaluations of one run, in units of the largest value that its source gives."""
    if not (file(source).exists() and file(target).exists()):
        return np.nan
    return distance_to(source, read(target, "centre"))


def distance_to(source: str, centre: np.ndarray) -> float:
    gap = centre.astype(float) - read(source, "centre")
    largest = read(source, "largest").item()
    return float(np.linalg.norm(gap) / largest) if largest else np.nan
