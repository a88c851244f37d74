"""The choice of a cell, which stays in the URL, and the link that opens it on the Errors page."""

import streamlit as st

from bioshift.corpora.model import POOL
from bioshift.dashboard.text import finding
from bioshift.dashboard.view import arrow_link, choice, controls, named_choice, read_only
from bioshift.inspection import cases
from bioshift.reporting.matrices import POOL_ROW
from bioshift.reporting.sections.common import by_model
from bioshift.scoring.results import Results
from bioshift.studies import study as studies
from bioshift.studies.runs import Cell

ORIGINS = {
    "published": "A paper's printed table",
    "shipped": "A shipped study",
    "packed": "A packed study",
}


def pick_case(results: Results) -> cases.Case:
    """Draw the pickers of a cell and return it, or end the page if it has no examples to show."""
    if not results.is_live:
        kind = ORIGINS[results.about.origin]
        finding(
            f"{kind} holds scores but no documents or predictions, so it has no examples to show.",
            "A study that was run in this workspace has them.",
        )
        if not read_only():
            st.page_link(
                "pages/studies.py",
                label="Launch a study",
                icon=":material/science:",
                query_params={"show": "new"},
            )
        st.stop()
    study = studies.load(results.about.id)
    with controls():
        models = by_model(results, lambda model: ())
        model = named_choice("Model", models.options, "model", default=models.default, width=280)
        cell = _narrowed([cell for cell in study.cells if cell.model == model])
    if reason := results.cells.reason.iloc[study.cells.index(cell)]:
        finding(f"This cell has no examples to show: {reason}.", "Choose another cell above.")
        st.stop()
    return cases.open_case(study, cell)


def link_to_examples(results: Results, model: str) -> None:
    if not results.is_live:
        return
    cells = [cell for cell in studies.load(results.about.id).cells if cell.model == model]
    with controls():
        cell = _narrowed([cell for cell in cells if not cell.seed])
        view = {"study": results.about.id, "model": model}
        view |= {"source": cell.source, "target": cell.target}
        view |= {} if cell.labelled is None else {"labelled": str(cell.labelled)}
        arrow_link("See this cell's examples", "errors", view)


def _narrowed(cells: list[Cell]) -> Cell:
    """One widget for each way in which the cells differ. The default is cross-corpus."""
    sources = {cell.source: POOL_ROW if cell.source == POOL else cell.source for cell in cells}
    source = named_choice("Trained on", sources, "source", width=220)
    cells = [cell for cell in cells if cell.source == source]
    targets = list(dict.fromkeys(cell.target for cell in cells))
    elsewhere = next((name for name in targets if name != source), None)
    target = choice("Tested on", targets, "target", default=elsewhere, width=220)
    cells = [cell for cell in cells if cell.target == target]
    for key, title in (("labelled", "Target documents"), ("fold", "Fold"), ("seed", "Seed")):
        if len(values := dict.fromkeys(getattr(cell, key) for cell in cells)) > 1:
            names = {value: str(value + (key == "fold")) for value in values}
            value = choice(title, values, key, format_func=names.__getitem__, width=140)
            cells = [cell for cell in cells if getattr(cell, key) == value]
    return cells[0]
