import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_text import corpus, document

from bioshift.corpora import library
from bioshift.corpora.model import ConceptRelation
from bioshift.corpora.words import WORD
from bioshift.tasks.relations import pairing
from bioshift.tasks.words import Words


def pairs(doc, *options):
    return pairing.candidates(corpus(doc), *options)[["head", "tail", "gold"]].values.tolist()


@given(st.lists(st.text("aβ😀 \n\r\t-_1\u0301", max_size=12), max_size=4))
def test_words_are_those_of_each_text(texts):
    words = Words.of(texts)
    for index, text in enumerate(texts):
        first, stop = words.locate(index, 0, len(text))
        starts, ends = (
            at[first:stop] - words.document_starts[index] for at in (words.starts, words.ends)
        )
        assert list(zip(starts, ends, strict=True)) == [m.span() for m in WORD.finditer(text)]
        assert [words.vocabulary[c].lstrip() for c in words.codes[first:stop]] == WORD.findall(text)


def test_one_rule_serves_both_classes():
    far = " very" * 12
    doc = document(
        f"[Aspirin|Drug] and [codeine|Drug] caused{far} bad [ulcers|Disease]. Then [pain|Disease].",
        related=[(2, 0), (0, 3)],
    )
    table = pairing.candidates(corpus(doc))
    assert pairs(doc) == [[0, 2, 1], [1, 2, 0]]
    assert table.distance.tolist() == [16, 14]
    assert table["between"].tolist() == [1, 0]
    assert pairing.coverage(corpus(doc), table) == (2, 1)


def test_a_mention_pair_takes_its_concepts_label():
    doc = document(
        "[Pain|Disease|P] after [ASA|Drug|A]. "
        "Also [aspirin|Drug|X|A], [pain|Disease|P], [flu|Disease|F].",
        concept_relations=[ConceptRelation("causes", "A", "P"), ConceptRelation("other", "A", "F")],
    )
    assert pairs(doc) == [[0, 1, 1], [2, 3, 1], [2, 4, 0]]


def test_gu_keeps_the_nearest_mentions_and_crosses_sentences_only_when_it_must():
    doc = document(
        "[Aspirin|Drug] or [aspirin|Drug] caused [ulcers|Disease]. Then [pain|Disease] and "
        "[ulcers|Disease] came."
    )
    assert pairs(doc, "gu") == [[1, 2, 0], [1, 3, 0]]


@pytest.mark.parametrize(("gap", "kept"), [(9, True), (10, False)])
def test_gu_limits_distance_but_the_paper_spares_related_pairs(gap, kept):
    doc = document(f"[Aspirin|Drug]{' so' * gap} [ulcers|Disease].", related=[(0, 1)])
    assert bool(pairs(doc, "gu")) == kept
    assert pairs(doc, "gu", True) == [[0, 1, 1]]


def test_xu_limits_characters_and_mentions_between():
    doc = document("[Aspirin|Drug]. " + "Then [pain|Disease]. " * 5)
    assert [tail for _, tail, _ in pairs(doc, "xu")] == [1, 2, 3, 4]
    assert not pairs(document(f"[Aspirin|Drug]{' so' * 333} [pain|Disease]."), "xu")


@pytest.mark.slow
def test_the_sentence_rule_loses_what_the_literature_says_of_bc5cdr(real_corpora):
    bc5cdr = library.load(library.info("bc5cdr").id)
    annotated, left_out = pairing.coverage(bc5cdr, pairing.candidates(bc5cdr))
    assert annotated == 1038 + 1012 + 1066
    assert 0.25 < left_out / annotated < 0.33
