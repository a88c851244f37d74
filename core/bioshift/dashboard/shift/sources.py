"""The "Which source?" section of the Domain shift page."""

import streamlit as st

from bioshift.corpora import library
from bioshift.dashboard.controls import named_choice
from bioshift.dashboard.show import show_figure, show_table
from bioshift.dashboard.text import finding, plain
from bioshift.dashboard.view import choice
from bioshift.reporting.figures.sources import measure_figure
from bioshift.reporting.sections import sources
from bioshift.scoring.results import Results

FORMATS = {name.capitalize(): "%.3f" for name in sources.NAMES.values()}
FORMATS |= {"Mean rank": "%.2f", "Gap in mention distances": "%.1f"}
FORMATS |= {"ρ within targets": "%.2f", "p (Holm)": "%.3f"}


def show_sources(results: Results, model: str) -> None:
    is_live = results.about.origin == "live"
    if len(results.corpora) < 2 or not (is_live or results.means.distance.notna().any()):
        return
    st.subheader("Which source?")
    lead = st.container()
    imported = (entry.name for entry in library.entries() if entry.status == "stored" and is_live)
    targets = dict.fromkeys([*results.corpora, *imported])
    target = choice("For the target", targets, "for", width=260)
    with lead, st.spinner("Comparing the corpora's text. This is done once, and then kept."):
        nearest, trust = sources.nearest(results, model, target), sources.trust(results, model)
    with lead:
        finding(*nearest)
    table = sources.ranking_table(results, model, target)
    show_table(table, "Sources", formats=FORMATS, height="content")
    st.caption(plain(f"With each measure, less is nearer. {_missing(results, model, target)}"))
    finding(*trust)
    if (record := sources.track_record(results, model)).empty:
        return
    table = sources.record_table(results, model)
    show_table(table, "How well each measure predicted", formats=FORMATS, height="content")
    plots = st.expander("Each measure against the scores", key="measures", on_change="rerun")
    if plots.open:
        with plots:
            names = {key: sources.NAMES[key].capitalize() for key in record.index}
            measure = named_choice("Measure", names, "distance", buttons=True)
            show_figure(measure_figure(results, model, measure), f"{model} score by {measure}")


def _missing(results: Results, model: str, target: str) -> str:
    if results.about.origin != "live":
        return "The other measures need the corpora's text, which this study does not hold."
    has_vectors = results.means.distance[results.means.model == model].notna().any()
    is_outside = target not in results.corpora
    if has_vectors and is_outside and "centre" not in sources.ranking(results, model, target):
        return (
            "Centre distance needs the models to read this target: run bioshift sources "
            f"{results.about.id} --target {target} --model {model}"
        )
    return ""
