"""How far each score falls on the other corpora."""

from functools import partial

from bioshift.dashboard.errors.cell_picker import link_to_examples
from bioshift.dashboard.renderer import Widgets, draw_page
from bioshift.dashboard.study_picker import pick_study
from bioshift.dashboard.transfer.type_mapping import edit_type_mapping

results = pick_study("Transfer", "transfer")
widgets: Widgets = {
    "examples link": partial(link_to_examples, results),
    "type mapping": partial(edit_type_mapping, results),
}
draw_page(results, "transfer", widgets)
