"""Text to predict on is read whole, and the same however it is wrapped or filed."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioshift.corpora import library
from bioshift.corpora.sentences import split_sentences
from bioshift.corpora.texts import read_texts
from bioshift.errors import UserError
from bioshift.tasks.words import Words

PROSE = (
    "Lithium was started in March 2019 after the patient was seen by Dr. Jones. She developed "
    "hypothyroidism (TSH 12) and tremor, which were treated with Synthroid - a low dose at first. "
    "RESULTS: The rash that followed IV heparin resolved in 3 days, as did the E. coli infection."
)


def sentences(text):
    return [" ".join(text[start:end].split()) for start, end in split_sentences(text)]


def read(folder, **texts):
    for name, text in texts.items():
        (folder / name).write_text(text)
    return read_texts([folder / name for name in texts])


@given(st.integers(30, 140), st.sampled_from(["\n", "\r\n", " \n", "\n  "]))
def test_wrapping_prose_changes_no_sentence(width, line_end):
    assert sentences(line_end.join(textwrap.wrap(PROSE, width))) == sentences(PROSE)


@pytest.mark.slow
@pytest.mark.parametrize("width", [40, 72, 100])
def test_nor_in_real_abstracts(width, real_corpora):
    for document in library.load_named("bc5cdr").documents[:500]:
        wrapped = textwrap.fill(
            document.text, width, break_long_words=False, break_on_hyphens=False
        )
        assert sentences(wrapped) == sentences(document.text)


@pytest.mark.parametrize(
    "expected",
    [
        ["treatment with lithium\ncaused hypothyroidism"],
        ["Lithium and the thyroid", "We report a patient whose thyroid gland\nfailed in 2019."],
        ["Medications:", "warfarin 5 mg daily", "heparin 5000 units", "aspirin", "No nausea."],
        ["- lithium was stopped in the spring of\n  last year", "- heparin was given for two days"],
        ["takes heparin", "no known allergies", "lives alone", "mother had seizures."],
        ["Treatment with\nlithium caused\nhypothyroidism in two of them."],
        ["Allergies: penicillin and sulfa drugs", "Family history: mother had seizures"],
        ["Known allergy to heparin or aspirin", "Pregnant or breastfeeding women", "Renal failure"],
    ],
)
def test_titles_and_lists_keep_their_lines(expected):
    assert sentences("\n".join(expected)) == [" ".join(line.split()) for line in expected]


def test_sentences_go_on_after_a_numbered_list(shared):
    (document,) = read_texts([shared / "inputs/text/numbered-list.txt"]).documents
    assert [document.text[start:end] for start, end in document.sentences][2:] == [
        *("2) Stop heparin.", "The rash resolved last year.", "Denies pain."),
        "Mother had seizures.",
    ]


def test_other_files_change_no_document(tmp_path):
    wrapped = textwrap.fill(PROSE, 60)
    alone = read(tmp_path, **{"a.txt": wrapped}).documents[0]
    assert read(tmp_path, **{"a.txt": wrapped, "b.txt": f"{PROSE}\n" * 50}).documents[0] == alone


@pytest.mark.slow
def test_no_abstract_is_taken_for_conll(real_corpora, tmp_path):
    texts = {f"{d.id}.txt": d.text for d in library.load_named("bc5cdr").documents}
    assert {f"{d.id}.txt": d.text for d in read(tmp_path, **texts).documents} == texts


@pytest.mark.parametrize(
    "text",
    ["Hepatitis B", "Group O\n", "Start L-dopa\nStop S-warfarin\n", "Then I fell.\nSo I sat.\n"],
)
def test_nor_a_short_note(text, tmp_path):
    assert [document.text for document in read(tmp_path, **{"a.txt": text}).documents] == [text]


def test_a_folders_documents_are_told_apart_and_its_other_files_listed(shared):
    found = read_texts([shared / "inputs/text/folder"])
    assert [document.id for document in found.documents] == [
        "consult",
        *(f"folder/patient{name}/discharge" for name in "ABC"),
        "licensed_nurse_note",
    ]
    listed = [problem.partition(":")[0] for problem in found.log.problems]
    assert listed == ["folder/patientB/letter.doc", "folder/patientB/scan.pdf"]


def test_files_that_differ_in_their_suffix_alone(tmp_path):
    found = read(tmp_path, **{"a.txt": "One.", "a.md": "One.", "README.md": "Two."})
    assert [document.id for document in found.documents] == ["README", "a.md", "a.txt"]


@pytest.mark.parametrize(
    "written",
    [
        {"a.csv": "id,Title,Abstract,year\n1,Zinc and rash,We gave zinc to rats.,2020\n"},
        {"a.jsonl": '{"id": 1, "Title": "Zinc and rash", "text": "We gave zinc.", "year": 2020}'},
    ],
)
def test_text_that_is_not_read_is_named(written, tmp_path):
    (problem,) = read(tmp_path, **written).log.problems
    assert "title" in problem.lower()
    assert "year" not in problem


@given(st.lists(st.tuples(st.integers(0, len(PROSE)), st.sampled_from("\ufeff\u200b\xad\u2060"))))
def test_invisible_characters_change_no_word_or_sentence(insertions):
    text = PROSE
    for place, character in insertions:
        text = text[:place] + character + text[place:]
    clean, marked = Words.of([PROSE]), Words.of([text])
    assert [marked.vocabulary[c] for c in marked.codes] == [
        clean.vocabulary[c] for c in clean.codes
    ]
    for start, end, code in zip(marked.starts, marked.ends, marked.codes, strict=True):
        word = marked.vocabulary[code].lstrip()
        assert (text[start - 1], text[end - 2]) == (word[0], word[-1])
    visible = ["".join(filter(str.isprintable, one)).strip() for one in sentences(text)]
    assert visible == sentences(PROSE)


def test_a_table_without_text_stops_no_other_file(tmp_path):
    tables = {"b.csv": "id,text\n1,Two.\n", "list.csv": "One two.\nThree, four.\n"}
    found = read(tmp_path, **{"a.txt": "One."}, **tables)
    assert [document.text for document in found.documents] == ["Two.", "One."]
    assert found.log.problems[0].startswith("list.csv: ")


@given(st.integers(30, 140))
def test_wrapping_capitals_changes_no_sentence(width):
    text = (
        "AT DISCHARGE SHE TOOK ASPIRIN 81 MG DAILY PLUS LISINOPRIL 10 MG DAILY PLUS METFORMIN 500 "
        "MG TWICE DAILY PLUS WARFARIN 5 MG NIGHTLY WHICH CAUSED NAUSEA. SHE WENT HOME."
    )
    heading = "HISTORY OF PRESENT ILLNESS:"
    assert sentences(f"{heading}\n{textwrap.fill(text, width)}") == [heading, *sentences(text)]


def test_every_row_of_a_table_is_read_under_its_own_number(tmp_path):
    rows = "patient,text\n7,No nausea.\n8,No nausea.\n9,\n10,Lithium caused tremor.\n"
    found = read(tmp_path, **{"a.csv": rows})
    assert [(document.id, document.text) for document in found.documents] == [
        ("a-1", "No nausea."),
        ("a-2", "No nausea."),
        ("a-4", "Lithium caused tremor."),
    ]
    (joined,) = read(tmp_path, **{"b.csv": "id,text\n1,No pain\n1,no rash\n1,No pain\n"}).documents
    assert (joined.text, len(joined.sentences)) == ("No pain\nno rash\nNo pain", 3)


def test_prose_in_a_csv_file_is_not_cut_at_its_commas(tmp_path):
    with pytest.raises(UserError, match="--format lines"):
        read(tmp_path, **{"a.csv": "Lithium caused tremor.\nCocaine caused seizures, nausea.\n"})
