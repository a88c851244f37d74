"""What several sections say or offer."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from bioshift.reporting.blocks import Block, Chart, Choice, Finding
from bioshift.reporting.figures.matrix import matrix_figure, matrix_key
from bioshift.reporting.matrices import Matrix
from bioshift.scoring.results import Results
from bioshift.stats import transfer
from bioshift.wording import counted, listed, sentences


def by_model(
    results: Results,
    show: Callable[[str], Iterable[Block]],
    models: Sequence[str] = (),
    default: str | None = None,
) -> Choice:
    """A choice among `models`, or else among all, with the best cross-corpus as the default."""
    baseline = results.about.baseline
    names = {m: f"{m} (baseline)" if m == baseline else m for m in models or results.models}
    default = default or (None if models else transfer.leading_model(results))
    return Choice("model", "Model", names, show, default, every=True)


def matrix_chart(matrix: Matrix, model: str) -> Chart:
    figure = partial(matrix_figure, matrix)
    return Chart(f"{model} {matrix.name}", figure, matrix_key(matrix), matrix.with_baselines)


def why_no_transfer(results: Results) -> Finding:
    if len(results.corpora) < 2:
        return Finding("One corpus shows nothing about transfer. Add a second to the study.")
    reasons = results.means.reason[(results.means.kind == "out") & results.means.f1.isna()]
    causes = listed(list(reasons.unique())) or "a model has none"
    return Finding(f"No cell between two corpora can be compared: {causes}.")


def provisional(results: Results) -> str:
    return "The study is unfinished, so this can change." if results.unfinished else ""


def recipe_note(results: Results, model: str) -> str:
    """A recipe's scores must not be taken for what its network learned from the source."""
    note = transfer.recipe_of(results, model).notes.get(results.task.name, "")
    if not (note and results.task.relates_mentions):
        return note
    alike, targets = transfer.indifferent_targets(results, model)
    return sentences(
        note,
        alike > targets / 2
        and f"The rules do most of the work: on {alike} of {counted(targets, 'target')}, the "
        "choice of source moves the score by under a point.",
    )


def basis(results: Results) -> str:
    """Ends a clause on a relation score, which must say where its mentions came from."""
    is_raw = results.task.scorer.metrics[results.lead].needs_entities  # its name says so
    return ", from gold entities" if results.task.relates_mentions and not is_raw else ""
