"""The same study gives the same result, and a changed input never gives an old one."""

import json
import os
import pickle
import shutil
import tomllib
from dataclasses import replace

import numpy as np
import pytest
import torch
from faults.processes import ONE_THREAD, done, planned, states, stored_bytes
from typer.testing import CliRunner

from bioshift.cli import app
from bioshift.models import model_files
from bioshift.studies import checkpoints, export
from bioshift.studies.plan import plan
from bioshift.worker.drain import drain


def bioshift(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(checkpoints.fetch(checkpoints.resolve("bert-tiny")), tmp_path / "model")


def edit_in_place(file, old, new):
    """Keeps the size and the time, as a careless check would need."""
    before = file.stat()
    assert old in file.read_bytes() and len(old) == len(new)
    file.write_bytes(file.read_bytes().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"models": ("lstm-ca", "cnn-a", "bert-tiny", "linear")},
        {"task": "entities", "kind": "crossval", "folds": 2, "models": ("bert-tiny",)},
    ],
)
def test_results_do_not_depend_on_the_process_or_the_order(settings, tmp_path, monkeypatch):
    corpora, found = ("sample-notes", "sample-posts"), []
    for number, order in enumerate((corpora, corpora[::-1])):
        monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / str(number)))
        monkeypatch.setenv("PYTHONHASHSEED", str(number))
        found.append(stored_bytes(done(corpora=order, **settings)))
    assert found[0] == found[1]


@pytest.mark.slow
def test_an_edited_corpus_or_schema_is_trained_afresh(tmp_path):
    file = tmp_path / "mine.jsonl"
    bioshift("corpus", "export", "sample-notes", "-o", file)
    bioshift("corpus", "add", file, "--name", "mine")
    settings = {"corpora": ("mine",), "task": "entities", "models": ("dictionary",)}
    first = done(**settings)
    assert states(planned(**settings)) == ["cached"]
    edit_in_place(file, b" with ", b" from ")
    bioshift("corpus", "add", file, "--name", "mine", "--replace")
    assert states(planned(**settings)) == ["trained"]
    bioshift(
        "corpus", "schema", "mine", "--entity-type", first.corpora["mine"].schema.entity_types[0]
    )
    assert states(planned(**settings)) == ["trained"]


@pytest.mark.slow
def test_an_edited_vector_file_is_trained_afresh(tmp_path):
    file = tmp_path / "vectors.txt"
    file.write_text("2 3\nwith 0.1 0.2 0.3\nwas 0.5 0.1 0.9\n")
    settings = {"models": ("cnn-a",), "vectors": str(file)}
    first = done(**settings)
    edit_in_place(file, b"0.1 0.2", b"0.9 0.1")
    second = planned(**settings)
    assert states(second) == ["cached", "trained"]
    weights = [stored_bytes(s)[s.jobs()[-1].id, "weights.safetensors"] for s in (first, second)]
    assert weights[0] != weights[1]


@pytest.mark.slow
def test_an_edited_model_folder_is_trained_afresh_and_fails_the_older_study(folder):
    settings = {"models": (str(folder),)}
    done(**settings)
    unfinished = planned(**settings, epochs=1)
    edit_in_place(folder / "vocab.txt", b"\nthe\n", b"\nqqz\n")
    assert states(planned(**settings)) == ["cached", "trained"]
    assert "has changed" in [*drain(unfinished, ONE_THREAD).values()][-1].failure


@pytest.mark.slow
def test_a_checkpoints_own_code_is_never_run(folder, tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    custom = shutil.copytree(folder, tmp_path / "custom")
    config = json.loads((custom / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (custom / "config.json").write_text(json.dumps(config))
    (custom / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for file in model_files.weight_files(folder):
        file.unlink()
    torch.save({"weight": Writes()}, folder / "pytorch_model.bin", pickle)
    assert states(planned(models=(str(folder), str(custom)))) == ["trained", "failed", "failed"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_show_says_where_each_result_came_from():
    study = done(models=("bert-tiny",), name="[b]mine")
    found = json.loads(bioshift("study", "show", "[b]mine", "--json"))
    result, revision = found["results"][-1], checkpoints.resolve("bert-tiny").revision
    assert (found["state"], found["finished"], found["runs"]) == ("finished", 2, 2)
    assert result["settings"]["sources"][0]["corpus"] == study.corpora["sample-notes"].id
    assert result["settings"]["checkpoint"]["revision"] == revision
    assert (result["settings"]["epochs"], result["settings"]["batch_size"]) == (2, 32)
    expected = {"torch": torch.__version__, "numpy": np.__version__, "threads": 1}
    assert expected.items() <= result["provenance"].items()
    text = bioshift("study", "show", study.id)
    facts = ("[b]mine", revision, study.corpora["sample-notes"].id, torch.__version__, "device")
    assert all(fact in text for fact in facts)


def test_an_exported_study_repeats_after_its_model_has_moved_on(tmp_path, monkeypatch):
    study = planned(models=("cnn-a", "bert-tiny+fast"), name='a "b"\n# c', seeds=2, lr=3e-4)
    pinned, resolve = checkpoints.resolve("bert-tiny"), checkpoints.resolve
    file = tmp_path / "study.toml"
    bioshift("study", "export", study.id, "-o", file)
    written = tomllib.loads(file.read_text())
    assert written["models"] == ["cnn-a", f"bert-tiny@{pinned.revision}+fast"]

    def updated(name):
        return resolve(name) if "@" in name else replace(pinned, revision="b" * 40)

    monkeypatch.setattr(checkpoints, "resolve", updated)
    assert plan(study.design, updated).runs != study.runs
    repeated = export.plan_file(file)
    assert (repeated.id, repeated.cells) == (study.id, study.cells)


def test_an_exported_study_finds_its_model_folder_from_anywhere(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = planned(models=("model",))
    (tmp_path / "study.toml").write_text(bioshift("study", "export", study.id))
    monkeypatch.chdir(folder)
    assert export.plan_file(tmp_path / "study.toml").runs.keys() == study.runs.keys()
