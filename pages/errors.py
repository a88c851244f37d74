"""The examples behind a cell."""

from bioshift.dashboard.controls import show_view
from bioshift.dashboard.errors.cell_picker import pick_case
from bioshift.dashboard.errors.views import views
from bioshift.dashboard.study_picker import pick_study

case = pick_case(pick_study("Errors", prefer="transfer"))
show_view(views(case), "look", case)
