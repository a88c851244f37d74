"""Vectors -> points in a plane, by t-SNE or UMAP. Slow, so the dashboard never runs it itself."""

import io
import re
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout

import numpy as np

DIMENSIONS = 50  # principal components that are kept
TSNE_STEPS, PERPLEXITY = 500, 30
UMAP_STEPS, NEIGHBOURS = 200, 15
FEWEST_POINTS = 10
Report = Callable[[float], None]


def flatten(vectors: np.ndarray, method: str, report: Report) -> np.ndarray:
    from sklearn.decomposition import PCA

    if not np.ptp(vectors, axis=0).any():
        return np.zeros((len(vectors), 2))
    with warnings.catch_warnings(action="ignore"):  # about defaults that we do not rely on
        reduced = PCA(min(DIMENSIONS, *vectors.shape), random_state=0).fit_transform(vectors)
        return {"tsne": _tsne, "umap": _umap}[method](reduced.astype(np.float32), report)


def compile_umap() -> None:
    """The first UMAP of an installation takes most of a minute, and numba keeps it on disk."""
    flatten(np.random.default_rng(0).normal(size=(100, DIMENSIONS)), "umap", lambda done: None)


def nearest_elsewhere(vectors: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """Each vector's nearest neighbour outside its own document, whose words it would share."""
    vectors = vectors - vectors.mean(axis=0)
    squares, nearest = (vectors**2).sum(axis=1), []
    for start in range(0, len(vectors), 500):
        gaps = squares - 2 * vectors[start : start + 500] @ vectors.T
        gaps[documents[start : start + 500, None] == documents] = np.inf
        nearest.append(gaps.argmin(axis=1))
    return np.concatenate(nearest)


class _Steps(io.StringIO):
    """Neither library takes a callback, but both can print the step that they have reached."""

    def __init__(self, steps: int, report: Report) -> None:
        super().__init__()
        self.steps, self.report = steps, report

    def write(self, text: str) -> int:
        if step := re.search(r"Iteration (\d+)", text):
            self.report(int(step[1]) / self.steps)
        return len(text)


def _tsne(vectors: np.ndarray, report: Report) -> np.ndarray:
    from sklearn.manifold import TSNE

    perplexity = min(PERPLEXITY, (len(vectors) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=TSNE_STEPS, angle=0.7, random_state=0, verbose=2)
    with redirect_stdout(_Steps(TSNE_STEPS, report)):
        return tsne.fit_transform(vectors)


def _umap(vectors: np.ndarray, report: Report) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors
    from umap import UMAP

    neighbours = min(NEIGHBOURS, len(vectors) - 1)
    distances, places = NearestNeighbors(n_neighbors=neighbours).fit(vectors).kneighbors(vectors)
    progress = {"file": _Steps(UMAP_STEPS, report), "bar_format": "Iteration {n}", "disable": False}
    return UMAP(
        n_neighbors=neighbours,
        precomputed_knn=(places, distances),
        n_epochs=UMAP_STEPS,
        init="pca",
        random_state=0,
        tqdm_kwds=progress,
    ).fit_transform(vectors)
