"""Every section that a page or report can have. A study's kind says which page shows which."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bioshift.reporting.blocks import Block, Widget
from bioshift.reporting.sections import (
    breakdown,
    compare,
    confusion,
    curve,
    domains,
    matrix,
    printed,
    ranking,
    raw_text,
    shift,
)
from bioshift.scoring.results import Results


class Section(NamedTuple):
    title: str
    blocks: Callable[[Results], Iterable[Block]]
    applies: Callable[[Results], bool] = lambda results: True


SECTIONS = {
    "matrix": Section("Matrix", matrix.scores),
    "drop": Section("Drop", matrix.drops, ranking.is_ranked),
    "ranking": Section("Ranking", ranking.blocks, ranking.is_ranked),
    "questions": Section("Research questions", domains.blocks, ranking.is_ranked),
    "raw": Section("From raw text", raw_text.blocks, raw_text.applies),
    "confusion": Section("Confusion", confusion.blocks, confusion.applies),
    "classes": Section("Classes", breakdown.classes, breakdown.has_classes),
    "annotated": Section("Recall ceiling", breakdown.ceiling, breakdown.has_ceiling),
    "types": Section("Types", breakdown.types, breakdown.has_types),
    "unseen": Section("Unseen mentions", breakdown.unseen, breakdown.has_unseen),
    "mapping": Section(
        "Type mapping",
        lambda results: [Widget("type mapping")],
        lambda results: results.task.maps_types and results.is_live,
    ),
    "breakdown": Section("Behind the scores", breakdown.of_folds, breakdown.has_rows),
    "shift": Section("Domain shift", shift.blocks),
    "compare": Section("Compare models", compare.blocks),
    "scores": Section("Scores", compare.score_table),
    "curve": Section("Learning curve", curve.blocks),
    "printed": Section(printed.TITLE, printed.blocks, printed.applies),
}


def of_page(results: Results, page: str) -> dict[str, Section]:
    """By name, the page's sections that these results have something for."""
    names = results.kind.pages.get(page, ())
    return {name: SECTIONS[name] for name in names if SECTIONS[name].applies(results)}


def of_study(results: Results) -> dict[str, Section]:
    """By name, the sections of all the study's pages but the Overview."""
    pages = (page for page in results.kind.pages if page != "overview")
    return {k: v for page in pages for k, v in of_page(results, page).items()}
