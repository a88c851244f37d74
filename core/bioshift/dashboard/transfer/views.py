"""The views of the Transfer page."""

from collections.abc import Callable

import streamlit as st

from bioshift.dashboard.controls import (
    controls,
    named_choice,
    pick_model,
    show_matrix,
    show_printed,
    show_warnings,
    table_on_demand,
)
from bioshift.dashboard.errors.cell_picker import link_to_examples
from bioshift.dashboard.show import show_figure, show_table
from bioshift.dashboard.text import finding, plain
from bioshift.dashboard.transfer.type_mapping import edit_type_mapping
from bioshift.dashboard.view import choice
from bioshift.reporting.figures.transfer import domain_figure, ranking_figure, unseen_figure
from bioshift.reporting.findings import sentences
from bioshift.reporting.published import published_relations
from bioshift.reporting.sections import breakdown, domains, matrices, transfer
from bioshift.reporting.sections import transfer_tables as tables
from bioshift.scoring.results import Results

RANKING_NOTE = (
    "Intervals resample the test documents, and allow for the spread of any seeds. "
    "Those of the gaps are paired, and hold for all pairs of models at once."
)


def views(results: Results) -> dict[str, tuple[str, Callable[[Results], None]]]:
    """Those that these results have something for, by their name in the URL."""
    entities, is_scored = results.task == "entities", results.cells.f1.notna().any()
    is_ranked = not transfer.ranking(results).empty
    has_own = not results.comparable("in").empty
    offered = {
        "matrix": ("Matrix", _matrix, True),
        "drop": ("Drop", _drop, is_ranked),
        "ranking": ("Ranking", _ranking, is_ranked),
        "questions": ("Research questions", _questions, is_ranked),
        "classes": ("Classes", _classes, not entities and has_own),
        "annotated": (
            "Left-out relations",
            _annotated,
            is_scored and "annotated" in results.targets,
        ),
        "types": ("Types", _types, entities and is_scored),
        "unseen": ("Unseen mentions", _unseen, entities and is_scored),
        "mapping": ("Type mapping", edit_type_mapping, entities and results.about.origin == "live"),
        "printed": (
            "Printed and recomputed",
            show_printed,
            results.about == published_relations.ABOUT,
        ),
    }
    return {key: (title, show) for key, (title, show, applies) in offered.items() if applies}


def _model(results: Results) -> str:
    return pick_model(results, results.models, transfer.leading_model(results))


def _matrix(results: Results) -> None:
    lead = st.container()
    with controls():
        model, scores = _model(results), matrices.scores_of(results)
        score = named_choice("Score", scores, "measure", width=320) if len(scores) > 1 else "f1"
    with lead:
        finding(*transfer.survival(results, model))
    show_matrix(matrices.score_matrix(results, model, score), model)
    link_to_examples(results, model)
    show_warnings(results, model)
    if pooling := transfer.pooling(results, model):
        finding(*pooling)
    title = f"Every model's {results.measure}"
    table_on_demand(title, lambda: tables.source_table(results), tables.SOURCE_NOTE)
    table_on_demand("This model's cells in full", lambda: tables.cell_table(results, model))


def _drop(results: Results) -> None:
    lead = st.container()
    with controls():
        model = _model(results)
        origins = {"drop": "The target's own model", "row_drop": "The source's score (the paper's)"}
        score = named_choice("Measured from", origins, "from", buttons=True)
    with lead:
        finding(*transfer.drop(results, model, score))
    show_matrix(matrices.score_matrix(results, model, score), model)
    show_warnings(results, model)
    table_on_demand(
        "Both drops, for every model", lambda: tables.source_table(results), tables.SOURCE_NOTE
    )


def _ranking(results: Results) -> None:
    finding(*transfer.best_model(results))
    show_figure(ranking_figure(results), "Ranking")
    show_table(tables.ranking_table(results), "Ranking", height="content")
    st.caption(
        plain(sentences(RANKING_NOTE * (len(results.gaps) > 0), transfer.flattered(results)))
    )
    show_warnings(results)


def _questions(results: Results) -> None:
    st.subheader(domains.OVERESTIMATE)
    finding(*domains.overestimate(results))
    st.subheader(domains.SAME_DOMAIN)
    finding(*domains.same_domain(results))
    show_figure(domain_figure(results), "Text domains")
    table_on_demand("Each model, by what changes", lambda: domains.domain_table(results))


def _classes(results: Results) -> None:
    finding(*breakdown.weaker_class(results, transfer.leading_model(results)))
    show_table(breakdown.class_table(results), "In-domain scores by class", height="content")
    st.caption("In-domain precision (P), recall (R) and F1 in percent, averaged over seeds.")


def _annotated(results: Results) -> None:
    lead = st.container()
    model = _model(results)
    with lead:
        finding(*breakdown.left_out(results, model))
    show_table(breakdown.left_out_table(results, model), "Left-out relations", height="content")
    st.caption("In-domain precision (P), recall (R) and F1 of the related class, in percent.")
    if "annotated_f1" in matrices.scores_of(results):
        show_matrix(matrices.score_matrix(results, model, "annotated_f1"), model)


def _types(results: Results) -> None:
    lead = st.container()
    with controls():
        model, types = _model(results), matrices.shared_types(results)
        shared = choice("Shared type", types, "type", width=260) if types else None
    with lead:
        finding(
            *(
                breakdown.type_transfer(results, model, shared)
                if shared
                else transfer.why_no_transfer(results)
            )
        )
    if shared:
        show_matrix(matrices.type_matrix(results, model, shared), model)
    table_on_demand("In domain, on each corpus's own types", lambda: breakdown.type_table(results))


def _unseen(results: Results) -> None:
    lead = st.container()
    model = _model(results)
    with lead:
        finding(*breakdown.unseen_mentions(results, model))
    show_figure(unseen_figure(results, model), f"{model} seen and unseen")
    table_on_demand("This model's cells in full", lambda: tables.cell_table(results, model))
