"""Every format in `FORMATS` claims, and reads back, files that were written independently of it."""

import pytest
from corpora import writers
from corpora.writers import NOTES, as_files, assert_reads_as, read

from bioshift.corpora.formats import FORMATS

# A new format adds a line: a writer in `corpora.writers`.
WRITTEN_BY = {
    "brat": writers.brat,
    "i2b2": writers.i2b2,
    "made": writers.made,
    "bioc": writers.bioc_xml,
    "interaction": writers.interaction,
    "jsonl": writers.doccano,
    "pubtator": writers.pubtator,
    "chemprot": writers.chemprot,
    "conll": writers.conll,
    "table": writers.table,
    "phaedra-ade": writers.phaedra,
    "interaction-typed": writers.interaction,
}
# Other readings of a format's files, which are chosen by name and never recognised.
READINGS_OF = {"phaedra-ade": "brat", "interaction-typed": "interaction"}
WITHOUT_RELATIONS = ("conll", "table")


def test_every_format_has_a_writer():
    assert WRITTEN_BY.keys() == FORMATS.keys()


@pytest.mark.parametrize("name", FORMATS)
def test_it_claims_all_its_files_and_is_recognised(name):
    written = WRITTEN_BY[name](NOTES)
    files = as_files(written)
    assert set(FORMATS[name].claim(files)) == set(files)
    assert read(written).formats == [READINGS_OF.get(name, name)]


@pytest.mark.parametrize("name", FORMATS)
def test_it_claims_no_picture(name):
    assert FORMATS[name].claim(as_files({"scan.png": b"\x89PNG\r\n\x1a\n" + bytes(64)})) == []


@pytest.mark.parametrize("name", FORMATS)
def test_it_reads_back_what_was_written(name):
    notes = NOTES
    if name == "phaedra-ade":  # which has one type of relation
        notes = [
            n._replace(relations=[("Adverse_effect", *r[1:]) for r in n.relations]) for n in NOTES
        ]
    found = read(WRITTEN_BY[name](notes), format=name)
    assert_reads_as(found, notes, with_relations=name not in WITHOUT_RELATIONS)
