"""The transfer recipe from plan to stored predictions, on the samples."""

from dataclasses import replace

import pandas as pd
import pytest
import tiny_checkpoints
from marked_text import corpus, document

from bioshift.corpora import library
from bioshift.corpora import store as corpus_store
from bioshift.corpora.model import Relation
from bioshift.storage import store
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.examples import of_corpus, of_subset
from bioshift.tasks.relations import RELATIONS
from bioshift.training import loop
from bioshift.worker import evaluate, trained
from bioshift.worker.execute import execute
from bioshift.worker.machine import Machine

SOURCE, TARGET = "sample-abstracts", "sample-notes"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    tiny_checkpoints.build(folder, max_position_embeddings=130, initializer_range=0.02)
    return str(folder)


@pytest.fixture
def design(encoder):
    small = {"epochs": 1, "lr": 1e-2, "max_train": 100, "vectors": encoder}
    return Design(corpora=(SOURCE, TARGET), models=(encoder,), recipe="transfer", **small)


def cells(design):
    """Those of the target, by their source, after doing the work that they need."""
    study = plan(design)
    wanted = {c.source: c for c in study.cells if c.target == TARGET and not c.baseline}
    for job in study.jobs():
        if job.id in {cell.run for cell in wanted.values()}:
            assert execute(job, Machine("cpu")).failure == ""
    return study, wanted


def predictions(cell):
    return pd.read_parquet(store.path(cell.evaluation) / "predictions.parquet")


def edit_target(change):
    record = library.record(TARGET)
    documents = list(map(change, library.load_named(TARGET).documents))
    with corpus_store.lock():
        corpus_store.save(replace(record, documents_digest=corpus_store.save_documents(documents)))


@pytest.mark.slow
def test_a_targets_relation_labels_change_no_prediction_out_of_domain(design):
    design = replace(design, pooled=True, corpora=(SOURCE, TARGET, "sample-posts"))
    _, before = cells(design)
    kind = library.info(TARGET).schema.relation_types[0]
    edit_target(
        lambda d: replace(
            d, relations=[Relation(kind, i - 2, i) for i in range(2, len(d.mentions))]
        )
    )
    _, after = cells(design)
    assert set(after) == {SOURCE, TARGET, "sample-posts", "others"}
    for source in after:
        old, new = predictions(before[source]), predictions(after[source])
        assert not old.gold.equals(new.gold) and old.predicted.nunique() == 2
        assert old.drop(columns="gold").equals(new.drop(columns="gold")) == (source != TARGET)


@pytest.mark.slow
@pytest.mark.parametrize("model", [None, "lstm-ca", "cnn-a"])
def test_an_evaluation_says_how_much_unlabelled_text_it_read(design, model):
    _, found = cells(replace(design, models=(model,)) if model else design)
    read = {
        source: store.record(c.evaluation)["unlabelled_examples"] for source, c in found.items()
    }
    training_part, _ = of_subset(RELATIONS, replace(found[SOURCE].subset, splits=("train",)))
    assert read == {SOURCE: len(training_part), TARGET: 0}
    assert (store.path(found[SOURCE].evaluation) / "vectors.safetensors").exists()


@pytest.mark.slow
def test_a_stored_model_predicts_as_the_fresh_one_did_and_needs_no_unlabelled_text(design):
    study, found = cells(design)
    for cell in found.values():
        run = study.runs[cell.run]
        stored = trained.load(run)
        model, _ = evaluate.adapted(run, stored, cell.subset)
        again, _ = evaluate.predict(RELATIONS, model, of_subset(RELATIONS, cell.subset)[0])
        assert again.score.tolist() == predictions(cell).score.tolist()
    text = "[Aspirin|Drug] caused [ulcers|Disease], but in the end it was not the [flu|Disease]."
    scored, _ = evaluate.predict(RELATIONS, stored, of_corpus(RELATIONS, corpus(document(text))))
    assert 0 < scored.score[1] < scored.score[0] < 1


@pytest.mark.slow
def test_a_stored_standard_network_is_reused_with_the_same_result(design, monkeypatch, tmp_path):
    fresh = predictions(cells(design)[1][TARGET])
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "another"))
    standard = cells(replace(design, recipe="standard"))[1][SOURCE]
    assert store.record(standard.evaluation)["unlabelled_examples"] == 0
    monkeypatch.delattr(loop, "train")
    assert predictions(cells(design)[1][TARGET]).equals(fresh)


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["sound", "paper"])
def test_entity_models_read_a_targets_text_and_none_of_its_mentions(design, protocol):
    design = replace(design, task="entities", protocol=protocol, epochs=10, max_train=200)
    study, before = cells(design)
    edit_target(lambda d: replace(d, mentions=d.mentions[::2], relations=[]))
    after = cells(design)[1][SOURCE]
    assert after.evaluation != before[SOURCE].evaluation
    assert len(predictions(after)) and predictions(after).equals(predictions(before[SOURCE]))
    assert store.record(after.evaluation)["unlabelled_examples"] > 0

    stored, data = trained.load(study.runs[after.run]), of_subset(ENTITIES, after.subset)[0]
    assert not evaluate.predict(ENTITIES, stored, data)[0].equals(predictions(after))


def test_cross_validation_reads_no_unlabelled_text(design):
    _, found = cells(replace(design, kind="crossval", corpora=(TARGET,), folds=2))
    assert store.record(found[TARGET].evaluation)["unlabelled_examples"] == 0
