"""The examples behind a cell."""

from bioshift.ui.errors import views
from bioshift.ui.errors_cell import pick_case
from bioshift.ui.results import show_view
from bioshift.ui.study_picker import pick_study

case = pick_case(pick_study("Errors", prefer="transfer"))
show_view(views(case), "look", case)
