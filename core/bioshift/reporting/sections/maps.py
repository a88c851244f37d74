"""The map of a model's context vectors."""

from collections.abc import Iterable, Iterator
from functools import partial

import pandas as pd

from bioshift.inspection.projection import METHODS
from bioshift.reporting.blocks import Block, Chart, Choice, Finding, Heading, Note, Widget
from bioshift.reporting.figures.shift import COLOURINGS, projection_figure
from bioshift.scoring.results import Results
from bioshift.stats.shift import separation

OTHER_MAPS = "Any map can be drawn in the workspace where a study was run."


def blocks(results: Results, model: str) -> Iterator[Block]:
    """A live study can compute any map. Any other has those that were packed with it."""
    measured = results.means[results.means.distance.notna() & (results.means.model == model)]
    held = results.points.reindex(columns=["model", "source", "method"]).drop_duplicates()
    held = held[held.model == model]
    if not (sources := list((measured if results.is_live else held).source.unique())):
        yield Note(
            "This study holds distances but no vectors, so it has no map of them."
            if results.about.origin == "published"
            else f"No map of {model} was included in this study. {OTHER_MAPS}"
        )
        return

    def of_source(source: str) -> Iterator[Block]:
        packed = set(held.method[held.source == source])
        methods = {key: name for key, name in METHODS.items() if results.is_live or key in packed}
        yield Choice("method", "Method", methods, partial(of_method, source), None, True, True)

    def of_method(source: str, method: str) -> Iterator[Block]:
        show = partial(_map, results, model, source, method)
        yield Choice("colour", "Colour by", COLOURINGS, show, buttons=True)

    yield Heading("Map of the context vectors")
    yield Choice("source", "Trained on", {name: name for name in sources}, of_source, every=True)
    if absent := sorted(set(measured.source) - set(sources)):
        yield Note(f"Not included: the maps from {', '.join(absent)}. {OTHER_MAPS}")


def _map(results: Results, model: str, source: str, method: str, colour: str) -> Iterable[Block]:
    def show(points: pd.DataFrame) -> Iterator[Block]:
        yield separation_finding(points, model, source)
        yield Chart(
            f"{METHODS[method]} of {model} from {source}",
            partial(projection_figure, points, results.corpora, colour),
            f"{len(points):,} points, each a {results.task.example} from a corpus's scored "
            "documents.",
        )

    if results.is_live:
        return [Widget("map", (model, source, method, show))]
    held = results.points
    return show(held[(held.model == model) & (held.source == source) & (held.method == method)])


def separation_finding(points: pd.DataFrame, model: str, source: str) -> Finding:
    caution = (
        "The map keeps neighbours together; its gaps and the sizes of its clusters mean little."
    )
    if not (found := separation(points)):
        return Finding(f"The context vectors that {model} gives {source}.", caution)
    return Finding(
        f"As {model} trained on {source} sees them, {found.share:.0%} of examples have their "
        "nearest neighbour in their own corpus. Well-mixed corpora would give "
        f"{found.if_mixed:.0%}.",
        f"{found.furthest} stands furthest apart ({found.its_share:.0%}). Neighbours are found "
        f"among the full vectors of other documents. {caution}",
    )
