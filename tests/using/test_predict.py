"""Stored models on new text, from the command line and from Python."""

import csv
import json
import re

import pandas as pd
import pytest
import tiny_checkpoints
from using.commands import bioshift

from bioshift.corpora import exporting, library
from bioshift.errors import UserError
from bioshift.storage import store
from bioshift.studies.stored_models import available, choose
from bioshift.worker.apply import predict

pytestmark = pytest.mark.slow  # they share a study, which a child process trains

NOTE = "\r\n  Café 😀 notes.\r\nCisplatin-induced acute renal failure in rats.\r\n"
MARKED = [(19, 28, "Chemical", "Cisplatin"), (37, 56, "Disease", "acute renal failure")]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("using")
    tiny = f"--model {folder / 'tiny'} --epochs 3 --lr 1e-2 --corpus sample-abstracts"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIOSHIFT_HOME", str(folder / "workspace"))
        documents = library.load(library.info("sample-abstracts").id).documents
        words = {word for d in documents for word in re.findall("[a-z]{2,}", d.text.lower())}
        patch.setattr(tiny_checkpoints, "WORDS", sorted(words))
        tiny_checkpoints.build(folder / "tiny", initializer_range=0.02)
        bioshift(
            "transfer --task entities --model dictionary --corpus sample-abstracts --name ents"
        )
        bioshift(
            "transfer --model linear --corpus sample-abstracts --corpus sample-notes "
            "--corpus sample-posts --pooled --name rels"
        )
        bioshift(f"transfer --task entities {tiny} --name tiny-entities")
        bioshift(f"transfer --task relations {tiny} --name tiny-relations")
    return folder / "workspace"


@pytest.fixture(autouse=True)
def home(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOSHIFT_HOME", str(trained))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "note.txt").write_bytes(NOTE.encode())
    return trained


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def spans(found):
    return list(found.mentions[["start", "end", "type", "text"]].itertuples(index=False, name=None))


def test_offsets_index_the_file_as_it_is_and_the_workspace_is_untouched(home, tmp_path):
    before = {file: file.stat().st_mtime_ns for file in home.rglob("*") if file.is_file()}
    assert bioshift("predict ents note.txt -o out.csv")["mentions"] == 2
    written = [
        (int(r["start"]), int(r["end"]), r["type"], r["text"]) for r in rows(tmp_path / "out.csv")
    ]
    assert written == MARKED and all(NOTE[start:end] == text for start, end, _, text in written)
    assert before == {file: file.stat().st_mtime_ns for file in home.rglob("*") if file.is_file()}


@pytest.mark.parametrize("task", ["entities", "relations"])
def test_an_exported_corpus_gets_the_predictions_that_the_study_scored(task, tmp_path):
    corpus = library.load(library.info("sample-abstracts").id)
    exporting.export(corpus, tmp_path / "corpus.jsonl")
    model = choose(f"tiny-{task}")
    scored = pd.read_parquet(store.path(model.cell.evaluation) / "predictions.parquet")
    scored["document"] = [corpus.documents[index].id for index in scored.document]
    table = predict(model, files=["corpus.jsonl"]).table
    table = table[table.document.isin([d.id for d in corpus.documents if d.split == "test"])]
    shared = [name for name in table if name in scored and name != "predicted"]
    assert len(scored) > 20 and table.score.between(0, 1).all() and table.score.std() > 0.05
    pd.testing.assert_frame_equal(
        table[shared].reset_index(drop=True), scored[shared], check_dtype=False, atol=0.02
    )


@pytest.mark.parametrize("source", ["sample-abstracts", "sample-notes", "others:sample-abstracts"])
def test_an_entity_model_feeds_a_relation_model_whatever_it_calls_the_types(source, tmp_path):
    bioshift(f"predict rels note.txt --source {source} --entities ents -o out.csv")
    (row,) = rows(tmp_path / "out.csv")
    assert (row["head_text"], row["head_type"]) == ("Cisplatin", "Chemical")
    assert (row["tail_text"], row["tail_type"]) == ("acute renal failure", "Disease")


def test_written_documents_are_read_back_and_their_types_can_be_translated(tmp_path):
    rels = "rels --source sample-abstracts"
    assert bioshift(f"predict {rels} note.txt --entities ents -o first.jsonl")["relations"] == 1
    first = json.loads((tmp_path / "first.jsonl").read_text())
    assert first["text"] == NOTE and [(r["head"], r["tail"]) for r in first["relations"]] == [
        (0, 1)
    ]
    renamed = json.dumps(first).replace('"Chemical"', '"Rx"').replace('"Disease"', '"Dx"')
    (tmp_path / "own.jsonl").write_text(renamed)
    with pytest.raises(UserError, match="--type Dx=Chemical"):
        bioshift(f"predict {rels} own.jsonl -o again.jsonl")
    partly = bioshift(f"predict {rels} own.jsonl --type rx=chemical -o again.jsonl")
    assert partly["pairs"] == 0 and "unpaired: Dx (1)" in partly["problems"][0]
    bioshift(f"predict {rels} own.jsonl --type rx=chemical --type Dx=Disease -o again.jsonl")
    assert json.loads((tmp_path / "again.jsonl").read_text()) == json.loads(renamed)


@pytest.mark.parametrize(
    ("name", "content", "options", "documents"),
    [
        ("a.txt", "Text,\twith lithium\nand heparin\n", "", ["a", "a"]),
        ("a.txt", "lithium\r\n\r\nheparin", "--format lines", ["a:1", "a:3"]),
        ("a.csv", "id;text\n=1+1;took lithium\n7;took heparin\n", "", ["'=1+1", "7"]),
        ("a.csv", "id,said\nx,lithium\ny,heparin\n", "--column text=said", ["x", "y"]),
        ("a.jsonl", '{"id": 2, "text": "lithium"}\n{"id": 1, "text": "heparin"}', "", ["2", "1"]),
        ("a.txt", "2|t|On lithium\n2|a|None.\n\n1|t|On heparin\n1|a|None.\n", "", ["2", "1"]),
    ],
)
def test_unannotated_files(name, content, options, documents, tmp_path):
    (tmp_path / name).write_bytes(content.encode())
    bioshift(f"predict ents {name} {options} -o out.csv")
    found = [(row["document"], row["text"]) for row in rows(tmp_path / "out.csv")]
    assert found == list(zip(documents, ["lithium", "heparin"], strict=True))


def test_texts_from_python():
    model = choose("ents")
    assert spans(predict(model, texts=NOTE)) == MARKED
    assert list(predict(model, texts=["", " \n", NOTE]).table.document) == ["3", "3"]
    for nothing in ([], [""], ["Nothing here."]):
        assert predict(model, texts=nothing).table.empty
        assert predict(choose("tiny-relations"), texts=nothing, entities=model).table.empty
    assert predict(choose("tiny-entities"), texts=[""]).table.empty


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rels note.txt -o o.csv", "has 6 sources. Choose with --source: sample-abstracts"),
        ("ents note.txt --model bert -o o.csv", "has no model 'bert'"),
        ("tiny-relations note.txt -o o.csv", "marks none.*--entities"),
        ("tiny-relations note.txt --entities tiny-relations -o o.csv", "is a relation model"),
        ("ents note.txt -o note.txt", r"\.csv for a table"),
        ("ents texts.csv -o texts.csv", "among the files to read"),
        ("ents paper.pdf -o o.csv", "neither plain text nor a corpus"),
        ("ents note.txt --calibrate -o o.csv", "not of the transfer recipe"),
        ("ents missing.txt -o o.csv", "no file or folder"),
    ],
)
def test_mistakes_are_explained_and_lose_nothing(line, message, tmp_path):
    (tmp_path / "texts.csv").write_text("text\nlithium\n")
    (tmp_path / "paper.pdf").write_text("%PDF-1.4 lithium")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(UserError, match=message):
        bioshift(f"predict {line}")
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}


def test_the_transfer_recipe_is_calibrated_only_on_request(home, tmp_path):
    line = f"transfer --model {home.parent / 'tiny'} --epochs 3 --lr 1e-2 --corpus sample-abstracts"
    model = choose(bioshift(f"{line} --recipe transfer")["study"])
    exporting.export(library.load(library.info("sample-posts").id), tmp_path / "posts.jsonl")
    before, fitted, after = (
        predict(model, files=["posts.jsonl"], calibrate=asked).table.score.tolist()
        for asked in (False, True, False)
    )
    assert before == after != fitted and len(fitted) == len(before)


def test_folds_are_not_offered():
    before = list(available())
    study = bioshift("crossval --model linear --corpus sample-notes --folds 2")["study"]
    with pytest.raises(UserError, match="cross-validation, which keeps no models"):
        choose(study)
    assert list(available()) == before


def test_invisible_characters_are_no_mentions_and_cut_none():
    text = "Cisplatin-induced acute renal failure in rats."
    marked = "\ufeff" + text.replace("Cisplatin", "Cis\xadplatin").replace(" in ", " \u200b in ")
    for study in ("ents", "tiny-entities"):
        clean, found = (predict(choose(study), texts=[each]).mentions for each in (text, marked))
        assert "Cisplatin" in list(clean.text)
        assert list(found.text.str.replace("\xad", "")) == list(clean.text)


def test_a_pair_is_found_across_a_line_end():
    model, tagger = choose("rels", source="sample-abstracts"), choose("ents")
    texts = ["Treatment with cisplatin caused acute renal failure"]
    texts.append(texts[0].replace("cisplatin ", "cisplatin\n"))
    first, second = predict(model, texts=texts, entities=tagger).pairs.to_dict("records")
    assert first | {"document": "2"} == second
