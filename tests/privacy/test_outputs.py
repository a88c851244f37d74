"""What commands write is private where it must be, and destroys no file of the user's."""

import os
import stat
from pathlib import Path

import pytest
from typer.testing import CliRunner
from using.commands import bioshift

from bioshift.api.study import open_study
from bioshift.cli import app
from bioshift.errors import UserError

pytestmark = pytest.mark.slow  # they share a study, which a child process trains

GOLD = "id,text,start,end\n1,Zinc gave a rash.,0,4\n"
PRIVATE = {
    "corpus export sample-notes": "out.jsonl",
    "predictions s": "out.csv",
    "predict s note.txt": "out.csv",
    "report s --maps none --with-text": "out.html",
    "pack s --with-text": "out.bioshift",
}
SHAREABLE = {
    "report s --maps none": "out.html",
    "pack s": "out.bioshift",
    "study export s": "s.toml",
}
ALL = [*PRIVATE.items(), *SHAREABLE.items()]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOSHIFT_HOME", str(folder))
        bioshift("transfer --task entities --corpus sample-notes --model dictionary --name s")
    return folder


@pytest.fixture(autouse=True)
def home(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_HOME", str(trained))
    monkeypatch.chdir(tmp_path)
    Path("note.txt").write_text("She had a rash.")
    usual = os.umask(0o022)
    yield trained
    os.umask(usual)


def write(command, name, *options):
    result = CliRunner().invoke(
        app, [*command.split(), "-o", name, *options], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return stat.S_IMODE(Path(name).stat().st_mode)


@pytest.mark.parametrize(("command", "name"), ALL)
def test_text_is_for_its_owner_and_replacing_opens_nothing(command, name):
    assert write(command, name) == (0o600 if command in PRIVATE else 0o644)
    Path(name).chmod(0o600)
    assert write(command, name) == 0o600


@pytest.mark.parametrize(("command", "name"), ALL)
def test_a_users_file_is_replaced_only_on_request_and_never_if_read_only(command, name):
    Path(name).write_text(GOLD)
    with pytest.raises(UserError, match="--overwrite"):
        write(command, name)
    Path(name).chmod(0o444)
    with pytest.raises(UserError, match="read-only"):
        write(command, name, "--overwrite")
    assert Path(name).read_text() == GOLD
    Path(name).chmod(0o644)
    write(command, name, "--overwrite")
    assert Path(name).read_bytes() != GOLD.encode()


def test_corrected_predictions_and_other_outputs_are_the_users_too():
    write("predict s note.txt", "out.jsonl")
    with pytest.raises(UserError, match="--overwrite"):
        write("pack s", "out.jsonl")
    Path("out.jsonl").write_text(Path("out.jsonl").read_text().replace("Problem", "ADE"))
    with pytest.raises(UserError, match="--overwrite"):
        write("predict s note.txt", "out.jsonl")


@pytest.mark.parametrize("kind", ["report", "pack"])
def test_any_report_or_pack_is_known_for_one_also_in_python(kind):
    save = getattr(open_study("s"), kind)
    save("first", maps="none")
    save(Path("first").rename("moved"), maps="none")
    Path("gold.csv").write_text(GOLD)
    with pytest.raises(UserError, match="left as it is"):
        save("gold.csv", maps="none")


def test_a_link_is_written_through():
    Path("link.csv").symlink_to("real.csv")
    write("predictions s", "link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("real.csv").read_text().startswith("model,")
