"""What every kind of study in `KINDS` must do."""

from dataclasses import fields, replace
from pathlib import Path

import pandas as pd
import pytest

from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.reporting.overview import QUESTIONS
from bioshift.reporting.sections import SECTIONS
from bioshift.studies.design import Design
from bioshift.studies.kinds import KINDS
from bioshift.studies.plan import plan
from bioshift.studies.runs import Cell
from bioshift.tasks import TASKS
from bioshift.tasks.examples import of_subset

PAGES = {page.stem for page in (Path(__file__).parents[2] / "pages").glob("*.py")}
# A value other than the default, for each setting that only some kinds take.
SETTINGS = {"pooled": True, "score_on": "dev", "sizes": (5, 20), "folds": 3, "targets": ("posts",)}


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]


def design_of(kind, task, **settings):
    corpora = ("abstracts", "notes")
    return Design(kind.name, task, corpora, (TASKS[task].baseline,), **settings)


def designs(kind, task):
    """The default one, and one with each of the kind's own settings."""
    changes = [{}, *({name: SETTINGS[name]} for name in kind.settings)]
    return [design_of(kind, task, **change) for change in changes]


def test_it_names_only_what_exists(kind):
    assert KINDS[kind.name] is kind
    assert set(kind.pages) <= PAGES
    assert {kind.summary}.union(*kind.pages.values()) <= set(SECTIONS)
    assert kind.answers and set(kind.answers) <= set(QUESTIONS)
    assert set(kind.settings) <= {field.name for field in fields(Design)}
    assert set(kind.keys) <= set(Cell.__struct_fields__)


def test_every_section_and_question_is_some_kinds():
    shown = {name for k in KINDS.values() for page in k.pages.values() for name in page}
    assert shown | {kind.summary for kind in KINDS.values()} == set(SECTIONS)
    assert {name for kind in KINDS.values() for name in kind.answers} == set(QUESTIONS)


@pytest.mark.parametrize("task", TASKS)
def test_no_slot_scores_a_document_that_it_trains_on(kind, task):
    def documents(subset):
        return {(subset.corpus, index) for index in of_subset(TASKS[task], subset)[1]}

    for design in designs(kind, task):
        slots = list(kind.slots(design, {name: library.info(name) for name in design.all_corpora}))
        assert slots
        for slot in slots:
            trained_on = set().union(*map(documents, slot.sources))
            scored = set().union(*map(documents, slot.targets.values()))
            assert trained_on and scored and trained_on.isdisjoint(scored), slot


@pytest.mark.parametrize("task", TASKS)
def test_its_keys_tell_its_cells_apart_and_its_settings_its_studies(kind, task):
    studies = [plan(replace(design, seeds=2)) for design in designs(kind, task)]
    assert len({study.id for study in studies}) == len(studies)
    for study in studies:
        keys = ("model", "source", "target", "seed", *kind.keys)
        cells = pd.DataFrame([{key: getattr(c, key) for key in keys} for c in study.cells])
        assert not cells.duplicated().any()
        assert kind.method(study.design, cells).endswith(".")


@pytest.mark.parametrize("name", ["pooled", "score_on", "sizes", "targets"])
def test_a_setting_of_another_kind_is_refused(kind, name):
    design = design_of(kind, Design.task, **{name: SETTINGS[name]})
    if name in kind.settings:
        kind.check(design)
    else:
        with pytest.raises(UserError):
            kind.check(design)
