"""Archives, XML and JSON that ask too much are refused, and touch nothing."""

import gzip
import io
import tarfile
import zipfile

import pytest
from corpora.writers import NOTES, bioc_xml, pubtator, quotes, read

from bioshift.corpora import files
from bioshift.errors import UserError

CORPUS = pubtator(NOTES)["corpus.txt"].encode()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def test_an_archive_writes_nothing_and_its_links_are_not_followed(tmp_path):
    (tmp_path / "other.txt").write_text("not part of the corpus")
    with tarfile.open(tmp_path / "c.tar.gz", "w:gz") as tar:
        climber, link = tarfile.TarInfo("../escaped.txt"), tarfile.TarInfo("link.txt")
        climber.size = len(CORPUS)
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "other.txt")
        tar.addfile(climber, io.BytesIO(CORPUS))
        tar.addfile(link)
    assert [file.data for file in files.gather([tmp_path / "c.tar.gz"])] == [CORPUS]
    assert not list(tmp_path.parent.rglob("escaped.txt"))


def test_archives_nest_up_to_the_limit():
    data = CORPUS
    for _ in range(files.MAX_NESTING):
        data = zipped({"inner": data})
    assert len(read({"c.zip": data}).documents) == len(NOTES)
    with pytest.raises(UserError, match="inside 4 archives"):
        read({"c.zip": zipped({"inner": data})})


@pytest.mark.parametrize("kind", ["gzip", "zip", "workbook"])
def test_a_bomb_is_refused(kind, monkeypatch):
    monkeypatch.setattr(files, "EXPANSION_ALLOWANCE", 1000)
    zeros = bytes(4 << 20)
    members = {"a": zeros} | ({"[Content_Types].xml": ""} if kind == "workbook" else {})
    with pytest.raises(UserError, match="expands past the limits"):
        read({"bomb": gzip.compress(zeros) if kind == "gzip" else zipped(members)})


@pytest.mark.parametrize("data", [gzip.compress(CORPUS)[:-30], zipped({"a": CORPUS})[:-30]])
def test_a_cut_archive_is_refused(data):
    with pytest.raises(UserError, match="Cannot open the archive"):
        read({"c.zip": data})


def with_entity(declarations):
    xml = bioc_xml(NOTES)["corpus.xml"].replace('SYSTEM "BioC.dtd"', f"[{declarations}]")
    return {"c.xml": xml.replace("She felt", "&e; felt")}


def test_xml_loads_its_own_entities_and_no_outside_one(tmp_path):
    assert len(quotes(read(with_entity('<!ENTITY e "She">')))) == 5
    (tmp_path / "other.txt").write_text("She")
    with pytest.raises(UserError, match=r"c\.xml, line \d+: the XML cannot be read"):
        read(with_entity(f'<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">'))


def test_xml_entities_cannot_multiply():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(UserError, match="cannot be read"):
        read(with_entity(f'<!ENTITY e0 "ha">{levels}<!ENTITY e "&e9;">'))


@pytest.mark.parametrize(
    "text",
    ['{"text": "a", "spans": ' + "[" * 100_000, "<document>" + "<passage>" * 100_000],
    ids=["json", "xml"],
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(UserError, match=r"line 1.*nest"):
        read({"deep": text})
