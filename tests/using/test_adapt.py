"""An adapted encoder is cached, named, compared with its parent, and never scored on its text."""

import json
import shutil
import textwrap
from pathlib import Path

import numpy as np
import pytest
import tiny_checkpoints
from using.commands import bioshift

from bioshift.corpora import library, overlap
from bioshift.errors import UserError
from bioshift.reporting.compare.opening import open_scores
from bioshift.scoring.live import cell_scores
from bioshift.studies import adapted, checkpoints, estimate, leakage, study
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.worker.adapt import AdaptSettings, AdaptText, adapt

CORPUS = "sample-abstracts"
ADAPT = "adapt --model ./parent --epochs 1"


@pytest.fixture(autouse=True)
def documents(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny_checkpoints.build(tmp_path / "parent")
    return library.load(library.info(CORPUS).id).documents


def unscored(model, **design):
    """The places of the corpus's documents that a model trained elsewhere is never scored on."""
    planned = plan(Design(corpora=("sample-posts",), models=(model,), **design))
    corpus = library.info(CORPUS)
    everything = np.arange(sum(corpus.documents.values()))
    return set(everything[leakage.is_trained_on(corpus.id, everything, planned.runs.values())])


def test_a_repeat_is_cached_and_a_name_is_never_replaced(documents):
    for number in (0, 1):
        Path(f"{number}.txt").write_text(documents[number].text)
    first = bioshift(f"{ADAPT} 0.txt 1.txt --name mine")
    again = bioshift(f"{ADAPT} 1.txt 0.txt --name alias")
    assert (first["cached"], again["cached"], first["folder"]) == (False, True, again["folder"])
    for other in ("0.txt", "0.txt 1.txt --seed 1"):
        with pytest.raises(UserError, match="already names an encoder"):
            bioshift(f"{ADAPT} {other} --name MINE")
    assert checkpoints.resolve("Mine").location == first["folder"]
    assert adapted.names() == ["alias", "mine"]
    shutil.rmtree(first["folder"])
    assert not adapted.names() and not bioshift(f"{ADAPT} 0.txt --name mine")["cached"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"--corpus {CORPUS} --name BioBERT", "built-in"),
        (f"--corpus {CORPUS} --name ../a", "cannot name"),
        (f"--corpus {CORPUS} --name a+fast", "cannot name"),
        (f"--corpus {CORPUS} --name a --split all", "no split"),
        (f"--corpus {CORPUS} --name a --lr 0", "above 0"),
        (f"--corpus {CORPUS} --name a --model linear", "not an encoder"),
        ("--name a", "Give the text"),
    ],
)
def test_mistakes(line, message):
    with pytest.raises(UserError, match=message):
        bioshift(f"{ADAPT} {line}")


def test_a_resumed_run_equals_an_unbroken_one(documents, monkeypatch, tmp_path):
    arguments = "./parent", AdaptText(documents[:5]), "mine", AdaptSettings(epochs=3)

    def interrupt(_fraction, losses):
        if len(losses) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        adapt(*arguments, report=interrupt)
    assert not adapted.names()
    reported = []
    resumed = adapt(*arguments, report=lambda _, losses: reported.append(len(losses)))
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "another"))
    weights = [Path(r["folder"], "model.safetensors") for r in (resumed, adapt(*arguments))]
    assert min(reported) >= 2 and weights[0].read_bytes() == weights[1].read_bytes()


@pytest.mark.slow
def test_cross_validation_leaves_out_the_adapted_text_and_tests_against_the_parent(documents):
    folder = bioshift(f"{ADAPT} --corpus {CORPUS} --name mine")["folder"]
    line = f"crossval --task entities --corpus {CORPUS} --folds 2 --epochs 1 --max-train 32"
    made = bioshift(f"{line} --model mine --model parent")["study"]
    trained = sum(document.split == "train" for document in documents)
    scores = open_scores(made)
    assert (scores.parents, scores.model_domains) == ({"mine": "parent"}, {"mine": "scientific"})
    shutil.rmtree(folder)
    totals = cell_scores(study.load(made)).groupby("model")[["dropped", "documents"]].sum()
    assert totals.to_numpy().tolist() == [[trained, len(documents) - trained]] * 3
    everything, runs = np.arange(len(documents)), study.load(made).runs.values()
    adapted_run = next(run for run in runs if run.checkpoint and run.checkpoint.location == folder)
    assert leakage.is_trained_on(library.info(CORPUS).id, everything, [adapted_run])[:trained].all()


LAYOUTS = {
    "a line each": lambda texts: "\r\n".join(texts),
    "run together": lambda texts: "Export of 2020 " + " ".join(texts).upper(),
    "wrapped": lambda texts: "\n\n".join(textwrap.fill(text, 60) for text in texts),
    "a sentence a line": lambda texts: "\n".join(texts).replace(". ", "\n"),
    "without titles": lambda texts: "\n".join(text.split(". ", 1)[1] for text in texts),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_documents_are_recognised_in_one_plain_file(layout, documents):
    Path("all.txt").write_text(LAYOUTS[layout]([document.text for document in documents[-8:]]))
    bioshift(f"{ADAPT} all.txt --name mine")
    assert unscored("mine") == set(range(len(documents) - 8, len(documents)))


def test_the_record_of_text_passes_to_descendants_and_stays_in_the_workspace(
    documents, monkeypatch, tmp_path
):
    adapt("./parent", AdaptText(documents[:2]), "child", AdaptSettings(1))
    record = adapt("child", AdaptText(documents[2:4]), "grandchild", AdaptSettings(1))
    assert unscored("child") == {0, 1}
    assert unscored("grandchild+fast") == unscored("cnn-a", vectors="grandchild") == {0, 1, 2, 3}
    models = ["CHILD+fast", "grandchild+fast", record["folder"], "./parent"]
    assert {model: origin.parent for model, origin in adapted.origins(models).items()} == {
        "CHILD+fast": "./parent+fast",
        "grandchild+fast": "CHILD+fast",
        record["folder"]: "child",
    }
    assert estimate.of_design(Design(corpora=(CORPUS,), models=("child",)), "cpu").runs

    shutil.copytree(record["folder"], tmp_path / "copy")
    (tmp_path / "copy" / "README.md").write_text("A model card.")
    assert unscored("./copy") == {0, 1, 2, 3}
    hashes = {key for document in documents[:4] for key in overlap.keys(document)}
    carried = b"".join(file.read_bytes() for file in (tmp_path / "copy").iterdir())
    assert not any(key.encode() in carried for key in hashes)
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "another"))
    assert unscored("./copy") == set()


def test_a_folder_of_format_1_still_brings_its_own_record(documents):
    record = {"documents": sorted(overlap.keys(documents[7])), "passages": []}
    Path("parent/seen-text.json").write_text(json.dumps(record))
    assert unscored("./parent") == {7}
    Path("parent/seen-text.json").write_text("{")
    with pytest.raises(UserError, match="damaged"):
        unscored("./parent")


def test_a_moved_workspace_still_finds_its_encoder(documents, home, monkeypatch, tmp_path):
    adapt("./parent", AdaptText(documents[:1]), "mine", AdaptSettings(1))
    checkpoint = checkpoints.resolve("mine")
    monkeypatch.setenv("BIOSHIFT_HOME", str(home.rename(tmp_path / "moved")))
    assert checkpoints.fetch(checkpoint) == adapted.find("mine")


def test_an_encoder_of_format_1_loses_its_record_to_the_workspace_and_nothing_else(documents, home):
    folder = Path(adapt("./parent", AdaptText(documents[:1]), "old", AdaptSettings(1))["folder"])
    shutil.rmtree(home / "seen-text")
    record = {"documents": sorted(overlap.keys(documents[0])), "passages": []}
    (folder / "seen-text.json").write_text(json.dumps(record))
    before = checkpoints.resolve("old")
    bioshift("corpus list")
    assert not (folder / "seen-text.json").exists()
    assert (checkpoints.resolve("old"), checkpoints.fetch(before)) == (before, folder)
    assert unscored("old") == {0}
