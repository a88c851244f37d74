"""Scores from counts, against scikit-learn, seqeval and SciPy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from seqeval import metrics as seqeval
from seqeval.scheme import IOB2, Entities
from sklearn import metrics

from bioshift.corpora.model import ConceptRelation, Corpus, CorpusInfo, Document, Mention, Schema
from bioshift.tasks import count_scores
from bioshift.tasks.entities.matching import Matching
from bioshift.tasks.relations import metrics as relation_scores

SAME = {"A": "A", "B": "B"}
LABEL = st.integers(0, 1)
TAG = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])
SPAN = st.tuples(st.integers(0, 1), st.integers(0, 12), st.integers(1, 6), st.sampled_from("AB"))


def spans(rows, **more):
    table = pd.DataFrame(rows, columns=["document", "start", "end", "type"])
    return table.astype({"document": int, "start": int, "end": int, "type": "str"}).assign(**more)


def tagged(sentences):
    found = enumerate(Entities(sentences, IOB2).entities)
    return [(i, e.start, e.end, e.tag) for i, entities in found for e in entities]


@given(st.lists(st.tuples(st.integers(0, 3), LABEL, LABEL, st.integers(0, 4)), min_size=1))
def test_macro_f1_and_auc_agree_with_scikit_learn(rows):
    pairs = pd.DataFrame(rows, columns=["document", "gold", "predicted", "score"])
    counts = count_scores.confusion(pairs, np.arange(4)).sum(axis=0)
    expected = metrics.f1_score(pairs.gold, pairs.predicted, average="macro")
    assert relation_scores.macro_f1(counts) == pytest.approx(expected)
    both = pairs.gold.nunique() == 2
    expected = metrics.roc_auc_score(pairs.gold, pairs.score) if both else np.nan
    sums = relation_scores.placements(pairs, np.arange(4)).sum(axis=0)
    assert relation_scores.auc(sums) == pytest.approx(expected, nan_ok=True)


def test_trivial_baselines():
    gold = [1] * 20 + [0] * 80
    silent = metrics.f1_score(gold, [0] * 100, average="macro")
    assert relation_scores.always_unrelated(20, 80) == pytest.approx(silent)
    assert relation_scores.random_baseline(20, 80) == pytest.approx(0.5)


def test_concept_pairs_count_once_a_document_and_unreached_ones_are_misses():
    mentions = [Mention(0, 1, "T", (concept,)) for concept in ("c1", "d1", "c1", "d2")]
    annotated = [ConceptRelation("R", "c1", "d1"), ConceptRelation("R", "c9", "d9")]
    info = CorpusInfo("", "", "", Schema.of(["T"], ["R"]), {}, 0, 0)
    corpus = Corpus(info, [Document("1", "x", mentions, concept_relations=annotated)])
    related = pd.DataFrame({"document": 0, "head": [0, 1, 0, 2], "tail": [1, 2, 3, 3]})
    counts = relation_scores.AnnotatedRelations(corpus, np.array([0])).counts(
        related.assign(gold=0, predicted=1), "predicted"
    )
    assert counts.tolist() == [[1, 1, 1]]


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), min_size=1, max_size=4))
def test_strict_f1_agrees_with_seqeval(sentences):
    gold, predicted = ([[pair[side] for pair in words] for words in sentences] for side in (0, 1))
    tables = spans(tagged(gold), contiguous=True), spans(tagged(predicted))
    counts = Matching(*tables, np.arange(len(sentences)), SAME, SAME).strict().sum(axis=(0, 1))
    expected = seqeval.f1_score(gold, predicted, mode="strict", scheme=IOB2, zero_division=0)
    assert np.nan_to_num(count_scores.f1(counts)) == pytest.approx(expected)


@given(st.sets(SPAN, min_size=1), st.lists(st.lists(TAG, min_size=1, max_size=16), min_size=2))
def test_overlap_finds_the_most_one_to_one_matches(sized, tags):
    gold = [(document, start, start + size, kind) for document, start, size, kind in sized]
    predicted = tagged(tags[:2])
    touch = [[g[::3] == p[::3] and g[1] < p[2] and p[1] < g[2] for p in predicted] for g in gold]
    most = (maximum_bipartite_matching(csr_array(np.array(touch, bool))) >= 0).sum()
    matching = Matching(spans(gold, contiguous=True), spans(predicted), np.arange(2), SAME, SAME)
    expected = [most, len(predicted) - most, len(gold) - most]
    assert matching.overlap().sum(axis=(0, 1)).tolist() == expected


def test_a_mention_in_fragments_is_a_strict_miss_even_when_its_outline_is_predicted():
    span = [(0, 0, 9, "A")]
    matching = Matching(spans(span, contiguous=False), spans(span), np.arange(1), SAME, SAME)
    assert matching.strict()[0, 0].tolist() == [0, 1, 1]
    assert matching.overlap()[0, 0].tolist() == [1, 0, 0]


def test_only_shared_types_are_scored_and_spans_that_the_mapping_merges_count_once():
    gold = spans([(3, 0, 4, "ADR"), (3, 0, 4, "DI"), (3, 5, 9, "Gene")], contiguous=True)
    predicted = spans([(3, 0, 4, "Disease"), (3, 5, 9, "Disease"), (3, 10, 12, "Drug")])
    mappings = {"ADR": "d", "DI": "d", "Gene": "g"}, {"Disease": "d", "Drug": "c"}
    matching = Matching(gold, predicted, np.array([3]), *mappings)
    assert matching.types == ["d"]
    assert matching.strict().tolist() == [[[1, 1, 0]]]


@given(st.lists(st.tuples(*[st.sampled_from(["", "A", "B"])] * 2, st.integers(1, 9)), min_size=1))
def test_subword_f1_is_micro_f1_over_pieces_without_the_outside_class(rows):
    pieces = pd.DataFrame(rows, columns=["gold", "predicted", "count"]).assign(document=0)
    matching = Matching(spans([], contiguous=True), spans([]), np.arange(1), SAME, SAME)
    options = {"labels": ["A", "B"], "average": "micro", "zero_division": 0}
    expected = metrics.f1_score(
        pieces.gold, pieces.predicted, sample_weight=pieces["count"], **options
    )
    found = count_scores.f1(matching.subword(pieces).sum(axis=(0, 1)))
    assert np.nan_to_num(found) == pytest.approx(expected)
