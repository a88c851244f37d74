"""What lies behind a score: classes, types, relations out of reach, and unseen mentions."""

import pandas as pd

from bioshift.reporting.findings import Finding, percent, sentences
from bioshift.reporting.sections.matrices import type_matrix
from bioshift.reporting.sections.transfer import cells_of, survival
from bioshift.scoring.results import Results
from bioshift.wording import counted, listed

SCORE_NAMES = {"precision": "P", "recall": "R", "f1": "F1"}


def in_domain_classes(results: Results) -> pd.DataFrame:
    classes = results.classes
    classes = classes[(classes.source == classes.target) & ~classes.shared.astype(bool)]
    keys = ["target", "model", "label"]
    numbers = [name for name in (*SCORE_NAMES, "support") if name in classes]
    return classes.groupby(keys, sort=False)[numbers].mean().astype(float)


def class_table(results: Results) -> pd.DataFrame:
    """The paper's Table 3: in-domain precision, recall and F1 of each class, and their average."""
    scores = in_domain_classes(results)[list(SCORE_NAMES)].rename(columns=SCORE_NAMES)
    # A class that is never predicted has no precision; as in scikit-learn, it averages as 0.
    parts = {
        label.capitalize(): scores.xs(label, level="label") for label in ("unrelated", "related")
    }
    parts["Average"] = sum(part.fillna(0) for part in parts.values()) / 2
    table = 100 * pd.concat(parts, axis=1)
    diagonal = results.means[results.means.kind == "in"].set_index(["target", "model"])
    table["Average", "F1"] = 100 * diagonal.f1
    return table.rename_axis(["Corpus", "Model"])


def weaker_class(results: Results, model: str) -> Finding:
    if cells_of(results, model, "in").empty:
        return survival(results, model)
    scores = in_domain_classes(results).xs(model, level="model").f1.unstack().dropna()
    if scores.empty:
        return Finding(f"No corpus has scores of {model} for both classes.")
    return Finding(
        f"In domain, {model} averages {percent(scores.related.mean())} F1 on related pairs and "
        f"{percent(scores.unrelated.mean())} on unrelated ones; macro-F1 is the mean of the two.",
        f"Related pairs are hardest in {scores.related.idxmin()}, at "
        f"{percent(scores.related.min())}." * (len(scores) > 1),
    )


def left_out(results: Results, model: str) -> Finding:
    targets = results.targets.dropna(subset="annotated").set_index("target")
    shares = (targets.left_out / targets.annotated).fillna(0)
    lost, total = int(targets.left_out.sum()), int(targets.annotated.sum())
    sentence = f"Candidate pairs reach all {total:,} annotated relations in the test documents."
    if lost:
        sentence = (
            f"{lost:,} of the {total:,} annotated relations in the test documents are never put to "
            f"a model as a pair. {shares.idxmax()} loses the most, {shares.max():.0%}."
        )
    cells = cells_of(results, model, "in").dropna(subset=["related_f1", "annotated_f1"])
    concepts = list(targets.index[targets.by_concept.astype(bool)])
    return Finding(
        sentence,
        sentences(
            f"In domain, {model}'s F1 on the related class is {percent(cells.related_f1.mean())} "
            f"among the candidates and {percent(cells.annotated_f1.mean())} against all annotated "
            "relations." * (len(cells) > 0),
            f"In {listed(concepts)} that counts each pair of concepts once in a document."
            * bool(concepts),
        ),
    )


def left_out_table(results: Results, model: str) -> pd.DataFrame:
    targets = results.targets.dropna(subset="annotated").set_index("target")
    scores = 100 * cells_of(results, model, "in").set_index("target").select_dtypes("number")
    table = {
        "Counted by": targets.by_concept.map({True: "concept pair", False: "mention pair"}),
        "Annotated": targets.annotated.astype(int),
        "Left out": targets.left_out.astype(int),
        "Left out (%)": 100 * targets.left_out / targets.annotated,
        "F1 on candidates": scores.related_f1,
        "P on all": scores.annotated_precision,
        "R on all": scores.annotated_recall,
        "F1 on all": scores.annotated_f1,
    }
    return pd.DataFrame(table, index=targets.index).rename_axis("Corpus")


def type_transfer(results: Results, model: str, shared_type: str) -> Finding:
    cells = type_matrix(results, model, shared_type).cells.dropna(subset="value")
    own = cells[cells.kind == "in"].set_index("target").value.rename("own")
    cells = cells[cells.kind == "out"].join(own, on="target", how="inner")
    if cells.empty:
        return Finding(f"{model} has no score on {shared_type} both in and out of domain.")
    best = cells.loc[cells.value.idxmax()]
    return Finding(
        f"On {shared_type} mentions, {model} scores {cells.own.mean():.1f} strict span F1 in "
        f"domain and {cells.value.mean():.1f} out of it.",
        f"Both means cover the same {counted(len(cells), 'cell')}. The best is from {best.source} "
        f"to {best.target}, at {best.value:.1f}.",
    )


def type_table(results: Results) -> pd.DataFrame:
    """In-domain strict scores on each corpus's own types: means over seeds or folds."""
    classes = in_domain_classes(results).swaplevel().sort_index(level=[0, 1], sort_remaining=False)
    table = 100 * classes[list(SCORE_NAMES)].rename(columns=SCORE_NAMES).add_prefix("Strict ")
    return table.assign(Mentions=classes.support.round().astype(int)).rename_axis(
        ["Corpus", "Type", "Model"]
    )


def unseen_mentions(results: Results, model: str) -> Finding:
    cells = cells_of(results, model, "out").dropna(subset=["seen_recall", "unseen_recall"])
    where = "Out of domain"
    if cells.empty:
        cells = cells_of(results, model, "in").dropna(subset=["seen_recall", "unseen_recall"])
        where = "In domain"
    if cells.empty:
        return Finding(f"No cell of {model} has both seen and unseen mentions.")
    return Finding(
        f"{where}, {model} finds {percent(cells.seen_recall.mean())}% of the mentions that it saw "
        f"in training and {percent(cells.unseen_recall.mean())}% of the rest.",
        f"The rest are {(cells.unseen / cells.mentions).mean():.0%} of a cell's mentions. These "
        f"are means over the {counted(len(cells), 'cell')} with both kinds; a mention is seen if "
        "the same words, in any letter case, were a training mention.",
    )
