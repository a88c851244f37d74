"""Scores for tests, from arrays in percent."""

import numpy as np
import pandas as pd

from bioshift.stats.scores import Scores


def scores_of(seconds=None, parents=None, **models):
    """Each model has one value a corpus, or one list of folds a corpus."""
    rows = pd.DataFrame(
        {"corpus": f"c{corpus}", "model": model, "fold": fold, "f1": f1 / 100}
        for model, corpora in models.items()
        for corpus, folds in enumerate(corpora)
        for fold, f1 in enumerate(np.atleast_1d(folds))
    )
    if seconds:
        rows["seconds"] = rows["model"].map(seconds)
    return Scores(rows, parents=parents or {})
