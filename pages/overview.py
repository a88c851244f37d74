"""The chosen study's findings in plain sentences, and what to do next."""

from functools import partial

from bioshift.dashboard.overview.content import introduction, next_steps
from bioshift.dashboard.renderer import draw
from bioshift.dashboard.study_picker import pick_study
from bioshift.reporting import caveats, overview
from bioshift.reporting.blocks import Note
from bioshift.wording import sentences

results = pick_study("Overview")
introduction(results)
draw(overview.blocks(results), {"next steps": partial(next_steps, results)})
draw([Note(overview.scope(results)), Note(sentences(*caveats.notes(results)))])
