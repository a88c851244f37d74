"""Scores and results for tests, from arrays. Nothing is stored."""

from itertools import product

import numpy as np
import pandas as pd

from bioshift.scoring.results import INTERVAL, About, CorpusFacts, Results
from bioshift.stats.scores import Scores
from bioshift.studies.design import Design


def scores_of(seconds=None, parents=None, **models):
    """In percent. Each model has one value a corpus, or one list of folds a corpus."""
    rows = pd.DataFrame(
        {"corpus": f"c{corpus}", "model": model, "fold": fold, "f1": f1 / 100}
        for model, corpora in models.items()
        for corpus, folds in enumerate(corpora)
        for fold, f1 in enumerate(np.atleast_1d(folds))
    )
    if seconds:
        rows["seconds"] = rows["model"].map(seconds)
    return Scores(rows, parents=parents or {})


def matrix_of(m, distance=None, domains=None, meanings=None, provenance=None, **others):
    """A transfer study of "m" and any other models, from source x target arrays of fractions.

    The corpora are c0, c1 and so on. A row more than the columns is the leave-one-corpus-out row.
    """
    models = {"m": m} | others
    sources, targets = np.shape(m)
    names = [f"c{i}" for i in range(targets)]
    facts = map(CorpusFacts, domains or "s" * targets, meanings or names)
    design = Design(corpora=tuple(names), models=tuple(models), pooled=sources > targets)
    corpora = dict(zip(names, facts, strict=True))
    about = About("", "", design, corpora, origin="packed", provenance=provenance)
    places = product([*names, "others"][:sources], names)
    cells = pd.DataFrame(places, columns=["source", "target"])
    cells = cells.assign(seed=0, fold=0, baseline=False, reason="", one_class="")
    cells["distance"] = np.nan if distance is None else np.ravel(distance)
    parts = (
        cells.assign(model=model, f1=np.ravel(f1), own_f1=np.tile(np.diag(f1), sources))
        for model, f1 in models.items()
    )
    return Results(about, pd.concat(parts, ignore_index=True))


def curve_of(gains, reach=0.001):
    """A learning curve of "m" from a to b, where the source adds `gains` at 2, 5 and 18 documents.

    The target alone scores 0.5, and a point more for each document. The source alone scores 0.54.
    """
    rows, intervals = [("a", 0, 0.54)], []
    for size, gain in zip((2, 5, 18), gains, strict=True):
        rows += [("a", size, 0.5 + size / 100 + gain), ("b", size, 0.5 + size / 100)]
        intervals.append(("m", "a", "b", f"gain:{size}", gain - reach, gain + reach))
    cells = pd.DataFrame(rows, columns=["source", "labelled", "f1"])
    about = About("", "", Design("curve", corpora=("a", "b"), models=("m",)), {})
    cells = cells.assign(model="m", target="b", reason="", own_f1=np.nan)
    return Results(about, cells, intervals=pd.DataFrame(intervals, columns=INTERVAL))
