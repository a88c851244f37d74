"""`bioshift corpus`, as scripts call it."""

import json

import pytest
from corpora.writers import NOTES, brat, save
from typer.testing import CliRunner

from bioshift.cli.corpus import app
from bioshift.errors import UserError


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


@pytest.fixture
def added(tmp_path):
    folder = save(brat(NOTES) | {"15.ann": "T1\tDrug 0 4\tZinc"}, tmp_path / "notes")
    return run("add", folder, "--name", "[red]own", "--domain", "Clinical", "--json")


def test_add_list_check_export_remove(added, tmp_path):
    assert [added[key] for key in ("documents", "mentions", "relations")] == [4, 5, 2]
    assert added["problems"] == [
        "notes/15.ann: left out, since no text file has its name (lines: 1)"
    ]
    assert run("list", "--json")["corpora"][0]["domain"] == "clinical"
    assert "[red]own" in run("list")
    assert run("check", "[red]own", "--json")["checks"][1]["found"] == 2
    assert "notes/15.ann" in run("check", "[red]own")
    run("export", "[red]own", "-o", tmp_path / "out.jsonl")
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 4
    assert "deleted its text" in run("remove", "[red]own")
    with pytest.raises(UserError, match="no corpus named"):
        run("check", "[red]own")


def test_folders_with_one_name_keep_their_splits(tmp_path):
    train = save(brat(NOTES[:1]), tmp_path / "train" / "notes")
    test = save(brat(NOTES[1:]), tmp_path / "test" / "notes")
    splits = run("add", train, test, "--name", "own", "--json")["splits"]
    assert splits == {"train": 1, "dev": 0, "test": 3}


def test_schema_edits_last_and_can_be_undone(added):
    run("schema", "[red]own", "--merge", "Disease=ADE", "--meaning", "harms")
    shown = run("schema", "[red]own", "--json")
    assert (shown["pairs"], shown["meaning"]) == ([["ADE", "Drug"]], "harms")
    assert run("schema", "[red]own", "--pair", "Drug+Drug", "--json")["pairs"] == [["Drug", "Drug"]]
    assert run("schema", "[red]own", "--entity-type", "ADE", "--json")["pairs"] == []
    assert run("schema", "[red]own", "--reset", "--json")["id"] == added["id"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--domain", "legal"], "scientific, clinical, social"),
        (["--format", "word"], "There is no format"),
        (["--column", "text"], "like --column text=note"),
        (["--group-pattern", "("], "not a regular expression"),
        (["--group-column", "ward"], "Cannot group by ward"),
        (["missing.txt"], "no file or folder"),
    ],
)
def test_mistakes_name_their_remedy(options, message, tmp_path):
    with pytest.raises(UserError, match=message):
        run("add", save(brat(NOTES), tmp_path / "notes"), "--name", "own", *options)
