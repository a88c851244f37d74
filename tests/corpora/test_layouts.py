"""What real files do, format by format, and how they are split and grouped."""

import json

import pytest
from corpora.writers import (
    NOTES,
    bioc_xml,
    brat,
    i2b2,
    note,
    pubtator,
    quotes,
    read,
    table,
    workbook,
)

from bioshift.corpora.splits import split_named
from bioshift.errors import UserError


def notes(names):
    return [note(name, f"Note {name} .", "Took aspirin .", ("aspirin", "Drug")) for name in names]


def splits(found):
    return {document.id: document.split for document in found.documents}


def test_pubtator_quirks():
    block = "a|1|t|Pain and rash\na|1|a|From x.\n"
    block += "a|1\t0\t4\tPain\tD\na|1\t9\t13\trash\tD\tD1, D2\textra\n"
    passages = "7|t|Intro\n7|a|\n\n7|t|Took heparin\n7|a|\n7\t5\t12\theparin\tC\t-1\n"
    found = read({"c.txt": f"\n{block}\n{passages}\n{block}"})
    assert quotes(found) == [("heparin", "C"), ("Pain", "D"), ("rash", "D")]
    by_id = {document.id: document for document in found.documents}
    assert [m.concepts for m in by_id["a|1"].mentions] == [(), ("D1", "D2")]
    assert by_id["a|1"].sentences == [(0, 13), (14, 21)]
    assert by_id["7"].text == "Intro\nTook heparin"
    assert found.log.problems == [
        "c.txt: left out a repeat of document a|1, with its 2 mentions and 0 relations"
    ]


def test_a_relation_may_name_an_id_that_holds_separators():
    rows = ["1|t|R9Q gout", "1\t0\t3\tR9Q\tV\tp|SUB|R|9|Q", "1\t4\t8\tgout\tD\tD1"]
    found = read({"c.txt": "\n".join([*rows, "1\tAssociation\tp|SUB|R|9|Q\tD1\tNovel"])})
    assert "p|SUB|R|9|Q" in found.documents[0].mentions[0].concepts
    assert found.log.problems == []


def test_conll_2003_columns_and_loose_sentences():
    lines = "Took VBD B-VP O\naspirin NN B-NP I-Drug\n\n# NN B-NP O\npain NN I-NP I-Sign\n"
    loose = read({"train.txt": lines})
    assert quotes(loose) == [("aspirin", "Drug"), ("pain", "Sign")]
    assert (len(loose.documents), loose.has_documents) == (2, False)
    whole = read({"train.txt": f"-DOCSTART- -X- O O\n\n{lines}"})
    assert [d.sentences for d in whole.documents] == [[(0, 12), (13, 19)]]


def test_chemprot_without_its_gold_standard_keeps_the_scored_rows():
    rows = [("CPR:4", "Y "), ("CPR:2", "N "), ("CPR:10", "N ")]
    found = read(
        {
            "abstracts.tsv": '5\t"Zinc" blocks\tTNF.\n',
            "entities.tsv": "5\tT1\tCHEMICAL\t1\t5\tZinc\n5\tT2\tGENE-Y\t14\t17\tTNF\n",
            "relations.tsv": "".join(f"5\t{g}\t{flag}\tX\tArg1:T1\tArg2:T2\n" for g, flag in rows),
        }
    )
    assert found.documents[0].relations == [("CPR:4", 0, 1)]


def test_bioc_passages_may_count_in_bytes():
    title, body = "αβγ study", "Took aspirin"
    annotation = {"text": "aspirin", "locations": [{"offset": 18, "length": 7}]}
    passages = [
        {"offset": 0, "text": title},
        {"offset": 13, "text": body, "annotations": [annotation]},
    ]
    found = read({"c.json": json.dumps([{"documents": [{"id": 1, "passages": passages}]}])})
    assert (found.documents[0].text, quotes(found)) == (f"{title} {body}", [("aspirin", "Entity")])


MADE = """<collection><document><id>x</id><passage><offset>0</offset>
<annotation id="1"><infon key="type">Drug</infon><location length="10" offset="5"/>
<text>folic\\nacid</text></annotation>
<annotation id="2"><infon key="type">Dose</infon><location length="4" offset="16"/>
<text>5 mg</text></annotation>
<relation><infon key="type">do</infon><node refid="2"/><node refid="1"/></relation>
</passage></document></collection>"""


def test_made_keeps_a_patient_out_of_test_even_if_the_files_do_not():
    written = {}
    for patient in range(10):
        for visit, split in enumerate(["train", "train", "test"]):
            written[f"{split}/corpus/{patient}_{visit}"] = (
                f"Took folic\nacid 5 mg on {patient}/{visit}"
            )
            written[f"{split}/annotations/{patient}_{visit}.bioc.xml"] = MADE
    found = read(written, group_pattern=r"(\d+)_")
    assert quotes(found) == [("folic\nacid", "Drug"), ("5 mg", "Dose")] * 30
    assert all(document.relations == [("do", 1, 0)] for document in found.documents)
    assert len({(document.group, document.split) for document in found.documents}) == 10
    assert sorted(splits(found).values()) == ["dev"] * 3 + ["test"] * 6 + ["train"] * 21


def test_i2b2_hospitals_are_train_and_test_texts_may_come_from_another_archive():
    written = {f"data/beth/{path}": text for path, text in i2b2(NOTES[:1]).items()}
    for path, text in i2b2(NOTES[1:2]).items():
        written[f"{'release' if path.endswith('.txt') else 'reference'}/{path}"] = text
    found = read(written | {"data/partners/unannotated/9.txt": "No labels"})
    assert splits(found) == {"11": "train", "12": "test"}
    assert [len(document.relations) for document in found.documents] == [1, 1]
    assert len(found.log.problems) == 1


def test_tweets_with_dashes_long_ids_and_bare_quote_marks():
    found = read(
        {
            "t.tsv": "tweet_id\tuser_id\tcreated_at\ttext\tstart\tend\tspan\tdrug\n"
            '900000000000000001\t1\t2020\t"so Advil helps\t4\t9\tAdvil\tibuprofen\n'
            '900000000000000002\t1\t2020\tnothing today"\t-\t-\t-\t-\n'
        },
        columns={"label": "=Drug"},
    )
    assert quotes(found) == [("Advil", "Drug")]
    assert sorted(splits(found)) == ["900000000000000001", "900000000000000002"]


def test_terms_without_offsets_are_found_in_any_case():
    rows = "ID\tTerm\tExample\n1\tacid\tAntacids fix ACID, mostly\n2\tgout\tNo such word\n"
    found = read({"train.csv": rows})
    assert quotes(found) == [("ACID", "Entity")]
    assert found.log.problems == [
        "train.csv, line 3: left out the mention 'gout', which is not in its text"
    ]


TWO_FILES = {
    "tweets.tsv": "a1\tthis pill gives me headaches\na2\tfeeling fine and well today\n",
    "spans.tsv": "a1\tADE\t19\t28\theadaches\n",
}


@pytest.mark.parametrize("columns", [{}, {"tweets.tsv:text": "2", "spans.tsv:label": "2"}])
def test_texts_and_spans_in_two_files_without_headers(columns):
    found = read(TWO_FILES, columns=columns)
    assert (len(found.documents), quotes(found)) == (2, [("headaches", "ADE")])


def test_a_table_of_pairs_with_a_row_for_each_sentence():
    found = read(
        {
            "p.csv": "Doc,Sentence,E1,E1 type,E2,E2 type,Label\n"
            "d,Zinc gave rash not gout.,Zinc,Drug,rash,ADE,1\n"
            "d,Zinc gave rash not gout.,Zinc,Drug,gout,ADE,0\n"
            "d,Iron gave acne.,Iron,Drug,acne,ADE,1\n"
        }
    )
    assert [words for words, _ in quotes(found)] == ["Zinc", "rash", "gout", "Iron", "acne"]
    assert found.documents[0].relations == [("related", 0, 1), ("related", 3, 4)]


def test_merged_cells_lists_of_spans_and_sheets_as_splits():
    header = ["id", "text", "start", "end", "type"]
    book = {
        "Train": [
            ["Our notes"],
            [],
            header,
            [1, "Zinc or iron", 0, 4, "D"],
            [None, None, 8.0, 12, "D"],
        ],
        "Test": [["id", "text", "entities"], [2, "Took zinc", "[(5, 9, 'D')]"]],
    }
    found = read({"book.xlsx": workbook(book)})
    assert [words for words, _ in quotes(found)] == ["Zinc", "iron", "zinc"]
    assert splits(found) == {"1": "train", "2": "test"}


def test_unknown_columns_are_listed_and_can_be_mapped():
    written = {"t.csv": "Satz;Von;Bis;Art\nNahm Zink;5;9;Drug\n"}
    with pytest.raises(UserError, match=r"Satz, Von, Bis, Art.*--column text=NAME"):
        read(written)
    columns = {"text": "satz", "start": "Von", "end": "3", "label": "Art"}
    assert quotes(read(written, columns=columns)) == [("Zink", "Drug")]
    with pytest.raises(UserError, match="No table has a column 'Typ'"):
        read(written, columns=columns | {"label": "Typ"})


def test_a_patient_column_groups_documents_unasked():
    rows = [f"p{n // 4},Took zinc on day {n},5,9" for n in range(40)]
    found = read({"t.csv": "\n".join(["Patient ID,text,start,end", *rows])})
    assert len({(document.group, document.split) for document in found.documents}) == 10


@pytest.mark.parametrize(
    ("name", "split"),
    [
        *[("CDR_TrainingSet.txt", "train"), ("NCBIdevelopset_corpus", "dev"), ("devel.tsv", "dev")],
        *[("BioInfer-test.xml", "test"), ("VALID", "dev"), ("myTestData", "test"), ("latest", "")],
        *[("devices", ""), ("testosterone", ""), ("training-development", ""), ("restraint", "")],
    ],
)
def test_names_of_splits(name, split):
    assert split_named(name) == split


def test_folders_name_splits_and_dev_comes_from_train():
    written = {
        f"test_data/{folder}/{path}": text
        for folder, names in (("train", [*"abcdefg", "blood_test"]), ("test", "a"))
        for path, text in brat(notes(names)).items()
    }
    found = splits(read(written))
    assert sorted(found.values()) == ["dev", "test"] + ["train"] * 7
    assert found["blood_test"] != "test"
    assert {"a", "a#2"} <= found.keys()


def test_a_fresh_split_is_70_10_20_whatever_the_format_or_order():
    many = notes(map(str, range(100)))
    first = splits(read(pubtator(many)))
    assert sorted(first.values()) == ["dev"] * 10 + ["test"] * 20 + ["train"] * 70
    assert first == splits(read(table(many[::-1])))


def test_one_document_still_imports():
    assert splits(read(pubtator(NOTES[:1]))) == {"11": "train"}


def test_only_large_numbers_are_pubmed_ids():
    assert read(bioc_xml(notes(["21712345"]))).documents[0].pubmed_id == "21712345"
    assert read(bioc_xml(notes(["17"]))).documents[0].pubmed_id == ""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_sentences_run_on_in_hard_wrapped_notes_only(end):
    wrapped = (
        f"Aspirin was stopped on the second day of the stay because of{end}gastritis.{end}Plan"
    )
    for text, count in ((wrapped, 2), (f"Aspirin 5 mg{end}heparin{end}Plan", 3)):
        (document,) = read({"1.txt": text, "1.ann": "T1\tDrug 0 7\tAspirin"}).documents
        assert len(document.sentences) == count
