"""Mentions land on their words however offsets were counted, or are listed as problems."""

import json
import unicodedata

import pytest
from corpora.writers import quotes, read

TEXT = "β-blockers 😀 and naïve use.\nThen pain, more pain.\nAfter α-methyldopa no pain."
SPANS = [(33, 37), (44, 48), (56, 68), (72, 76)]
CRLF = TEXT.replace("\n", "\r\n")
# name: (the file's text, how its annotator measured the text before a place)
COUNTED = {
    "bytes": (TEXT, lambda before: len(before.encode())),
    "UTF-16 units": (TEXT, lambda before: len(before.encode("utf-16-le")) // 2),
    "CRLF that became LF": (TEXT, lambda before: len(before) + before.count("\n")),
    "LF that became CRLF": (CRLF, len),
    "bytes, and LF that became CRLF": (CRLF, lambda before: len(before.encode())),
    "accents that came apart": (unicodedata.normalize("NFD", TEXT), len),
}
EXPECTED = [("pain", "X"), ("pain", "X"), ("α-methyldopa", "X"), ("pain", "X")]


def brat(text, *lines):
    return read({"1.txt": text, "1.ann": "\n".join(lines)})


@pytest.mark.parametrize("quoted", [True, False])
@pytest.mark.parametrize("way", COUNTED)
def test_other_ways_of_counting_are_mended_and_counted(way, quoted):
    text, measure = COUNTED[way]
    spans = [
        {"start": measure(TEXT[:a]), "end": measure(TEXT[:b]), "label": "X"}
        | ({"text": TEXT[a:b]} if quoted else {})
        for a, b in SPANS
    ]
    found = read({"a.jsonl": json.dumps({"id": 1, "text": text, "spans": spans})})
    assert quotes(found) == EXPECTED
    assert len(set(found.documents[0].mentions)) == 4
    assert found.documents[0].text == text
    assert (found.log.repairs.total(), found.log.problems) == (4, [])


@pytest.mark.parametrize(("start", "end"), [(0, -1), (1, 1), (1, 0)])
def test_inclusive_ends_and_counting_from_one(start, end):
    lines = [f"T{a}\tX {a + start} {b + end}\t{TEXT[a:b]}" for a, b in SPANS]
    assert [m[:2] for m in brat(TEXT, *lines).documents[0].mentions] == SPANS


def test_a_mention_that_cannot_be_placed_is_listed_with_its_relation():
    found = brat(
        "Aspirin eased pain, more pain.",
        "T1\tDrug 0 7\tAspirin",
        "T2\tDisease 19 23\tpain",  # between two that are equally likely
        "T3\tDrug 90 97\theparin",
        "R1\teases Arg1:T1 Arg2:T2",
    )
    assert quotes(found) == [("Aspirin", "Drug")]
    assert [problem.split(": ")[0] for problem in found.log.problems] == [
        f"1.ann, line {line}" for line in (2, 3, 4)
    ]


def test_a_lone_slip_moves_to_the_only_place_that_fits():
    found = brat("Aspirin eased pain.", "T1\tDrug 0 7\tAspirin", "T2\tDisease 11 15\tpain")
    assert found.documents[0].mentions[1][:2] == (14, 18)
    assert found.log.repairs == {"mentions moved to where their text is": 1}


def test_fragments_events_and_concepts():
    (document,) = brat(
        "left and right\nhip pain",
        "T1\tSite 0 4;15 18\tleft hip\t",
        "T2\tSite 9 14;15 18\tright hip",
        "T3\tSign 19 23\tpain\tan extra column",
        "E1\tSign:T3",
        "R1\tat Arg1:E1 Arg2:T1\t",
        "N1\tReference T3 UMLS:C1\tPain",
    ).documents
    assert [m.fragments for m in document.mentions] == [((0, 4), (15, 18)), (), ()]
    assert document.mentions[2].concepts == ("UMLS:C1",)
    assert document.relations == [("at", 2, 0)]


def test_valid_utf8_is_never_taken_for_windows_1252():
    text = "Mass of 20 cm × 5 cm at 37°C; TNF-α; Pearse’s stain™"
    assert brat(text, "T1\tX 0 4\tMass").documents[0].text == text
