"""The examples behind a cell."""

from bioshift.dashboard.errors.cell_picker import pick_case
from bioshift.dashboard.errors.views import views
from bioshift.dashboard.study_picker import pick_study
from bioshift.dashboard.view import named_choice

case = pick_case(pick_study("Errors", suits=lambda kind: kind.is_matrix))
offered = views(case)
titles = {name: title for name, (title, _) in offered.items()}
_, show = offered[named_choice("View", titles, "look", buttons=True, label_visibility="collapsed")]
show(case)
