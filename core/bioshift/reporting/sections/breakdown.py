"""What lies behind a score: classes, types, the recall ceiling, and unseen mentions."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from bioshift.reporting.blocks import Block, Chart, Choice, Finding, Table
from bioshift.reporting.figures.transfer import unseen_figure
from bioshift.reporting.matrices import Matrix, score_matrix, scored_types, scores_of, type_matrix
from bioshift.reporting.sections.common import by_model, matrix_chart, why_no_transfer
from bioshift.reporting.sections.gap import gap_finding
from bioshift.reporting.sections.matrix import cells_in_full
from bioshift.scoring.results import Results
from bioshift.stats.transfer import cells_of, leading_model
from bioshift.wording import capitalised, counted, listed, percent, plural, sentences

SCORE_NAMES = {"precision": "P", "recall": "R", "f1": "F1"}
SCORES_NOTE = "In-corpus precision (P), recall (R) and F1 in percent, as means over seeds or folds."


def has_rows(results: Results) -> bool:
    return not results.classes.empty and not results.comparable("in").empty


def has_classes(results: Results) -> bool:
    return has_rows(results) and not results.task.maps_types


def has_types(results: Results) -> bool:
    return results.task.maps_types and results.cells.f1.notna().any()


def has_ceiling(results: Results) -> bool:
    return "annotated" in results.targets and results.cells.f1.notna().any()


def has_unseen(results: Results) -> bool:
    return "unseen_recall" in results.cells and results.cells.f1.notna().any()


def classes(results: Results, model: str | None = None) -> Iterator[Block]:
    yield class_finding(results, model or leading_model(results))
    yield Table("In-corpus scores by class", partial(class_table, results), SCORES_NOTE)


def of_folds(results: Results) -> Iterator[Block]:
    """A cross-validation's scores by class or by type."""
    best = results.comparable("in").mean().idxmax()
    if has_unseen(results):
        yield unseen_finding(results, best)
    yield from [_types_table(results)] if has_types(results) else classes(results, best)


def ceiling(results: Results) -> Iterator[Block]:
    def of_model(model: str) -> Iterator[Block]:
        yield ceiling_finding(results, model)
        caption = (
            "In percent. Any precision (P), recall (R) and F1 are in-corpus, of the positive class."
        )
        yield Table("Recall ceiling", partial(ceiling_table, results, model), caption)
        if "annotated_f1" in scores_of(results):
            yield matrix_chart(score_matrix(results, model, "annotated_f1"), model)

    yield by_model(results, of_model)


def types(results: Results) -> Iterator[Block]:
    def of_type(model: str, name: str) -> Iterator[Block]:
        matrix = type_matrix(results, model, name)
        yield from (_type_finding(matrix, model), matrix_chart(matrix, model))

    def of_model(model: str) -> Iterator[Block]:
        yield Choice("type", "Shared type", shared, partial(of_type, model))

    shared = {name: name for name in scored_types(results)}
    if shared:
        yield by_model(results, of_model)
    else:
        yield hardest_type(results, leading_model(results))
    yield _types_table(results)._replace(folded=bool(shared))


def unseen(results: Results) -> Iterator[Block]:
    def of_model(model: str) -> Iterator[Block]:
        yield unseen_finding(results, model)
        yield Chart(f"{model} seen and unseen", partial(unseen_figure, results, model))
        yield cells_in_full(results, model)

    yield by_model(results, of_model)


def _types_table(results: Results) -> Table:
    return Table("In-corpus scores by type", partial(type_table, results), SCORES_NOTE, folded=True)


def _in_corpus_classes(results: Results) -> pd.DataFrame:
    rows = results.classes
    rows = rows[(rows.source == rows.target) & ~rows.shared.astype(bool)]
    keys = ["target", "model", "label"]
    numbers = [name for name in (*SCORE_NAMES, "support") if name in rows]
    return rows.groupby(keys, sort=False)[numbers].mean().astype(float)


def class_table(results: Results) -> pd.DataFrame:
    """The paper's Table 3: in-corpus precision, recall and F1 of each class, and their average."""
    scores = _in_corpus_classes(results)[list(SCORE_NAMES)].rename(columns=SCORE_NAMES)
    # A class that is never predicted has no precision; as in scikit-learn, it averages as 0.
    labels = scores.index.unique("label")
    parts = {label.capitalize(): scores.xs(label, level="label") for label in labels}
    parts["Average"] = sum(part.fillna(0) for part in parts.values()) / len(labels)
    table = 100 * pd.concat(parts, axis=1)
    diagonal = results.means[results.means.kind == "in"].set_index(["target", "model"])
    table["Average", "F1"] = 100 * diagonal.f1
    return table.rename_axis(["Corpus", "Model"])


def class_finding(results: Results, model: str) -> Finding:
    """The scorer lists the positive class last."""
    if cells_of(results, model, "in").empty:
        return gap_finding(results, model)
    scores = _in_corpus_classes(results).xs(model, level="model").f1.unstack().dropna()
    if scores.empty:
        return Finding(f"No corpus has scores of {model} for every class.")
    labels = results.classes.label.unique()[::-1]
    names = [f"{label} {plural(results.task.example)}" for label in labels]
    means = (f"{percent(scores[k].mean())} F1 on {n}" for k, n in zip(labels, names, strict=True))
    positive = scores[labels[0]]
    hardest = f"{capitalised(names[0])} are hardest in {positive.idxmin()}"
    return Finding(
        f"In-corpus, {model} averages {listed(means)}.",
        f"{hardest}, at {percent(positive.min())}." if len(scores) > 1 else "",
    )


def ceiling_finding(results: Results, model: str) -> Finding:
    targets = results.targets.dropna(subset="annotated").set_index("target")
    shares = (targets.left_out / targets.annotated).fillna(0)
    lost, total = int(targets.left_out.sum()), int(targets.annotated.sum())
    sentence = f"Candidate pairs reach all {total:,} annotated relations in the test documents."
    if lost:
        sentence = (
            f"{lost:,} of the {total:,} annotated relations in the test documents are out of "
            f"the candidate pairs' reach. The recall ceiling is lowest in {shares.idxmax()}, at "
            f"{1 - shares.max():.0%}."
        )
    cells = cells_of(results, model, "in").reindex(columns=["positive_f1", "annotated_f1"]).dropna()
    concepts = list(targets.index[targets.by_concept.astype(bool)])
    return Finding(
        sentence,
        sentences(
            len(cells)
            and f"In-corpus, {model}'s positive-class F1 is {percent(cells.positive_f1.mean())} "
            f"among the candidates and {percent(cells.annotated_f1.mean())} against all annotated "
            "relations.",
            concepts
            and f"In {listed(concepts)} that counts each pair of concepts once in a document.",
        ),
    )


def ceiling_table(results: Results, model: str) -> pd.DataFrame:
    targets = results.targets.dropna(subset="annotated").set_index("target")
    scores = 100 * cells_of(results, model, "in").set_index("target").select_dtypes("number")
    table = {
        "Counted by": targets.by_concept.map({True: "concept pair", False: "mention pair"}),
        "Annotated": targets.annotated.astype(int),
        "No candidate": targets.left_out.astype(int),
        "Recall ceiling": 100 - 100 * targets.left_out / targets.annotated,
    }
    if "annotated_f1" in scores:  # else every score is against all of them already
        table |= {
            "F1 on candidates": scores.positive_f1,
            "P on all": scores.annotated_precision,
            "R on all": scores.annotated_recall,
            "F1 on all": scores.annotated_f1,
        }
    return pd.DataFrame(table, index=targets.index).rename_axis("Corpus")


def _type_finding(matrix: Matrix, model: str) -> Finding:
    cells = matrix.cells.dropna(subset="value")
    own = cells[cells.kind == "in"].set_index("target").value.rename("own")
    cells = cells[cells.kind == "out"].join(own, on="target", how="inner")
    if cells.empty:
        return Finding(f"{model} has no {matrix.name} both in-corpus and cross-corpus.")
    best = cells.loc[cells.value.idxmax()]
    return Finding(
        f"{model} scores {cells.own.mean():.1f} {matrix.name} in-corpus and "
        f"{cells.value.mean():.1f} cross-corpus.",
        f"Both means cover the same {counted(len(cells), 'cell')}. The best is from {best.source} "
        f"to {best.target}, at {best.value:.1f}.",
    )


def hardest_type(results: Results, model: str) -> Finding:
    if cells_of(results, model, "in").empty:
        return why_no_transfer(results)
    scores = _in_corpus_classes(results).xs(model, level="model").f1.dropna()
    best, worst = (
        f"{percent(scores[corpus, kind])} F1 on {kind} in {corpus}"
        for corpus, kind in (scores.idxmax(), scores.idxmin())
    )
    span = f"from {worst} to {best}" if len(scores) > 1 else best
    return Finding(f"In-corpus, {model} scores {span}.", why_no_transfer(results).sentence)


def type_table(results: Results) -> pd.DataFrame:
    """In-corpus scores on each corpus's own types: means over seeds or folds."""
    rows = _in_corpus_classes(results).swaplevel().sort_index(level=[0, 1], sort_remaining=False)
    table = 100 * rows[list(SCORE_NAMES)].rename(columns=SCORE_NAMES)
    table = table if results.task.relates_mentions else table.add_prefix("Strict ")
    support = {plural(results.task.positive).capitalize(): rows.support.round().astype(int)}
    return table.assign(**support).rename_axis(["Corpus", "Type", "Model"])


def unseen_finding(results: Results, model: str) -> Finding:
    cells = cells_of(results, model, "out").dropna(subset=["seen_recall", "unseen_recall"])
    where = "Cross-corpus"
    if cells.empty:
        cells = cells_of(results, model, "in").dropna(subset=["seen_recall", "unseen_recall"])
        where = "In-corpus"
    if cells.empty:
        return Finding(f"No cell of {model} has both seen and unseen mentions.")
    return Finding(
        f"{where}, {model} finds {percent(cells.seen_recall.mean())}% of the mentions that it saw "
        f"in training and {percent(cells.unseen_recall.mean())}% of the rest.",
        f"The rest are {(cells.unseen / cells.mentions).mean():.0%} of a cell's mentions. These "
        f"are means over the {counted(len(cells), 'cell')} with both kinds; a mention is seen if "
        "the same words, in any letter case, were a training mention.",
    )
