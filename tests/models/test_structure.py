"""The transfer recipe's rules and its matching of types, on sentences worked out by hand."""

import numpy as np
import pytest
from marked_text import corpus, document

from bioshift.corpora.model import Mention, Schema
from bioshift.tasks.examples import concatenate, of_corpus
from bioshift.tasks.relations import RELATIONS
from bioshift.training.recipes import structure
from bioshift.training.recipes.familiarity import Familiarity

TYPES = ("Disease", "Drug", "Illness", "Pill", "Gene")
ALL_PAIRS = Schema.of(TYPES, ["causes"], [(a, b) for a in TYPES for b in TYPES])


def pairs(*texts):
    return of_corpus(RELATIONS, corpus(*map(document, texts), schema=ALL_PAIRS))


def test_the_members_of_a_list_are_equally_near_and_not_related_to_each_other():
    cues = structure.cues(pairs("[A|Drug], [B|Drug] and [C|Drug] caused [pain|Disease]."))
    # AB, AC, A-pain, BC, B-pain, C-pain
    assert cues["listed"].tolist() == cues["same type"].tolist() == [1, 1, 0, 1, 0, 0]
    assert cues["rank"][[2, 4, 5]].tolist() == [0, 0, 0]
    assert not cues["conjunction"].any()
    assert cues["distance"][2] == pytest.approx((np.log(6) + np.log(2)) / 2)


def test_a_pair_across_clauses_ranks_below_the_pairs_within_them():
    examples = pairs(
        "[A|Drug] caused [pain|Disease], whereas the new [B|Drug] cured [flu|Disease]."
    )
    cues, scores = structure.cues(examples), structure.scores(examples)
    assert (cues["contrast"] > 0).tolist() == [0, 1, 1, 1, 1, 0]
    assert np.exp(cues["rank"]) == pytest.approx([1, 2 * 3, 3 * 3, 2 * 2, 3 * 2, 1])
    assert scores[[0, 5]].min() > scores[1:5].max()


def test_brackets_and_nesting():
    nested = document("[insulin receptor|Gene]")
    nested.mentions.append(Mention(0, 7, "Drug"))
    documents = nested, document("[Aspirin|Drug] ([ASA|Drug])"), document("[A|Drug] or [B|Drug]")
    cues = structure.cues(of_corpus(RELATIONS, corpus(*documents, schema=ALL_PAIRS)))
    assert (cues["nested"].tolist(), cues["bracketed"].tolist()) == ([1, 0, 0], [0, 1, 0])


def test_a_score_depends_on_no_other_sentence():
    texts = "[A|Drug] and [B|Drug]", "[C|Drug] causes [pain|Disease] but not [flu|Disease]"
    alone = np.concatenate([structure.scores(pairs(text)) for text in texts])
    for together in (pairs(*texts), concatenate([pairs(text) for text in texts])):
        assert structure.scores(together) == pytest.approx(alone)


@pytest.mark.parametrize("second_type", ["Disease", "Drug"])
def test_the_threshold_leaves_the_usual_share_above_it(second_type):
    examples = pairs(*(f"[A|Drug] {'so ' * n}[B|{second_type}]" for n in range(1, 11)))
    above = structure.scores(examples) > structure.threshold(examples)
    assert above.tolist() == [True] * 3 + [False] * 7


def test_types_are_matched_by_their_words():
    source = Familiarity.of(
        pairs("[aspirin|Drug] for [flu|Disease]", "[zinc|Drug] for [flu|Disease]")
    )
    target = pairs(
        "[Aspirin|Pill] for [flu|Illness]",  # half of the source's drugs
        "[aspirin|Pill] for [p53|Gene]",  # no word in common
        "[aspirin|Pill] for [aspirin|Pill]",  # never paired in the source
        "[flu|Disease] after [iron|Drug]",  # the source's own names
    )
    renamed, familiarity = source.matched(target).translate(target)
    assert familiarity == pytest.approx([0.5**0.5, 0, 0, 1])
    assert renamed.table.tail_type.tolist() == ["disease", "Gene", "drug", "Drug"]
    assert source.translate(target)[1].tolist() == [0, 0, 0, 1]


def test_a_target_with_no_known_word_is_wholly_unfamiliar():
    source = Familiarity.of(pairs("[aspirin|Drug] for [flu|Disease]"))
    target = pairs("[x|Pill] for [+|Gene]")
    assert source.matched(target).translate(target)[1].tolist() == [0]
