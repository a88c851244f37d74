"""Every study that can be opened: the workspace's, packed ones, and the papers' tables."""

from collections.abc import Callable

from bioshift.reporting.published import published_entities, published_relations
from bioshift.reporting.sharing import packs
from bioshift.scoring import live
from bioshift.scoring.results import About, Results
from bioshift.studies import study as studies

# Listing the shelf calls these, so they must be quick.
PUBLISHED: dict[str, Callable[[], Results]] = {
    published_relations.ABOUT.id: published_relations.results,
    published_entities.ABOUT.id: published_entities.results,
}


def available() -> list[About]:
    """The workspace's studies, newest first, then packs, then the papers'. Computes no score."""
    papers = (make().about for make in PUBLISHED.values())
    return [*map(live.about, studies.stored()), *packs.listed(), *papers]


def open_results(name: str) -> Results:
    """By id, or by a study's name."""
    if name in packs.files():
        return packs.results(name)
    return PUBLISHED[name]() if name in PUBLISHED else live.of_study(studies.load(name))
