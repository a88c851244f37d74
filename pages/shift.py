"""Why scores fall: how far apart a model puts the corpora."""

from functools import partial

from bioshift.dashboard.renderer import draw_page
from bioshift.dashboard.shift.maps import live_map, without_hidden_text
from bioshift.dashboard.study_picker import pick_study

results = pick_study("Domain shift", "shift")
draw_page(without_hidden_text(results), "shift", {"map": partial(live_map, results)})
