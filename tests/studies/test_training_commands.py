"""The command line's promises, on the samples."""

import json

import pytest
import tiny_checkpoints
from typer.testing import CliRunner

from bioshift.cli import app
from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.reporting import study_index
from bioshift.storage import store
from bioshift.studies import study
from bioshift.studies.design import Design, read_design
from bioshift.studies.plan import plan
from bioshift.tasks import examples
from bioshift.tasks.subsets import Subset

TWO = "--corpus sample-abstracts --corpus sample-notes"


def bioshift(line):
    result = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.fixture
def encoder(tmp_path):
    tiny_checkpoints.build(tmp_path / "model", max_position_embeddings=130)
    return tmp_path / "model"


def test_a_repeat_trains_nothing_and_a_new_corpus_one_run_for_each_model(encoder):
    models = f"--model linear --model lstm-ca --model cnn-a --model {encoder} --vectors {encoder}"
    line = f"transfer {models} --epochs 1 --max-train 60 {TWO}"
    first, again, wider = map(bioshift, (line, line, f"{line} --corpus sample-posts"))
    assert [(s["trained"], s["cached"]) for s in (first, again, wider)] == [(8, 0), (0, 8), (4, 8)]
    assert (again["study"], again["cells"]) == (first["study"], first["cells"])
    assert {cell["model"] for cell in wider["cells"]} == {
        "linear",
        "lstm-ca",
        "cnn-a",
        str(encoder),
    }
    assert len(wider["cells"]) == 36 and all(cell in wider["cells"] for cell in first["cells"])


@pytest.mark.parametrize("task", ["relations", "entities"])
def test_a_stored_model_scores_a_new_target_as_a_fresh_one_does(
    encoder, task, monkeypatch, tmp_path
):
    line = (
        f"transfer --task {task} --model {encoder} --epochs 2 --lr 1e-2 --corpus sample-abstracts"
    )
    bioshift(line)
    found = []
    for _ in ("stored", "fresh"):
        cell = study.load(bioshift(f"{line} --corpus sample-notes")["study"]).cells[-3]
        assert (cell.source, cell.target) == ("sample-abstracts", "sample-notes")
        found.append((store.path(cell.evaluation) / "vectors.safetensors").read_bytes())
        monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "another"))
    assert found[0] == found[1]


@pytest.mark.parametrize("task", ["relations", "entities"])
def test_a_real_encoder_learns(task):
    line = f"transfer --task {task} --model bert-tiny --corpus sample-abstracts --score-on dev"
    assert bioshift(f"{line} --epochs 10 --batch-size 8")["cells"][0]["f1"] > 0.6


def test_a_fold_searches_for_its_epochs_retrains_and_keeps_no_weights():
    line = "crossval --task entities --corpus sample-posts --model bert-tiny --folds 2 --lr 2e-3"
    summary = bioshift(line)
    assert [cell["fold"] for cell in summary["cells"]] == [0, 1]
    cell = study.load(summary["study"]).cells[-1]
    record = store.record(cell.run)
    scores = record["dev_scores"]
    assert record["epochs"] == scores.index(max(scores)) + 1
    assert len(scores) == min(40, record["epochs"] + 5)
    whole, _ = examples.of_subset("entities", Subset(cell.subset.corpus, ("train", "dev", "test")))
    assert record["examples"] + store.record(cell.evaluation)["examples"] == len(whole)
    assert record["files"] == {}


@pytest.mark.parametrize("kind", ["transfer --task relations", "crossval --task entities"])
def test_the_papers_protocol_runs(encoder, kind):
    summary = bioshift(
        f"{kind} --protocol paper --epochs 1 --model {encoder} --corpus sample-notes"
    )
    assert all(0 <= cell["f1"] <= 1 for cell in summary["cells"])


def test_scoring_on_dev_touches_no_test_document():
    planned = plan(Design(corpora=("sample-notes",), models=("linear",), score_on="dev"))
    documents = library.load(planned.corpora["sample-notes"].id).documents
    cell = planned.cells[-1]
    for part, split in ((planned.runs[cell.run].sources[0], "train"), (cell.subset, "dev")):
        used = examples.of_subset("relations", part)[0].table.document
        assert {documents[index].split for index in used} == {split}


def test_a_pool_counts_a_shared_abstract_once(real_corpora):
    splits = ("train", "dev", "test")
    sources = [Subset(library.info(name).id, splits) for name in ("chemprot", "drugprot-dev")]
    pool = examples.pooled("entities", sources).table
    assert pool.groupby("source").document.nunique().tolist() == [2432, 750 - 743]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ("dictionary",)}, "is a model for entities, not relations"),
        ({"models": ("./absent",)}, "There is no model at"),
        ({"epochs": 0}, "epochs must be at least 1"),
        ({"lr": float("nan")}, "lr must be above 0"),
        ({"task": "ner"}, "Choose from relations, entities"),
        ({"pooled": True}, "at least two corpora"),
    ],
)
def test_a_mistake_is_named_before_any_work(settings, message):
    with pytest.raises(UserError, match=message):
        plan(Design(corpora=("sample-notes",), **settings))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_study_file_reads_back(tmp_path, encoding):
    design = Design("crossval", "entities", ("a", "b"), ("bert",), name="Übung β", lr=3e-5)
    (tmp_path / "study.toml").write_text(design.to_toml(), encoding, newline="\r\n")
    assert read_design(tmp_path / "study.toml") == design


def test_a_misspelt_setting_is_not_ignored(tmp_path):
    (tmp_path / "study.toml").write_text("epoch = 3")
    with pytest.raises(UserError, match="'epoch' is not one of the settings"):
        read_design(tmp_path / "study.toml")


def test_the_transfer_recipe_owns_up_to_the_text_and_the_training_that_it_used(encoder):
    summary = bioshift(f"transfer {TWO} --model {encoder} --model {encoder}+transfer --epochs 1")
    read = [cell["unlabelled_examples"] > 0 for cell in summary["cells"]]
    assert read == [False] * 4 + [False, True, True, False]
    seconds = study_index.open_results(summary["study"]).cells.groupby("model").seconds.sum()
    assert seconds[f"{encoder}+transfer"] >= seconds[str(encoder)]  # though it trained nothing
