"""The public corpora, against the counts in their own files."""

from itertools import combinations_with_replacement

import pytest
from corpora.writers import read

from bioshift.corpora import files, importing, library, schemas, statistics
from bioshift.health import duplicates

# archive: documents, mentions, relations, problems
COUNTS = {
    "bc5cdr": (1500, 28785, 3116, 0),
    "phaedra": (597, 17572, 1171, 0),
    "chemprot": (2432, 62147, 10031, 0),
    "maccrobat": (200, 25189, 16307, 0),
    "chia": (1650, 36825 - 1, 16577, 2),  # one mention is not its text, one .ann has no text
    "ncbi-disease": (793 - 1, 6892 - 11, 0, 1),  # one abstract is there twice
    "drugprot-dev": (750, 18858, 3765, 0),
    "nlmchem-test": (50, 11772 + 639, 0, 0),  # Chemical, and two types that are not studied
    "psytar": (5591, 5043, 0, 0),
    "bioinfer": (836, 4421, 2534, 0),
}
# Stored results are found by these ids: if one changes, users' studies train again.
IDS = {
    "bc5cdr": "4cc708d73d80208f85a4",
    "phaedra": "b2f014daf7ba5d67f46b",
    "chemprot": "fd4daa9ef7da8b480b2d",
    "maccrobat": "fd7318ebdb87d8ab8bcd",
    "chia": "6526deee09c794d1bf26",
    "psytar": "82bfe66dd9766d4b981f",
    "bioinfer": "d5f4b4ec924b2cbd59d6",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", COUNTS)
def test_counts(name, real_corpora):
    record = importing.add(files.gather([real_corpora / f"{name}.tar.gz"]), name)
    info = record.info
    found = (sum(info.documents.values()), info.mentions, info.relations, len(record.problems))
    assert found == COUNTS[name]
    if name in IDS:
        assert info.id == IDS[name]
    splits = {}
    for document in library.load(info.id).documents:
        assert splits.setdefault(document.group, document.split) == document.split
        for mention in filter(info.schema.studied_type, document.mentions):
            assert any(a <= mention.start and mention.end <= b for a, b in document.sentences)


@pytest.mark.slow
def test_bc5cdr_is_the_same_as_bioc(real_corpora):
    as_bioc = files.gather([real_corpora / "bc5cdr-bioc.tar.gz"])
    assert importing.add(as_bioc, "other").info.id == IDS["bc5cdr"]


@pytest.mark.slow
def test_chemprot_and_drugprot_share_743_abstracts(real_corpora):
    library.info("chemprot")
    shared = duplicates.shared_with_others(library.info("drugprot-dev"))
    assert shared[["Corpus", "Shared documents"]].to_numpy().tolist() == [["chemprot", 743]]


@pytest.mark.slow
def test_phaedra_has_the_releases_915_and_256_relations(real_corpora):
    record = library.record("phaedra")
    every_pair = list(combinations_with_replacement(record.info.schema.entity_types, 2))
    info = importing.edit(
        record, schemas.edited(record.info.schema, None, None, every_pair, None)
    ).info
    total = statistics.relation_table(info.id).iloc[-1]
    assert (total["Train"], total["Test"]) == (915, 256)


def test_adverse_effects_reach_through_combinations_and_coreference_but_not_negation():
    words = ["A", "B", "and", "gave", "rash", "it", "gout", "acne"]
    lines = [f"T{i}\tX {5 * i} {5 * i + len(word)}\t{word}" for i, word in enumerate(words)]
    lines += [
        "E1\tCombination:T2 has_participant:T0 has_participant2:T1",
        "E2\tAdverse_effect:T3 has_agent:E1 affects:T4",
        "R1\tCoreference Arg1:T5 Arg2:T0",
        "E3\tAdverse_effect:T3 has_agent2:T5 affects2:T6",
        "E4\tAdverse_effect:T3 has_agent:T1 affects:T7",
        "A1\tNegated E4",
        "E5\tPotential_therapeutic_effect:T3 has_agent:T0 affects:T7",
    ]
    text = "".join(word.ljust(5) for word in words)
    found = read({"1.txt": text, "1.a2": "\n".join(lines)}, format="phaedra-ade")
    assert [relation[1:] for relation in found.documents[0].relations] == [(0, 4), (0, 6), (1, 4)]
