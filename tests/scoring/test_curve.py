"""Learning curves: their runs and their scores."""

from dataclasses import replace

import pandas as pd
import pytest
from sklearn.metrics import f1_score
from stored_studies import add_corpus, documents
from trained_studies import trained
from using.commands import bioshift

from bioshift.errors import UserError
from bioshift.reporting import sections, study_index
from bioshift.reporting.compare.opening import from_results
from bioshift.reporting.sharing import exchange, packs
from bioshift.scoring import predictions
from bioshift.stats.curve import curve_points
from bioshift.storage import store
from bioshift.studies import stored_models
from bioshift.studies import study as studies
from bioshift.studies.checkpoints import Checkpoint
from bioshift.studies.design import Design, read_design
from bioshift.studies.plan import plan
from bioshift.tasks import examples, subsets
from bioshift.worker import trained as models

CURVE = Design("curve", corpora=("a", "b"), models=("linear",), sizes=(2, 5, 500))


@pytest.fixture(autouse=True)
def corpora():
    add_corpus("a")
    add_corpus("b", documents("b", size=30))


@pytest.mark.slow
def test_the_command_scores_each_point_and_shares_its_ends_with_the_matrix(tmp_path):
    trained("a", "b")
    answer = bioshift("curve --source a --target b --model linear --size 5 --size 2 --size 500")
    assert (answer["trained"], answer["cached"]) == (5, 2)
    study = studies.load(answer["study"])
    rows = pd.concat(predictions.scored_rows(study)).groupby(["source", "labelled"])
    expected = {key: f1_score(r.gold, r.predicted, average="macro") for key, r in rows}
    assert list(expected) == [("a", n) for n in (0, 2, 5, 18)] + [("b", n) for n in (2, 5, 18)]
    assert {(c["source"], c["labelled"]): c["f1"] for c in answer["cells"]} == pytest.approx(
        expected
    )

    results = study_index.open_results(study.id)
    table = curve_points(results, "linear")
    assert table.gain[5] == pytest.approx(expected["a", 5] - expected["b", 5])
    assert table.gain_low[5] < table.gain[5] < table.gain_high[5]
    unpacked = packs.decode(exchange.pack(results), "The pack")
    pd.testing.assert_frame_equal(curve_points(unpacked, "linear"), table)
    assert list(sections.of_study(unpacked)) == ["curve"]
    (tmp_path / "study.toml").write_text(study.design.to_toml())
    assert plan(read_design(tmp_path / "study.toml")).id == study.id
    for refuses in (lambda: from_results(results), lambda: stored_models.choose(study)):
        with pytest.raises(UserError, match="is a learning curve"):
            refuses()


def test_samples_are_nested_shared_by_both_curves_and_never_from_test():
    study = plan(replace(CURVE, seeds=2, max_train=7))
    held = {}
    for cell in (cell for cell in study.cells if cell.labelled):
        sample, *source = study.runs[cell.run].sources
        assert [part.max_examples for part in (sample, *source)] == [None, *[7] * len(source)]
        chosen = set(subsets.documents(sample))
        assert held.setdefault((cell.seed, cell.labelled), chosen) == chosen
        assert len(chosen) == cell.labelled and chosen.isdisjoint(subsets.documents(cell.subset))
    assert held[0, 2] < held[0, 5] < held[0, 18] and held[0, 5] != held[1, 5]


def test_a_small_sample_gets_about_as_many_steps_as_it_needs():
    design = replace(CURVE, models=("bert-tiny",), epochs=4, batch_size=1, max_train=5)
    study = plan(design, lambda name: Checkpoint(name, "0" * 40, 128, 2))
    for cell in (cell for cell in study.cells if not cell.baseline):
        run = study.runs[cell.run]
        if 0 < cell.labelled < 18:
            size = len(examples.pooled(study.task, run.sources))
            assert 200 - size < run.epochs * size <= 200
        else:
            assert run.epochs == 4


@pytest.mark.parametrize("task", ["relations", "entities"])
def test_a_sample_with_nothing_to_learn_is_a_point_and_not_a_failure(task):
    held = documents("c")
    for document in [d for d in held if d.split != "test"][:-1]:
        document.relations = []
        document.mentions = document.mentions if task == "relations" else []
    add_corpus("c", held)
    study = trained("a", "c", task=task, kind="curve", sizes=(1,))
    cell = next(c for c in study.cells if (c.source, c.labelled, c.baseline) == ("c", 1, False))
    assert store.record(cell.run)["constant"]
    data = examples.of_subset(study.task, cell.subset)[0]
    assert not models.load(study.runs[cell.run]).model.predict(data).values.any()
    point = study_index.open_results(study.id).cells.iloc[study.cells.index(cell)]
    assert point.one_class
    if task == "relations":
        assert point.f1 == pytest.approx(
            f1_score(data.table.gold, [0] * len(data), average="macro")
        )
    else:
        assert point.f1 == 0


def test_both_entity_curves_are_scored_on_the_shared_types():
    add_corpus("c", types=("Drug", "Gene"))
    cells = study_index.open_results(trained("a", "c", task="entities", kind="curve").id).cells
    assert set(cells.types) == {"chemical"} and cells.mentions.nunique() == 1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"corpora": ("a", "a")}, "two corpora"),
        ({"corpora": ("a", "same")}, "are one corpus"),
        ({"sizes": (-1,)}, "none below 0"),
        ({"kind": "transfer"}, "Only a learning curve"),
        ({"task": "entities", "models": ("dictionary",), "corpora": ("a", "c")}, "share no entity"),
    ],
)
def test_a_curve_that_makes_no_sense_is_refused(changes, cause):
    add_corpus("same", documents("a"))
    add_corpus("c", types=("Colour", "Shape"))
    with pytest.raises(UserError, match=cause):
        plan(replace(CURVE, **changes))
