"""Corpus text leaves the disk as soon as nothing uses it, whatever the order."""

import json
import subprocess
import sys
from itertools import permutations

import pytest
from typer.testing import CliRunner
from using.commands import bioshift

from bioshift.cli import app

NAME = "Zyxwvut"
STUDY = "transfer --task entities --corpus notes --model dictionary --name s"


def notes(folder, patient):
    text = f"{patient} took zinc, dose {{}}."
    spans = [[0, len(patient), "Patient"]]
    lines = (json.dumps({"id": n, "text": text.format(n), "spans": spans}) for n in range(20))
    (folder / "notes.jsonl").write_text("\n".join(lines))
    return folder / "notes.jsonl"


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def is_on_disk(home):
    files = (file for file in home.rglob("*") if file.is_file())
    return any(NAME.lower().encode() in file.read_bytes().lower() for file in files)


@pytest.mark.slow
@pytest.mark.parametrize("order", [*permutations(["remove", "remove twin", "delete"])])
def test_in_any_order(order, home, tmp_path):
    for name in ("notes", "twin"):
        bioshift(f"corpus add {notes(tmp_path, NAME)} --name {name}")
    bioshift(STUDY)
    steps = {
        "remove": "corpus remove notes",
        "remove twin": "corpus remove twin",
        "delete": "study delete s --yes",
    }
    for step in order:
        assert is_on_disk(home)
        said = run(steps[step])
        assert ("deleted its text" in said) == (step == order[-1] != "delete")
    assert not is_on_disk(home)


def test_replacing_deletes_the_old_text(home, tmp_path):
    bioshift(f"corpus add {notes(tmp_path, NAME)} --name notes")
    bioshift("corpus schema notes --merge Patient=Person")
    assert is_on_disk(home)
    bioshift(f"corpus add {notes(tmp_path, 'PATIENT')} --name notes --replace")
    assert not is_on_disk(home)


@pytest.mark.slow
def test_text_that_a_study_still_needs_is_listed_until_it_goes(home, tmp_path):
    bioshift(f"corpus add {notes(tmp_path, NAME)} --name notes")
    study = bioshift(STUDY)["study"]
    assert study in run(f"corpus add {notes(tmp_path, 'PATIENT')} --name notes --replace")
    assert bioshift("corpus list")["kept"] == [{"name": "notes", "studies": [study]}]
    assert bioshift(f"resume {study}")["cells"][0]["f1"] == 1
    run(f"study delete {study} --yes")
    assert (bioshift("corpus list")["kept"], is_on_disk(home)) == ([], False)
    assert bioshift(STUDY)["trained"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("order", [*permutations(["corpus remove notes", "study delete {} --yes"])])
def test_a_damaged_studys_mentions_go_too(order, home, tmp_path):
    bioshift(f"corpus add {notes(tmp_path, NAME)} --name notes")
    study = bioshift(STUDY)["study"]
    (home / "studies" / study / "study.json").write_text("{")
    for line in order:
        assert is_on_disk(home)
        run(line.format(study))
    assert not is_on_disk(home)


@pytest.mark.slow
@pytest.mark.parametrize("dies_in", ["pathlib.Path.replace", "bioshift.corpora.store.save"])
def test_a_killed_import_is_cleared_by_the_next_command(dies_in, home, tmp_path):
    bioshift("corpus check sample-notes")
    script = (
        "import os, bioshift, unittest.mock as mock\n"
        f"with mock.patch({dies_in!r}, lambda *_: os._exit(9)):\n"
        f"    bioshift.add_corpus({str(notes(tmp_path, NAME))!r}, 'notes')"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert is_on_disk(home)
    bioshift("corpus list")
    assert not is_on_disk(home)
