"""A string is planted in each private place, and looked for in everything that leaves."""

import base64
import io
import re
import zipfile
from dataclasses import replace

import pytest
from stored_studies import add_corpus, documents, finish, planned

from bioshift.inspection import flattening
from bioshift.reporting import study_index
from bioshift.reporting.report import report
from bioshift.reporting.sharing import exchange
from bioshift.studies.checkpoints import Checkpoint

TEXT, MENTION, DOCUMENT, FOLDER = "qqtext", "qqme", "qqdocument", "qqfolder"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / FOLDER))
    monkeypatch.setattr(flattening, "flatten", lambda vectors, *_: vectors[:, :2])


def private_study(task):
    """Two local encoders, whose folders have the same name, and a local file of word vectors."""
    for name in "ab":
        held = documents(f"{DOCUMENT}{name}")
        for one in held:  # every word of the vocabulary but one holds a plant
            one.text = one.text.replace("so on.", TEXT).replace("term", MENTION)
        add_corpus(name, held)
    models = [f"/{FOLDER}/one/bert", f"./{FOLDER}/two/bert/"]
    study = planned("a", "b", task=task, models=models)
    runs, cells = dict(study.runs), []
    for cell in study.cells:
        if not cell.baseline:
            checkpoint = Checkpoint(f"/{FOLDER}/{cell.model}", "0" * 20, 128, 2)
            settings = {"architecture": "encoder", "checkpoint": checkpoint, "recipe": "standard"}
            runs[cell.run] = replace(runs[cell.run], **settings)
        cells.append(cell)
    design = replace(study.design, vectors=f"C:\\{FOLDER}\\vectors.bin")
    study = replace(study, design=design, runs=runs, cells=cells)
    study.save()
    return study_index.open_results(finish(study).id)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def with_downloads(page):
    return page + b"".join(map(base64.b64decode, re.findall(rb'href="data:\S+,(\S+)"', page)))


def plants(content):
    return {plant for plant in (TEXT, MENTION, DOCUMENT, FOLDER) if plant.encode() in content}


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
def test_nothing_private_leaves_unless_it_is_asked_for(task):
    results = private_study(task)
    assert FOLDER in results.about.title
    plain, with_text = (exchange.pack(results, with_text=asked) for asked in (False, True))
    assert plants(unzipped(plain)) == set()
    assert plants(with_downloads(report(results))) == set()
    assert plants(unzipped(with_text)) == {TEXT, MENTION}

    received = exchange.take_in(with_text, "file")
    assert received.about.design.models == ("bert (1)", "bert (2)")
    assert set(received.points.source) == {"a"}
    assert plants(unzipped(exchange.pack(received))) == set()
    assert plants(report(received, with_text=True)) == {TEXT, MENTION}
