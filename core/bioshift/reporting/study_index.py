"""Every study that can be opened: the workspace's, packed ones, and the papers' tables."""

from collections.abc import Callable

from bioshift.reporting.published import entities_paper, relations_paper
from bioshift.reporting.sharing import packs
from bioshift.scoring import live
from bioshift.scoring.results import About, Results
from bioshift.studies import study as studies

# Listing the studies calls these, so they must be quick.
PUBLISHED: dict[str, Callable[[], Results]] = {
    relations_paper.ABOUT.id: relations_paper.results,
    entities_paper.ABOUT.id: entities_paper.results,
}


def available() -> list[About]:
    """The workspace's studies, newest first, then packs, then the papers'. Computes no score."""
    papers = (make().about for make in PUBLISHED.values())
    return [*map(live.about, studies.stored()), *packs.listed(), *papers]


def open_results(name: str) -> Results:
    """The results of the study with this id or name."""
    if name in packs.files():
        return packs.results(name)
    return PUBLISHED[name]() if name in PUBLISHED else live.of_study(studies.load(name))
