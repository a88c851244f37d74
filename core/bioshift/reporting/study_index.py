"""Every study that can be opened: the workspace's, packed ones, and the papers' tables."""

from collections.abc import Callable

from bioshift.errors import UserError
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
    """The results of the study with this id or name. The workspace's own come before packs."""
    if read_only := _read_only(name):
        return PUBLISHED[read_only]() if read_only in PUBLISHED else packs.results(read_only)
    return live.of_study(studies.load(name))


def open_plan(name: str) -> studies.StudyPlan:
    """The study with this id or name, for work that needs its runs or predictions."""
    if _read_only(name):
        raise UserError(
            f"{name} is read-only: it holds scores, but no predictions or models. `compare`, "
            "`report` and the dashboard can show it."
        )
    return studies.load(name)


def _read_only(name: str) -> str | None:
    """The id of the pack or paper that goes by this name."""
    if name in PUBLISHED or name in packs.files():
        return name
    try:
        studies.load(name)
    except UserError:
        opened = (about for about in packs.listed() if about.origin == "packed")
        return next((about.id for about in opened if name and about.design.name == name), None)
    return None
