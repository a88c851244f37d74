"""Tables 3 and 4 of the relations paper, and the distances in its text, as results."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from bioshift.reporting.blocks import Finding
from bioshift.scoring.results import About, CorpusFacts, Results
from bioshift.stats import transfer
from bioshift.stats.shift import correlations
from bioshift.studies.design import Design

CORPORA = {
    "CDR": CorpusFacts("scientific", "a drug or chemical causes a disorder"),
    "PHAEDRA": CorpusFacts(
        "scientific", "a subject has a disorder, or two mentions name the same thing"
    ),
    "i2b2": CorpusFacts("clinical", "a treatment, test or problem bears on a medical problem"),
    "MADE": CorpusFacts("clinical", "a drug has an indication, an adverse event or an attribute"),
}
MODELS = ("LSTM+CA", "CNN+A", "BioBERT")
# For each corpus: precision, recall and F1 of the unrelated class, the related class, the average.
TABLE_3 = {
    "LSTM+CA": (
        (850, 628, 722, 503, 772, 609, 676, 700, 666),
        (971, 962, 966, 727, 782, 753, 849, 872, 860),
        (912, 852, 881, 664, 779, 716, 788, 816, 799),
        (981, 978, 979, 847, 862, 854, 914, 920, 917),
    ),
    "CNN+A": (
        (798, 718, 756, 521, 628, 570, 660, 674, 663),
        (948, 973, 961, 742, 593, 659, 845, 783, 810),
        (888, 873, 880, 675, 704, 688, 782, 788, 784),
        (973, 982, 978, 863, 806, 834, 918, 894, 906),
    ),
    "BioBERT": (
        (839, 812, 825, 637, 679, 657, 738, 745, 741),
        (978, 985, 982, 884, 827, 854, 931, 906, 918),
        (919, 889, 904, 726, 787, 755, 822, 838, 829),
        (988, 989, 989, 923, 916, 920, 956, 953, 954),
    ),
}
# Source x target macro-F1. Both tables are in thousandths.
TABLE_4 = {
    "LSTM+CA": (
        (666, 520, 514, 590),
        (467, 860, 509, 471),
        (579, 628, 799, 541),
        (525, 468, 606, 917),
    ),
    "BioBERT": (
        (741, 519, 574, 516),
        (399, 918, 477, 465),
        (583, 593, 829, 523),
        (579, 446, 556, 954),
    ),
}
DISTANCES = {
    "LSTM+CA": {("PHAEDRA", "i2b2"): 4.25, ("PHAEDRA", "CDR"): 5.96, ("CDR", "i2b2"): 5.02},
    "BioBERT": {("PHAEDRA", "i2b2"): 7.19, ("PHAEDRA", "CDR"): 6.29, ("CDR", "i2b2"): 6.59},
}
# Mean in-corpus F1, mean cross-corpus F1 and Spearman's correlation, as its text gives them.
PRINTED = {"LSTM+CA": (81.1, 53.5, -0.717), "BioBERT": (86.1, 51.9, -0.517)}
PRINTED_MADE_DROP = -37.4
PRINTED_FINDING = Finding(
    "The paper's means follow from its tables. Its correlation of distance with F1 comes from "
    "the diagonal: without that, it is weak for one model and reversed for the other.",
    "One of its row drops is misprinted by a point.",
)

PRINTED_FORMATS = {"Printed": "%.4g", "Recomputed": "%.4g"}
ABOUT = About(
    "paper-relations",
    "Relation transfer in Alimova et al. 2021",
    Design(corpora=tuple(CORPORA), models=MODELS, protocol="paper"),
    CORPORA,
    origin="published",
    citation="Alimova, Tutubalina and Nikolenko 2021, Tables 3 and 4",
    remarks=(
        "The paper prints no predictions, so there are no intervals, and of the baselines only "
        "the random one is known.",
    ),
)


@cache
def results() -> Results:
    cells, classes = [], []
    places = list(enumerate(CORPORA))
    for model, (row, source), (column, target) in product(MODELS, places, places):
        keys: dict[str, object] = {"model": model, "source": source, "target": target}
        keys |= {"seed": 0, "fold": None, "baseline": False}
        own = [value / 1000 for value in TABLE_3[model][column]]
        f1 = TABLE_4[model][row][column] / 1000 if model in TABLE_4 else np.nan
        if source == target:
            f1 = own[8]
            for label, scores in (("unrelated", own[:3]), ("related", own[3:6])):
                named = dict(zip(("precision", "recall", "f1"), scores, strict=True))
                classes.append(keys | {"label": label, "shared": False} | named)
        cell = {"f1": f1, "reason": "not printed" if np.isnan(f1) else "", "own_f1": own[8]}
        cells.append(keys | cell | {"distance": _distance(model, source, target), "one_class": ""})
    tables = (pd.DataFrame(rows).astype({"fold": "Int64"}) for rows in (cells, classes))
    return Results(ABOUT, *tables)


def _distance(model: str, source: str, target: str) -> float:
    """The paper prints one distance for both directions, and none for MADE."""
    printed = DISTANCES.get(model, {})
    if source == target and any(source in pair for pair in printed):
        return 0.0
    return printed.get((source, target), printed.get((target, source), np.nan))


def printed_and_recomputed() -> pd.DataFrame:
    """The figures in the paper's text, beside those that its own tables give."""
    printed = results()
    means = 100 * transfer.ranking(printed)[["own_f1", "f1"]]
    rows = []
    for model, (inside, outside, rho) in PRINTED.items():
        found = correlations(printed, model)
        rows += [
            (f"Mean in-corpus F1, {model}", inside, means.own_f1[model]),
            (f"Mean cross-corpus F1, {model}", outside, means.f1[model]),
            (f"Spearman's ρ with the diagonal, {model}", rho, found.with_diagonal.rho),
            (f"Spearman's ρ without it, {model}", None, found.between.rho),
        ]
    made = (
        100 * transfer.cells_of(printed, "LSTM+CA", "out").query("source == 'MADE'").row_drop.mean()
    )
    rows.append(("Row drop from MADE, LSTM+CA", PRINTED_MADE_DROP, made))
    return pd.DataFrame(rows, columns=["Figure", "Printed", "Recomputed"])
