"""For a paper's own study: the figures in its text, beside those that its tables give."""

from collections.abc import Iterator

from bioshift.reporting.blocks import Block, Table
from bioshift.reporting.published import entities_paper, relations_paper
from bioshift.scoring.results import Results

TITLE = "Printed and recomputed"
PAPERS = {paper.ABOUT.id: paper for paper in (relations_paper, entities_paper)}


def applies(results: Results) -> bool:
    return results.about.id in PAPERS


def blocks(results: Results) -> Iterator[Block]:
    paper = PAPERS[results.about.id]
    yield paper.PRINTED_FINDING
    caption = "Recomputed from all the printed cells."
    yield Table(TITLE, paper.printed_and_recomputed, caption, paper.PRINTED_FORMATS)
