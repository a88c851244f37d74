"""How much of each score survives on the other corpora."""

from bioshift.dashboard.controls import show_notes, show_view
from bioshift.dashboard.study_picker import pick_study
from bioshift.dashboard.transfer.curve import show_curve
from bioshift.dashboard.transfer.views import views

results = pick_study("Transfer", prefer="transfer", only=True, also="curve")
if results.about.design.kind == "curve":
    show_curve(results)
else:
    show_view(views(results), "view", results)
show_notes(results)
