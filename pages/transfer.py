"""How much of each score survives on the other corpora."""

from bioshift.ui.curve import show_curve
from bioshift.ui.results import show_notes, show_view
from bioshift.ui.study_picker import pick_study
from bioshift.ui.transfer import views

results = pick_study("Transfer", prefer="transfer", only=True, also="curve")
if results.about.design.kind == "curve":
    show_curve(results)
else:
    show_view(views(results), "view", results)
show_notes(results)
