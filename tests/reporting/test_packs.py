"""Packs: what goes in, what comes out, and what is refused."""

import io
import json
import zipfile
from dataclasses import replace

import msgspec
import pandas as pd
import pytest
from markupsafe import escape
from stored_studies import add_corpus, document, finish, planned
from streamlit.testing.v1 import AppTest
from typer.testing import CliRunner

from bioshift import workspace
from bioshift.cli import app
from bioshift.errors import UserError
from bioshift.reporting import overview, study_index
from bioshift.reporting.report import report
from bioshift.reporting.sharing import exchange, packs
from bioshift.scoring.results import TABLES
from bioshift.studies.design import read_design

OVERVIEW = workspace.checkout() / "pages" / "overview.py"
KINDS = [{"pooled": True}, {"kind": "crossval", "folds": 2}, {"kind": "curve", "sizes": (4,)}]


def two_corpora(**settings):
    add_corpus("a")
    add_corpus("b", domain="clinical")
    return finish(planned("a", "b", **settings))


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
@pytest.mark.parametrize("settings", KINDS)
def test_a_collaborator_gets_the_same_tables_and_findings(task, settings, tmp_path, monkeypatch):
    add_corpus("all trained on", [document("c0", split="train"), document("a0")])
    add_corpus("a")
    add_corpus("b", domain="clinical")
    names = ("a", "b", "all trained on")[: 3 if "pooled" in settings else 2]
    study = planned(*names, task=task, models=["x"], **settings)
    ours = study_index.open_results(finish(study, study.cells[:-1]).id)
    file, run = str(tmp_path / "study.bioshift"), CliRunner().invoke
    assert run(app, ["pack", study.id, "-o", file, "--maps", "none"]).exit_code == 0
    answers = overview.answers(ours)

    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "elsewhere"))
    theirs = study_index.open_results(
        json.loads(run(app, ["open", file, "--json"]).stdout)["study"]
    )
    assert (theirs.about.origin, theirs.about.design) == ("packed", ours.about.design)
    for name in TABLES:
        if len(table := getattr(ours, name)):
            pd.testing.assert_frame_equal(
                getattr(theirs, name).fillna(-1),
                table.fillna(-1),
                check_dtype=False,
                check_like=True,
            )
    assert overview.answers(theirs) == answers
    assert str(escape(answers[0].finding.sentence)) in report(theirs).decode()


def test_opening_replaces_nothing_and_can_be_undone():
    study = two_corpora()
    results = exchange.shareable(study_index.open_results(study.id), "none")
    posing = msgspec.structs.replace(
        results.about, id="paper-relations", origin="published", citation="Them"
    )
    before = study_index.available()
    opened = [
        exchange.take_in(packs.encode(replace(results, about=about)), "file").about
        for about in (results.about, results.about, posing)
    ]
    added = [about for about in study_index.available() if about not in before]
    assert {about.id for about in added} == {about.id for about in opened}
    assert [(about.origin, about.citation) for about in added] == [("packed", "")] * 2
    for about in added:
        assert about.id in CliRunner().invoke(app, ["study", "list"]).output
        refused = CliRunner().invoke(app, ["study", "show", about.id])
        assert "read-only" in f"{refused.exception}{refused.output}"
        assert CliRunner().invoke(app, ["study", "delete", about.id, "-y"]).exit_code == 0
    assert study_index.available() == before


def test_a_file_that_is_not_a_sound_pack_is_refused_and_not_kept(monkeypatch):
    data = exchange.pack(study_index.open_results(two_corpora().id), "none")
    files = members(data)

    def edited(name, change):
        content = json.loads(files[f"{name}.json"])
        change(content)
        return zipped(files | {f"{name}.json": json.dumps(content)})

    def first(column, value):
        return edited("cells", lambda cells: cells[column].__setitem__(0, value))

    point = {"model": "linear", "source": "a", "target": "a", "neighbour": "a", "method": "tsne"}
    point |= {"x": 0, "y": 0, "label": "<b>bold</b>", "outcome": "correct"}
    faults = {
        "not a zip": b"model,f1\n",
        "zip file": data[: len(data) // 2],
        "other files": zipped(files | {"../notes.txt": ""}),
        "another method": zipped(files, zipfile.ZIP_BZIP2),
        "newer bioshift": zipped({"format.json": "3"}),
        "<= 1.0": first("f1", 87.5),
        "got `str`": first("f1", "high"),
        "not one of the study's": first("target", "elsewhere"),
        "there twice": first("target", "b"),
        "differ in length": edited("cells", lambda cells: cells["f1"].pop()),
        "unknown field": edited("cells", lambda cells: cells.update(notes=[])),
        "missing required": edited("gaps", lambda gaps: gaps.pop("low")),
        "enum value": edited("points", lambda p: p.update({k: [v] for k, v in point.items()})),
        "control character": edited("about", lambda about: about.update(title="\x1b[2J")),
        "task cannot be": edited("about", lambda about: about["design"].update(task="other")),
        "unpacks to over": zipped(files | {"points.json": b" " * 2**20}),
    }
    monkeypatch.setattr(packs, "MAX_UNPACKED_BYTES", 2**20)
    for cause, damaged in faults.items():
        with pytest.raises(UserError, match=f"^sent cannot be opened.*{cause}"):
            exchange.take_in(damaged, "sent")
    assert list(workspace.folder("packs").iterdir()) == []


@pytest.mark.slow
def test_shipped_studies_come_first_in_an_empty_workspace(tmp_path, monkeypatch):
    data = exchange.pack(study_index.open_results(two_corpora().id), "none")
    for name in ("encoders", "entities", "relations"):
        (tmp_path / f"{name}.bioshift").write_bytes(data)
    monkeypatch.setattr(packs, "SHIPPED", tmp_path)
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "empty"))
    listed = [about.id for about in study_index.available()]
    assert listed[:3] == ["shipped-relations", "shipped-entities", "shipped-encoders"]
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)  # needs the navigation
    for read_only in ("", "1"):
        monkeypatch.setenv("BIOSHIFT_READ_ONLY", read_only)
        page = AppTest.from_file(OVERVIEW, default_timeout=60).run()
        assert not page.exception
        assert page.markdown[0].value.startswith("These are real results")
        assert any("Hardware" in caption.value for caption in page.caption)
        assert any("quick study" in button.label for button in page.button) != bool(read_only)
        assert len(page.get("file_uploader")) == (not read_only)
    with pytest.raises(UserError, match="cannot be deleted"):
        packs.remove(listed[0])


def test_the_shipped_packs_match_their_study_files():
    designs = {f.stem: read_design(f) for f in (workspace.checkout() / "studies").glob("*.toml")}
    for design in designs.values():
        design.check()
    assert {"relations", "entities", "encoders", "paper-relations", "paper-entities"} <= {*designs}
    files = list(packs.SHIPPED.glob("*.bioshift"))
    assert {file.stem for file in files} == {"relations", "entities", "encoders"}
    assert sum(file.stat().st_size for file in files) < 5_000_000
    for file in files:
        results = study_index.open_results(f"shipped-{file.stem}")
        assert results.about.design == designs[file.stem]
        assert not results.unfinished and not results.about.has_text
        assert results.about.provenance.hardware
