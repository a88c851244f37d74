"""Names, snapshots, schemas, downloads and export."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from corpora.writers import NOTES, as_files, brat, conll, note, pubtator, save

from bioshift.corpora import exporting, files, importing, library, overlap, schemas
from bioshift.corpora.catalogue import Known, catalogue
from bioshift.corpora.model import Document, Schema
from bioshift.errors import UserError


def add(written, name="own", **options):
    return importing.add(as_files(written), name, **options)


def test_samples_import_on_first_use_under_ids_that_never_change():
    assert {e.status for e in library.entries() if e.synthetic} == {"available"}
    with ThreadPoolExecutor(3) as pool:
        ids = {info.id for info in pool.map(library.info, ["sample-notes"] * 3)}
    # Stored results are found by this id: if it changes, users' studies train again.
    assert ids == {"e06913a43a6036f115e1"}
    assert [e.name for e in library.entries() if e.status == "stored"] == ["sample-notes"]


def test_unknown_and_gated_names_say_what_to_do():
    with pytest.raises(UserError, match="Did you mean bc5cdr"):
        library.info("bc5cdrr")
    with pytest.raises(UserError, match=r"data-use agreement.*corpus add PATH --name made"):
        library.info("made")


def test_files_under_a_gated_name_take_its_schema_unless_they_are_another_corpus():
    with pytest.raises(UserError, match="belongs to i2b2 2010"):
        add(brat(NOTES), "i2b2-2010")
    info = add(brat(NOTES), "n2c2-2018").info
    assert (info.schema, info.domain) == (catalogue()["n2c2-2018"].schema, "clinical")


def test_a_name_in_use_is_replaced_only_when_asked_and_old_ids_still_load():
    first = add(brat(NOTES)).info
    with pytest.raises(UserError, match="already exists"):
        add(brat(NOTES[:2]), "OWN")
    assert library.info("own") == first
    add(brat(NOTES[:2]), overwrite=True)
    assert (library.info("own").mentions, len(library.load(first.id).documents)) == (4, 4)


def test_a_failed_import_leaves_no_trace(home):
    with pytest.raises(UserError, match="line 2"):
        add({"a.txt": pubtator(NOTES)["corpus.txt"], "b.jsonl": '{"text": "a"}\n{"text": '})
    assert not home.exists()


@pytest.mark.parametrize("name", ["../up", "<b>=1+1</b>", "Ünï code"])
def test_any_name_stays_a_name(name, home):
    add(brat(NOTES), name)
    assert library.info(name).name == name
    assert len(list((home / "corpora" / "names").iterdir())) == 1


def test_the_proposed_schema_leaves_out_rare_pairs_and_merges_misspelt_types():
    def pair(number, first, second):
        return note(str(number), "Zinc .", f"Rash {number} .", ("Zinc", first), ("Rash", second))

    notes = [pair(n, "Drug", "ADE") for n in range(98)] + [pair(98, "drug", "ADE")]
    schema = add(brat([*notes, pair(99, "Drug", "Dose")])).info.schema
    assert schema == Schema.of(
        ["ADE", "Dose", "Drug"], ["causes"], [("Drug", "ADE")], "", {"drug": "Drug"}
    )


def test_a_schema_edit_makes_a_new_snapshot_whose_sentences_hold_its_mentions():
    record = add({"1.txt": "Zinc. Then rash.", "1.ann": "T1\tA 0 4\tZinc\nT2\tB 0 10\tZinc. Then"})
    edited = importing.edit(record, schemas.edited(record.info.schema, ["A"], None, None, None))
    assert library.info("own") == edited.info
    assert library.load(edited.info.id).documents[0].sentences == [(0, 5), (6, 16)]
    assert library.load(record.info.id).documents[0].sentences == [(0, 16)]
    assert (
        importing.edit(edited, replace(edited.info.schema, meaning="x")).info.id == edited.info.id
    )
    with pytest.raises(UserError, match="'C' is unknown"):
        importing.edit(edited, Schema(("C",)))


@pytest.mark.parametrize("suffix", ["jsonl", "json"])
@pytest.mark.parametrize(
    "written",
    [
        pubtator(NOTES),
        brat(NOTES) | {"f.txt": "left\u2028or hip\r\n", "f.ann": "T1\tSite 0 4;8 11\tleft hip"},
        {"loose.txt": conll(NOTES)["corpus.conll"].replace("# newdoc", "#")},
    ],
    ids=["concepts", "fragments", "sentences"],
)
def test_an_export_reads_back_as_the_same_corpus(written, suffix, tmp_path):
    info = add(written).info
    exporting.export(library.load(info.id), tmp_path / f"out.{suffix}")
    again = importing.add(files.gather([tmp_path / f"out.{suffix}"]), "again").info
    assert (again.id, again.has_documents) == (info.id, info.has_documents)


def test_documents_are_the_same_by_text_or_pubmed_id():
    first = overlap.keys(Document("a", "Zinc, then  rash.", pubmed_id="123"))
    assert first & overlap.keys(Document("b", "zinc then\r\nrash"))
    assert first & overlap.keys(Document("c", "Other words", pubmed_id="123"))
    assert not first & overlap.keys(Document("a", "Other words"))


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Put a corpus in the catalogue whose download is on a server of our own."""
    folder = save(pubtator(NOTES), tmp_path / "served")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    def entry(file="corpus.txt", documents=4, **source):
        source["address"] = f"http://127.0.0.1:{server.server_port}/{file}"
        known = Known(
            "web", "Web", "social", "", "", Schema(("Drug",)), documents, downloads=[source]
        )
        monkeypatch.setitem(catalogue(), "web", known)

    yield entry
    server.shutdown()
    server.server_close()


def test_a_download_is_checked_and_reports_progress(offer):
    offer(checksum="sha256:" + hashlib.sha256(pubtator(NOTES)["corpus.txt"].encode()).hexdigest())
    fractions = []
    assert library.record("web", fractions.append).info.mentions == 5
    assert fractions[-1] == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"checksum": "sha256:" + "0" * 64}, "checksum is wrong"),
        ({"file": "gone.txt"}, "answered 404"),
        ({"documents": 5}, "holds 4 documents of 5"),
    ],
)
def test_a_failed_download_keeps_nothing(offer, fault, cause, home):
    offer(**fault)
    with pytest.raises(UserError, match=f"{cause}.*BIOSHIFT_CORPORA"):
        library.info("web")
    assert not home.exists()


def test_an_exported_line_has_the_documented_keys():
    lines = map(json.loads, exporting.jsonl(library.load(add(brat(NOTES)).info.id)))
    line = next(line for line in lines if line["id"] == "11")
    assert line["text"] == NOTES[0].text
    assert [(s["start"], s["end"], s["label"]) for s in line["spans"]] == NOTES[0].mentions
    assert line["relations"] == [{"label": "causes", "head": 0, "tail": 1}]
