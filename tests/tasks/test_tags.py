from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_text import corpus, document
from seqeval.metrics.sequence_labeling import get_entities

from bioshift.corpora.model import Mention
from bioshift.errors import UserError
from bioshift.tasks import examples, subsets
from bioshift.tasks.entities import ENTITIES, tagging

TYPES = ["Disease", "Drug"]
NAMES = ["O", "B-Disease", "I-Disease", "B-Drug", "I-Drug"]


def test_what_tags_cannot_express_stays_in_the_gold():
    doc = document(
        "[Renal failure|Disease] after [Ca|Drug]2 and [heroin|Drug] [LSD|Drug], hip or arm pain."
    )
    doc.mentions += [
        Mention(6, 13, "Disease"),
        Mention(0, 13, "Disease"),
        Mention(40, 55, "Disease", fragments=((40, 43), (51, 55))),
    ]
    data = examples.of_corpus(ENTITIES, corpus(doc))
    found = {doc.text[s.start : s.end]: s.expressible for s in data.spans.itertuples()}
    assert len(data.spans) == 6
    assert {text for text, fits in found.items() if fits} == {"Renal failure", "heroin", "LSD"}
    tags = tagging.to_tags(data.spans, TYPES, len(data.words.codes))
    assert tags[:8].tolist() == [1, 2, 0, 0, 0, 3, 3, 0]


@given(st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=6), min_size=1, max_size=4))
def test_spans_are_those_that_seqeval_reads(sentences):
    documents = [document(" ".join("w" * len(tags))) for tags in sentences]
    data = examples.of_corpus(ENTITIES, corpus(*documents))
    spans = tagging.to_spans(np.concatenate(sentences), TYPES, data.table, data.words)
    assert spans[["document", "type", "start", "end"]].values.tolist() == [
        [index, kind, 2 * first, 2 * last + 1]
        for index, tags in enumerate(sentences)
        for kind, first, last in get_entities([NAMES[tag] for tag in tags])
    ]


@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(0, 999))
def test_viterbi_finds_the_best_legal_tags(sizes, seed):
    scores = np.random.default_rng(seed).normal(size=(sum(sizes), 5))
    expected = []
    for rows in np.split(scores, np.cumsum(sizes)[:-1]):
        legal = [
            tags
            for tags in product(range(5), repeat=len(rows))
            if all(b not in (2, 4) or a in (b, b - 1) for a, b in pairwise((0, *tags)))
        ]
        expected += max(legal, key=lambda tags, rows=rows: rows[range(len(rows)), tags].sum())
    assert tagging.likeliest_tags(scores, np.array(sizes)).tolist() == expected


@given(st.lists(st.integers(1, 9), min_size=5, max_size=30), st.integers(2, 5))
def test_folds_keep_groups_whole_and_test_each_once(sizes, folds):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    splits = np.array([subsets.fold_splits(groups, folds, fold) for fold in range(folds)])
    assert ((splits == "test").sum(0) == 1).all()
    for fold in splits:
        assert {"train", "test"} <= set(fold)
        assert len(set(zip(groups, fold, strict=True))) == len(sizes)


def test_five_folds_split_70_10_20():
    splits = subsets.fold_splits(np.arange(1000), 5, 2).tolist()
    assert [splits.count(split) for split in ("train", "dev", "test")] == [700, 100, 200]


def test_too_few_groups_for_the_folds_is_said():
    with pytest.raises(UserError, match="4 groups of documents is too small for 5 folds"):
        subsets.fold_splits(np.arange(4), 5, 0)
