"""How much of each score survives on the other corpora."""

from bioshift.ui.results import named_choice, show_notes
from bioshift.ui.study_picker import pick_study
from bioshift.ui.transfer import views

results = pick_study("Transfer", prefer="transfer", only=True)
offered = views(results)
titles = {key: title for key, (title, _) in offered.items()}
_, show = offered[named_choice("View", titles, "view", buttons=True, label_visibility="collapsed")]
show(results)
show_notes(results)
