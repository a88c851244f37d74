"""A full or read-only disk gets a message, and nothing is said to be done that was not."""

import errno
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
import tiny_checkpoints
from typer.testing import CliRunner
from using.commands import bioshift

from bioshift.cli import app
from bioshift.errors import UserError

pytestmark = pytest.mark.slow

WRITING = [
    "corpus add notes.jsonl --name new",
    "adapt --model ./parent --corpus sample-notes --epochs 1 --name new",
    "export-model s -o exported",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOSHIFT_HOME", str(folder / "workspace"))
        patch.chdir(folder)
        tiny_checkpoints.build(folder / "parent")
        bioshift(
            "transfer --task entities --corpus sample-notes --model ./parent --epochs 1 --name s"
        )
        CliRunner().invoke(app, ["corpus", "export", "sample-posts", "-o", "notes.jsonl"])
    return folder


@pytest.fixture(autouse=True)
def home(folder, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_HOME", str(folder / "workspace"))
    monkeypatch.chdir(folder)


@pytest.mark.parametrize("line", WRITING)
def test_a_full_disk(line):
    ended = subprocess.run(
        [sys.executable, "-B", "-m", "bioshift", *line.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False)
    assert "Error: The disk is full." in ended.stderr


@pytest.mark.parametrize("line", [*WRITING, "corpus remove sample-notes", "study delete s --yes"])
def test_a_read_only_disk(line, monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    def make_folder(path, *_, **__):
        if Path(path).exists():
            raise FileExistsError(errno.EEXIST, "", str(path))
        refuse(path)

    with monkeypatch.context() as disk:
        disk.setattr(os, "mkdir", make_folder)
        for name in ("unlink", "rmdir", "replace"):
            disk.setattr(os, name, refuse)
        with pytest.raises(UserError, match="Read-only file system"):
            CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert bioshift("study show s")["state"] == "finished"
