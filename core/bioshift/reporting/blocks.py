"""All that the pages say of a study, as findings, figures and tables with no page around them."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from bioshift.inspection import points
from bioshift.inspection.projection import METHODS
from bioshift.reporting.compare import tables as compared
from bioshift.reporting.compare.comparison import Comparison, compare, natural_reference
from bioshift.reporting.compare.opening import as_first_shown
from bioshift.reporting.figures.comparison import difference_figure, score_figure
from bioshift.reporting.figures.critical_difference import critical_difference_figure
from bioshift.reporting.figures.curve import curve_figure
from bioshift.reporting.figures.matrix import matrix_figure, matrix_key
from bioshift.reporting.figures.shift import correlation_figure, distances_figure, projection_figure
from bioshift.reporting.figures.transfer import domain_figure, ranking_figure, unseen_figure
from bioshift.reporting.findings import Finding, sentences
from bioshift.reporting.published import published_entities, published_relations
from bioshift.reporting.sections import breakdown, curve, domains, matrices, shift, transfer
from bioshift.reporting.sections import transfer_tables as tables
from bioshift.scoring.results import Results
from bioshift.stats.ranks import nemenyi_finding

MOST_ROWS_DRAWN = 120
PRINTED = "Printed and recomputed"


class Chart(NamedTuple):
    name: str
    figure: go.Figure
    caption: str = ""


class Table(NamedTuple):
    name: str
    rows: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, str] | None = None


class Choice(NamedTuple):
    """The reader sees one option at a time, at first the first."""

    label: str
    options: "dict[str, list[Block]]"


Block: TypeAlias = Finding | Chart | Table | Choice | str  # a string is a note


def sections(results: Results) -> dict[str, list[Block]]:
    """By heading. A section that these results have nothing for is left out."""
    if results.about.design.kind == "curve":
        return {"Learning curve": [_by_model(results, lambda model: _curve(results, model))]}
    is_transfer = results.about.design.kind == "transfer"
    found = {
        "Transfer": _transfer(results) if is_transfer else (),
        "Ranking": _ranking(results) if is_transfer else (),
        "Text domains": _domains(results) if is_transfer else (),
        "Domain shift": _shift(results) if is_transfer else (),
        "Models in domain": _comparison(comparison_of(results)),
        "Behind the scores": _breakdown(results) if not results.classes.empty else (),
        PRINTED: printed(results),
    }
    return {title: kept for title, blocks in found.items() if (kept := list(blocks))}


def comparison_of(results: Results) -> Comparison:
    scores = as_first_shown(results)
    return compare(scores, natural_reference(scores))


def _by_model(results: Results, blocks: Callable[[str], list[Block]]) -> Choice:
    models = dict.fromkeys([transfer.leading_model(results), *results.models])
    return Choice("Model", {model: blocks(model) for model in models})


def _matrix(matrix: matrices.Matrix, model: str) -> Chart:
    return Chart(f"{model} {matrix.name}", matrix_figure(matrix), matrix_key(matrix))


def _transfer(results: Results) -> Iterator[Block]:
    def of_model(model: str) -> list[Block]:
        blocks: list[Block] = [transfer.survival(results, model)]
        blocks.append(_matrix(matrices.score_matrix(results, model), model))
        if transfer.cells_of(results, model, "out")["drop"].notna().any():
            blocks.append(transfer.drop(results, model))
            blocks.append(_matrix(matrices.score_matrix(results, model, "drop"), model))
        blocks += filter(None, [transfer.pooling(results, model)])
        return [*blocks, Table(f"The cells of {model} in full", tables.cell_table(results, model))]

    yield _by_model(results, of_model)
    yield Table(
        f"Every model's {results.measure}", tables.source_table(results), tables.SOURCE_NOTE
    )


def _curve(results: Results, model: str) -> list[Block]:
    chart = Chart(f"{model} learning curve", curve_figure(results, model))
    table = Table(f"The points of {model} in full", curve.points_table(results, model))
    return [curve.meeting(results, model), chart, table]


def _ranking(results: Results) -> Iterator[Block]:
    if not transfer.ranking(results).empty:
        yield transfer.best_model(results)
        yield Chart("Ranking", ranking_figure(results), transfer.flattered(results))
        yield Table("Ranking", tables.ranking_table(results))


def _domains(results: Results) -> Iterator[Block]:
    if not transfer.ranking(results).empty:
        yield domains.same_domain(results)
        yield Chart("Text domains", domain_figure(results))
        yield Table("Each model, by what changes", domains.domain_table(results))


def _shift(results: Results) -> Iterator[Block]:
    def of_model(model: str) -> list[Block]:
        dots = "Each dot is a cell. Open dots are in-domain."
        rows = "Each row is measured in the space of the model trained on it."
        return [
            shift.distance_and_score(results, model),
            Chart(f"{model} F1 and distance", correlation_figure(results, model), dots),
            Chart(f"{model} distances", distances_figure(results, model), rows),
            *_maps(results, model),
        ]

    if models := shift.models_with_vectors(results):
        yield Choice("Model", {model: of_model(model) for model in models})
        formats = {name: "%.3f" for name in shift.CORRELATION_COLUMNS if name[0] in "ρp"}
        yield Table("Every model's correlations", shift.correlation_table(results), "", formats)


def _maps(results: Results, model: str) -> Iterator[Block]:
    held = results.points
    if held.empty or model not in set(held.model):
        if results.about.origin != "published":
            yield f"No map of the context vectors of {model} was included."
        return
    options: dict[str, list[Block]] = {}
    for (source, method), table in held[held.model == model].groupby(
        ["source", "method"], sort=False
    ):
        name = f"{METHODS[method]} of {model} from {source}"
        chart = Chart(name, projection_figure(table, results.corpora))
        options[name] = [points.separation(table, model, source), chart]
    yield Choice("Map", options)


def _comparison(comparison: Comparison) -> Iterator[Block]:
    scores, advice = comparison.scores, comparison.advice
    if not scores.models:
        return
    yield Finding(advice.headline, sentences(*advice.evidence, advice.cost or ""))
    yield Chart(scores.measure, score_figure(scores), sentences(*comparison.notes))
    yield Table(f"In-domain {scores.measure}", compared.score_table(scores))
    if len(across := comparison.pairs) and not scores.only_folds:
        yield Finding(f"Across corpora: {compared.tally(across)}", comparison.power_warning or "")
        yield from _pairs(comparison, across, "Differences", compared.pairs_method(comparison))
    if len(within := comparison.fold_pairs):
        scope = "Each verdict holds for its own corpus, and says nothing of a new one."
        yield Finding(f"Fold by fold: {compared.tally(within)}", scope)
        method = compared.fold_pairs_method(comparison)
        yield from _pairs(comparison, within, "Fold differences", method)
    if ranking := comparison.ranking:
        yield Finding(comparison.friedman_finding, nemenyi_finding(ranking))
        bars = "A bar joins models that Nemenyi's test does not separate."
        yield Chart("Critical difference", critical_difference_figure(ranking), bars)
    if comparison.domains["p"].notna().any():
        yield Table("Within each text domain", compared.domain_table(comparison.domains))
    if advice.adaptation:
        yield Finding(advice.adaptation[0], sentences(*advice.adaptation[1:]))


def _pairs(comparison: Comparison, tests: pd.DataFrame, name: str, method: str) -> Iterator[Block]:
    measure = comparison.scores.measure
    if len(tests) <= MOST_ROWS_DRAWN:
        yield Chart(name, difference_figure(tests, comparison.margin, measure))
    yield Table(f"{name} in {measure}", compared.pair_table(tests), method)


def _breakdown(results: Results) -> Iterator[Block]:
    is_transfer, model = results.about.design.kind == "transfer", transfer.leading_model(results)
    if results.comparable("in").empty:
        return
    if results.task == "entities":
        yield breakdown.unseen_mentions(results, model)
        if is_transfer:
            yield Chart(f"{model} seen and unseen", unseen_figure(results, model))
        yield Table("In-domain scores by type", breakdown.type_table(results), "In percent.")
        return
    yield breakdown.weaker_class(results, model)
    note = "Precision (P), recall (R) and F1 in percent."
    yield Table("In-domain scores by class", breakdown.class_table(results), note)
    if is_transfer and "annotated" in results.targets:
        yield breakdown.left_out(results, model)
        yield Table("Left-out relations", breakdown.left_out_table(results, model), note)


def printed(results: Results) -> tuple[Finding, Table] | tuple[()]:
    """For a paper's own study: the figures in its text, beside those that its tables give."""
    formats = {"Printed": "%.4g", "Recomputed": "%.4g"}
    if results.about.id == published_relations.ABOUT.id:
        return tables.PRINTED_FINDING, Table(PRINTED, tables.printed_and_recomputed(), "", formats)
    if results.about.id == published_entities.ABOUT.id:
        rows = published_entities.printed_and_recomputed().rename(columns=str.capitalize)
        table = Table(PRINTED, rows, "", formats | {"Printed": "%.4f"})
        return Finding(published_entities.PRINTED_FINDING), table
    return ()


def flattened(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Choice):
            for option in block.options.values():
                yield from flattened(option)
        else:
            yield block
