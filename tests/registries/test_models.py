"""What every model in `SPECS` must do, on each of its tasks and under each recipe that applies."""

import subprocess
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
import tiny_checkpoints

from bioshift.corpora import library
from bioshift.models import specs
from bioshift.models.base import Model
from bioshift.models.network import Network
from bioshift.models.recipes import RECIPES, STANDARD
from bioshift.models.specs import SPECS
from bioshift.storage import store
from bioshift.studies import status
from bioshift.studies.corrections import CORRECTIONS
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.runs import Run
from bioshift.tasks import TASKS
from bioshift.tasks.examples import Examples, of_subset
from bioshift.worker import evaluate, trained
from bioshift.worker.machine import Machine

CASES = [
    (spec.name, task, recipe.name)
    for spec in SPECS.values()
    for task in spec.classes
    for recipe in RECIPES.values()
    if recipe is STANDARD or (spec.is_pretrained and recipe.applies(task, spec.is_encoder))
]
CPU = Machine("cpu")


class Fitted(NamedTuple):
    run: Run
    trained: trained.Trained
    test: Examples


def train(run):
    """Afresh: no epoch of an earlier training is left to resume from."""
    status.write_progress(run.id, status.Progress())
    try:
        return trained.train(run, CPU, lambda *_: None)
    finally:
        status.clear_scratch(run.id)


def answers(model, data):
    """Context vectors too, since an untrained tagger's tags could agree by chance."""
    output = model.predict(data, with_vectors=True)
    return [part.tolist() for part in output if part is not None]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    dropout = {"hidden_dropout_prob": 0.1, "attention_probs_dropout_prob": 0.1}
    tiny_checkpoints.build(folder, num_hidden_layers=4, max_position_embeddings=130, **dropout)
    return str(folder)


@pytest.fixture(scope="module", params=CASES, ids=" ".join)
def fitted(request, encoder, _one_workspace):
    name, task, recipe = request.param
    model = encoder if SPECS[name].is_encoder else name
    small = {"epochs": 1, "max_train": 40, "max_test": 20, "vectors": encoder}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOSHIFT_HOME", str(_one_workspace))
        study = plan(Design("transfer", task, ("notes",), (model,), recipe=recipe, **small))
        cell = study.cells[-1]
        run = study.runs[cell.run]
        assert (run.spec.name, run.task, run.recipe) == request.param
        return Fitted(run, train(run), of_subset(TASKS[task], cell.subset)[0])


@pytest.mark.parametrize("name", SPECS)
def test_a_spec_names_only_what_exists(name):
    spec = SPECS[name]
    assert spec.name == name and spec.description
    assert set(spec.exports) <= set(spec.classes) <= set(TASKS)
    assert set(spec.corrections) <= set(CORRECTIONS)
    assert set(spec.arguments) <= set(specs.ARGUMENTS)
    for task in spec.classes:
        bases = spec.load(task).__mro__
        assert (Model in bases) != (Network in bases)
        assert spec.defaults or Network not in bases
        for paper in (False, True) if spec.defaults else ():
            assert min(spec.defaults(task, paper, 768)) > 0


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_is_described_and_applies_to_some_model(name):
    recipe = RECIPES[name]
    assert recipe.name == name and (recipe.description or recipe is STANDARD)
    assert set(recipe.notes) <= set(recipe.adapters) <= set(TASKS)
    assert name in {recipe for _, _, recipe in CASES}


@pytest.mark.slow
def test_the_registries_import_no_torch():
    code = (
        "import sys, bioshift.models.specs, bioshift.studies.plan\n"
        "print(*{'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_it_answers_for_each_example(fitted):
    task, data = TASKS[fitted.run.task], fitted.test
    table, output = evaluate.predict(task, fitted.trained, data, with_vectors=True)
    assert len(output.values) == len(task.constant(data, False))
    assert np.isfinite(output.values).all()
    assert output.vectors is None or output.vectors.shape[0] == len(data)
    assert set(table.document) <= set(data.table.document)


def test_it_reads_no_test_label(fitted):
    model, blind = fitted.trained.model, TASKS[fitted.run.task].unlabelled(fitted.test)
    assert answers(model, blind) == answers(model, fitted.test)


def test_a_seed_decides_it(fitted):
    expected = answers(fitted.trained.model, fitted.test)
    assert answers(train(fitted.run).model, fitted.test) == expected
    if fitted.run.spec.defaults:
        assert answers(train(replace(fitted.run, seed=1)).model, fitted.test) != expected


def test_it_answers_the_same_after_it_is_saved_and_loaded(fitted, monkeypatch, tmp_path):
    monkeypatch.setattr(store, "path", tmp_path.joinpath)  # no other recipe may reuse its network
    with store.writing(fitted.run.id) as (folder, record):
        record.update(fitted.trained.record)
        fitted.trained.save(folder)
    loaded = trained.load(fitted.run, CPU)
    assert answers(loaded.model, fitted.test) == answers(fitted.trained.model, fitted.test)
    assert loaded.seen == fitted.trained.seen


def test_only_a_recipe_that_says_so_reads_a_targets_text(fitted):
    before = answers(fitted.trained.model, fitted.test)
    other = replace(fitted.run.sources[0], corpus=library.info("posts").id)
    _, read = evaluate.adapted(fitted.run, fitted.trained, other)
    assert (read > 0) == RECIPES[fitted.run.recipe].reads_target
    assert evaluate.adapted(fitted.run, fitted.trained, fitted.run.sources[0])[1] == 0
    assert answers(fitted.trained.model, fitted.test) == before
