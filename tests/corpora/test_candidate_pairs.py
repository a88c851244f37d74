"""The pairs that are studied owe nothing to the labels."""

import json
from collections import Counter

import pytest
from corpora.writers import as_files
from using.commands import bioshift as command

import bioshift
from bioshift.corpora import exporting, files, importing, library, reading, statistics
from bioshift.health import checks
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.tasks import examples
from bioshift.tasks.relations import RELATIONS, type_pairs


def pairs_of(name):
    """All the pairs of a corpus, as a study makes them."""
    part = plan(Design(corpora=(name,), models=("linear",))).cells[0].subset
    return examples.of_whole(RELATIONS, part).table


def warnings(name):
    return [check.name for check in checks.health(library.info(name)) if check.warns]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "pairs", "related"),
    [("hprd50", 433, 163), ("lll", 330, 164), ("iepa", 817, 335), ("aimed", 5775, 991)],
)
def test_every_two_proteins_are_a_pair_of_one_type(name, pairs, related, real_corpora):
    assert command(f"corpus add {real_corpora / name}.tar.gz --name own")["discarded_pairs"] == 0
    table = pairs_of("own")
    assert (len(table), table.gold.sum()) == (pairs, related)
    assert {*table.head_type.str.lower(), *table.tail_type.str.lower()} == {"protein"}
    assert "Types and labels" not in warnings("own")
    assert command("corpus schema own --reset")["id"] == library.info("own").id


@pytest.mark.slow
def test_bioinfer_keeps_its_published_pairs(real_corpora):
    assert len(pairs_of("bioinfer")) == 9666


@pytest.mark.slow
def test_the_drug_dialects_pairs_are_those_listed(real_corpora):
    found = files.gather([real_corpora / "ddi.tar.gz"])
    listed = [file for file in found if file.suffix == ".xml" and "DrugNER" not in str(file.path)]
    importing.add(listed, "own")
    table, documents = pairs_of("own"), library.load_named("own").documents
    in_test = table.document.map(lambda index: documents[index].split == "test")
    assert (in_test.sum(), table.gold[in_test].sum()) == (5716, 979)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hprd50", "lll"])
def test_ids_and_roles_in_another_format_are_noticed(name, real_corpora, tmp_path):
    importing.add(files.gather([real_corpora / f"{name}.tar.gz"]), "xml")
    exporting.export(library.load_named("xml"), tmp_path / "typed.jsonl")
    added = command(f"corpus add {tmp_path / 'typed.jsonl'} --name typed")
    assert added["discarded_pairs"] == len(pairs_of("xml")) - len(pairs_of("typed")) > 0
    assert "Types and labels" in warnings("typed")
    with pytest.warns(UserWarning, match="types give the label away"):
        bioshift.transfer("typed", "linear")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bc5cdr", "chemprot", "phaedra", "maccrobat", "chia"])
def test_honest_types_are_not(name, real_corpora):
    assert not type_pairs.of(library.info(name).id).give_label_away


def note(number, split, *relations):
    spans = [[0, 4, "Drug"], [10, 14, "ADE"], [18, 22, "Dose"]]
    links = [{"head": 0, "tail": tail, "label": "R"} for tail in relations]
    record = {"id": number, "text": f"Zinc gave rash at 5 mg, day {number}", "split": split}
    return json.dumps(record | {"spans": spans, "relations": links}) + "\n"


def test_the_test_split_proposes_no_pair():
    lines = [note(1, "train", 1), note(2, "dev", 1), note(3, "test", 1, 2)]
    info = importing.add(as_files({"c.jsonl": "".join(lines)}), "own").info
    assert info.schema.pairs == (("ADE", "Drug"),)
    assert type_pairs.of(info.id)[:4] == (9, 4, 6, 1)


@pytest.mark.parametrize("edit", ["--pair Drug+ADE", "--entity-type Drug --entity-type ADE"])
def test_statistics_count_what_the_schema_studies(edit):
    importing.add(as_files({"c.jsonl": "".join(note(n, "", 1, 2) for n in range(60))}), "own")
    assert "120 relations" in statistics.summary(library.info("own"))
    command(f"corpus schema own {edit}")
    assert "60 relations" in statistics.summary(library.info("own"))
    assert statistics.relation_table(library.info("own").id)["All"].tolist() == [60]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["jsonl", "json"])
def test_a_table_that_lists_unrelated_pairs_gives_those_pairs_alone(suffix, tmp_path):
    rows = [
        f"{n},Zinc and iron gave rash and gout {n},{drug},Drug,{ade},ADE,{label}\n"
        for n in range(10)
        for drug, ade, label in (("Zinc", "rash", 1), ("iron", "gout", 0))
    ]
    table = "id,text,head,head_label,tail,tail_label,relation\n" + "".join(rows)
    info = importing.add(as_files({"c.csv": table}), "own", reading.Options()).info
    assert Counter(pairs_of("own").gold) == {0: 10, 1: 10}
    assert (type_pairs.of(info.id).unlisted, "Types and labels" in warnings("own")) == (20, True)
    importing.add(as_files({"c.csv": table.replace(",0\n", ",\n")}), "blanks")
    assert Counter(pairs_of("blanks").gold) == {0: 30, 1: 10}
    exporting.export(library.load_named("own"), tmp_path / f"out.{suffix}")
    assert importing.add(files.gather([tmp_path / f"out.{suffix}"]), "again").info.id == info.id
    assert "pairs were those that the corpus lists." in bioshift.transfer("own", "linear").methods


@pytest.mark.parametrize("label", ["-1", "not related", "No-rel", "DDI-false", "neg", "Other"])
def test_a_label_that_may_mean_no_relation_is_never_silently_one(label):
    table = f"text,head,tail,relation\nZinc gave rash,Zinc,rash,1\nIron or gout,Iron,gout,{label}\n"
    record = importing.add(as_files({"c.csv": table}), "own")
    assert record.info.relations == (2 if label == "Other" else 1)
    assert repr(label) in " ".join([*record.problems, *record.repairs])


@pytest.mark.slow
def test_duplicate_mentions_give_the_same_pairs_and_scores(shared):
    scores = []
    for name in ("dup", "nodup"):
        bioshift.add_corpus(shared / f"inputs/corpora/duplicate-mentions/{name}.jsonl", name)
        assert len(pairs_of(name)) == 180
        cells = bioshift.transfer(name, "linear").cells
        scores.append(cells[["f1", "annotated_f1"]].to_numpy().tolist())
    assert scores[0] == scores[1]
    assert scores[0][-1] == [1, 1]


@pytest.mark.slow
def test_duplicates_give_new_ids_to_relation_runs_alone(real_corpora):
    def corrections(task, model):
        design = Design(task=task, corpora=("chia",), models=(model,))
        return plan(design).cells[-1].subset.corrections

    assert corrections("relations", "linear") == ("distinct-pairs",)
    assert "distinct-pairs" not in corrections("entities", "dictionary")
    table = pairs_of("chia")
    documents = library.load_named("chia").documents
    ends = [
        (index, documents[index].mentions[head], documents[index].mentions[tail])
        for index, head, tail in table[["document", "head", "tail"]].to_numpy()
    ]
    assert len(set(ends)) == len(ends)


@pytest.mark.slow
def test_a_model_of_proteins_pairs_any_ids_and_another_model_its_own_types(real_corpora, tmp_path):
    assert command(f"corpus add {real_corpora / 'lll.tar.gz'} --name own")["repairs"]
    proteins = bioshift.transfer("own", "linear")
    assert len(proteins.predict(files=real_corpora / "hprd50.tar.gz")) == 433
    (tmp_path / "typed.xml").write_text(
        '<corpus><document id="d"><sentence text="Zinc gave rash">'
        '<entity id="a" charOffset="0-4" type="Chemical"/>'
        '<entity id="b" charOffset="10-14" type="Disease"/></sentence></document></corpus>'
    )
    pairs = bioshift.transfer("sample-abstracts", "linear").predict(files=tmp_path / "typed.xml")
    assert pairs[["head_type", "tail_type"]].to_numpy().tolist() == [["Chemical", "Disease"]]
