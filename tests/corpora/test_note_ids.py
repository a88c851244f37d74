"""A number is a PubMed id only where that is known, or where the texts agree."""

import pytest
from corpora.writers import as_files

import bioshift
from bioshift.corpora import files, importing, library, overlap
from bioshift.studies import study as studies
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES


def shared_count(first, second):
    return overlap.shared(library.info(first).id, library.info(second).id).sum()


def test_two_hospitals_share_no_note(shared):
    for name in ("hospA", "hospB"):
        bioshift.add_corpus(shared / f"inputs/corpora/note-ids/{name}.jsonl", name)
    assert {document.pubmed_id for document in bioshift.load_corpus("hospA").documents} == {""}
    assert shared_count("hospA", "hospB") == 0


def ward(name, drug):
    blocks = (
        f"{7_000_000 + n}|t|{drug} note {n}.\n{7_000_000 + n}|a|Seen on ward {name} today.\n"
        f"{7_000_000 + n}\t0\t4\t{drug}\tDrug\n"
        for n in range(30)
    )
    importing.add(as_files({"notes.pubtator": "\n".join(blocks)}), name)


@pytest.mark.slow
def test_nor_in_a_format_whose_ids_are_meant_as_pubmeds():
    for name, drug in {"a": "Zinc", "b": "Iron", "c": "Gold"}.items():
        ward(name, drug)
    study = bioshift.transfer(["a", "b", "c"], "dictionary", task="entities", pooled=True)
    assert set(study.cells.dropped) == {0}
    pool = list(studies.load(study.id).runs.values())[-1]
    each = [len(examples.of_subset(ENTITIES, part)[0]) for part in pool.sources]
    assert len(examples.pooled(ENTITIES, pool.sources)) == sum(each)


@pytest.mark.slow
@pytest.mark.parametrize(("archive", "count"), [("biored", 204), ("phaedra", 5), ("chemprot", 1)])
def test_abstracts_are_found_whatever_their_format_and_name(archive, count, real_corpora):
    importing.add(files.gather([real_corpora / f"{archive}.tar.gz"]), "own")
    assert shared_count("bc5cdr", "own") == shared_count("own", "bc5cdr") == count
