"""Every study that can be opened: those in the workspace, and the papers' printed tables."""

from collections.abc import Callable

from bioshift.analysis import live, published_entities, published_relations
from bioshift.analysis.results import About, Results
from bioshift.studies import study as studies

# Listing the shelf calls these, so they must be quick.
PUBLISHED: dict[str, Callable[[], Results]] = {
    published_relations.ABOUT.id: published_relations.results,
    published_entities.ABOUT.id: published_entities.results,
}


def available() -> list[About]:
    """The workspace's studies, newest first, then the papers'. Computes no score."""
    return [*map(live.about, studies.stored()), *(make().about for make in PUBLISHED.values())]


def open_results(name: str) -> Results:
    """By id, or by a study's name."""
    return PUBLISHED[name]() if name in PUBLISHED else live.of_study(studies.load(name))
