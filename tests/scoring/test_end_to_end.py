"""Scores from raw text, against what the two stored models find there."""

import pandas as pd
import pytest
from made_up_relations import cell, concept_corpus, rows_of, run, set_f1, typed_corpus

import bioshift
from bioshift.corpora.model import Document, Mention
from bioshift.tasks.relations.end_to_end import Links


@pytest.mark.parametrize("task", ["relations", "typed-relations"])
def test_it_is_what_the_pipeline_finds(tmp_path, task):
    def claim(document, head, tail, label):
        label = "any" if task == "relations" else label
        return document, (head, tail) if label == "boosts" else frozenset((head, tail)), label

    truths, small = typed_corpus(tmp_path, "a"), {"max_train": 14}
    study = run(task, "a", entities="dictionary", **small)
    tagger = run("entities", "a", models=("dictionary",), **small)
    texts = {d.id: d.text for d in bioshift.load_corpus("a").documents if d.split == "test"}
    pairs = study.predict(texts, entities=tagger)
    found = {
        claim(r.document, (r.head_start, r.head_end), (r.tail_start, r.tail_end), r.predicted)
        for r in pairs[~pairs.predicted.isin([0, "none"])].itertuples()
    }
    gold, scores = {claim(*t) for t in truths if t.document in texts}, cell(study, "a")
    assert scores.end_to_end_f1 == pytest.approx(set_f1(gold, found))
    assert 0 < scores.end_to_end_f1 < scores.gold_entity_f1
    spans = set(
        tagger.predictions()[["document", "start", "end"]].itertuples(index=False, name=None)
    )
    reached = [all((d, *end) in spans for end in ends) for d, ends, _ in gold]
    assert scores.entity_ceiling == pytest.approx(sum(reached) / len(gold))

    rows = study.predictions(end_to_end=True).replace("none", 0)
    hits, claimed = (
        (rows.gold == rows.predicted).sum(),
        (rows[["gold", "predicted"]] != 0).sum().sum(),
    )
    assert scores.end_to_end_f1 == pytest.approx(2 * hits / claimed)


@pytest.mark.parametrize("settings", [{"pooled": True}, {"score_on": "all", "folds": 2}])
def test_perfect_entities_lose_nothing(tmp_path, settings):
    typed_corpus(tmp_path, "a")
    typed_corpus(tmp_path, "b", 1)
    study = run("typed-relations", "a", "b", entities="dictionary", metric="end-to-end", **settings)
    cells = study.cells
    assert cells.entity_ceiling.eq(1).all()
    for name in ("end_to_end_f1", "end_to_end_relaxed_f1", "gold_entity_f1"):
        pd.testing.assert_series_equal(cells[name], cells.f1, check_names=False)
    assert study.means.low.notna().all() and len(rows_of(study, "a", end_to_end=True))


def test_concepts_that_are_not_found_are_missed(tmp_path):
    concept_corpus(tmp_path, "a")
    scores = cell(run("document-relations", "a", entities="dictionary"), "a")
    assert scores.gold_entity_f1 == scores.f1 > 0.5
    assert scores.entity_ceiling < 0.3 and scores.end_to_end_f1 < 0.4  # most variants are new


def test_a_relaxed_mention_stands_for_the_one_that_it_overlaps_most():
    text = "acute renal failure and pain"
    documents = [Document("d", text, [Mention(0, 19, "D"), Mention(24, 28, "D")])]
    strict, relaxed = (Links(documents, False, way) for way in (False, True))
    assert strict.of(0, 0, 19) == relaxed.of(0, 6, 25) == [0]
    assert strict.of(0, 6, 19) == [-1] and relaxed.of(0, 20, 23) == [-1]
