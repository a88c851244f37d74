"""Votes on a word's type, and mentions that are not whole."""

import numpy as np
import pandas as pd
import pytest
from marked_text import corpus, document

from bioshift.tasks.entities import ENTITIES, tagging
from bioshift.tasks.examples import of_corpus
from bioshift.training.recipes import consistency

TYPES = ["Disease", "Drug"]


def sentences(*texts):
    return of_corpus(ENTITIES, corpus(*map(document, texts)))


def test_a_word_is_pulled_by_its_own_document_and_the_unlabelled_text_alone():
    used = consistency.uses(sentences("Zinc 2 zinc 2", "zinc"))
    sure, doubtful = [0.1, 0.6, 0.3], [0.7, 0.1, 0.2]  # outside, beginning, inside
    given = np.log([sure, sure, doubtful, doubtful, doubtful])
    type_of_tag = np.array([0, 1, 1])

    pulled = np.exp(consistency.agreed(given, type_of_tag, used))
    outside = 0.3 * 0.7 + 0.7 * (0.1 + 0.7) / 2
    assert pulled[2] == pytest.approx([outside, (1 - outside) / 3, (1 - outside) * 2 / 3])
    assert pulled[3:] == pytest.approx(np.array([doubtful, doubtful]))

    elsewhere = pd.DataFrame([[0.0, 6.0]], index=["zinc"])
    pulled = np.exp(consistency.agreed(given, type_of_tag, used, elsewhere))
    assert pulled[4, 0] == pytest.approx(0.3 * 0.7 + 0.7 * 0.7 / 7)
    assert pulled.sum(1) == pytest.approx(1)


def test_only_mentions_that_are_cut_short_are_broken():
    text = "Take [iron (III)|Drug] or [zinc (oral|Drug]) for [pain and|Disease] [flu|Disease]."
    examples = sentences("Skipped.", text).take(np.array([1]))
    used = consistency.uses(examples)
    tags = tagging.to_tags(examples.spans, TYPES, len(examples.words.codes))[used.place]
    broken = consistency.broken(tags, TYPES, examples)
    assert " ".join(used.word[broken]) == "zinc ( oral pain and"
    assert not consistency.broken(0 * tags, TYPES, examples).any()
