"""Each format reads back what was written, however the file was saved."""

import pytest
from corpora.writers import NOTES, WITH_RELATIONS, WRITERS, Note, assert_reads_as, read
from hypothesis import given, settings
from hypothesis import strategies as st

from bioshift.errors import UserError

WORDS = st.sampled_from(
    [
        *("aspirin", "pain", "of", "the", "β-blocker", "naïve", "😀", "5", "0,5", "O", "肝炎"),
        *('"', '"so', "it's", ",", ";", "|", "<b>", "&amp;", "#tag", "\\n", ".", "NA", "T1"),
    ]
)
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
}


@st.composite
def corpora(draw):
    notes = [NOTES[0]]
    for number in range(draw(st.integers(1, 4))):
        text, mentions = "Title", []
        phrases = st.tuples(
            st.lists(WORDS, min_size=1, max_size=3), st.sampled_from(["", "A", "B"])
        )
        for words, kind in draw(st.lists(phrases, min_size=1, max_size=6)):
            start, text = len(text) + 1, " ".join([text, *words])
            mentions += [(start, len(text), kind)] if kind else []
        relations = [("causes", i + 1, i) for i in range(len(mentions) - 1) if draw(st.booleans())]
        notes.append(Note(str(20 + number), "Title", text[6:], mentions, relations))
    return notes


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(notes=corpora())
def test_a_written_corpus_reads_back(name, notes):
    assert_reads_as(read(WRITERS[name](notes)), notes, name in WITH_RELATIONS)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"xlsx"}))
def test_encodings_and_line_ends_change_nothing(name, saved):
    written = {path: SAVED[saved](text) for path, text in WRITERS[name](NOTES).items()}
    clutter = {"__MACOSX/._corpus.txt": b"\0\5", ".DS_Store": b"\0\1", "README.txt": "About us"}
    assert_reads_as(read(written | clutter), NOTES, name in WITH_RELATIONS)


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"xlsx"}))
@settings(max_examples=15)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(name, data):
    written = WRITERS[name](NOTES)
    path = data.draw(st.sampled_from(sorted(written)))
    text, cut = written[path], data.draw(st.integers(0, len(written[path])))
    junk = data.draw(st.sampled_from(["", "\t", "\n", '"', "-", "9999", "null", "²", "[]"]))
    written[path] = text[:cut] + junk + text[cut + data.draw(st.integers(0, 9)) :]
    try:
        found = read(written)
    except UserError:
        return
    assert all(0 <= m.start < m.end <= len(d.text) for d in found.documents for m in d.mentions)
