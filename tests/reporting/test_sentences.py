"""Each branch of a verdict has a sentence of its own, with the right names and numbers in it.

tests/stats checks the verdicts themselves.
"""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_scores import curve_of, matrix_of, scores_of
from stored_studies import add_corpus, documents, finish, planned

from bioshift.inspection.cases import open_case
from bioshift.reporting import errors
from bioshift.reporting.compare import tables, verdicts
from bioshift.reporting.compare.comparison import compare
from bioshift.reporting.figures.comparison import difference_figure, score_figure
from bioshift.reporting.sections import curve, domains, matrix, ranking, shift, sources
from bioshift.reporting.study_index import open_results

NAN = float("nan")
BASE = np.array([60, 65, 70, 75, 80, 85, 62, 72])
WOBBLE = np.array([0.1, -0.2, 0.3, -0.4, 0.25, -0.15, 0.05, -0.35])
FOLDS = np.tile([70, 72, 74, 71, 73], (5, 1))
AHEAD = FOLDS + 5 + WOBBLE[:5]
THREE = np.array([[0.9, 0.5, 0.4], [0.7, 0.8, 0.6], [0.4, 0.7, 0.7]])
PLACES = np.array([0, 1, 3, 7, 12])
APART = abs(PLACES[:, None] - PLACES) / 20
FLAT = np.where(np.eye(5), 0.9, np.random.default_rng(0).normal(0.5, 0.01, (5, 5)))


def advice():
    def said(scores=None, **models):
        found = compare(scores or scores_of(**models)).advice
        return found.headline, *found.evidence, found.cost or ""

    times = {"a": 600, "b": 20}
    in_corpus = replace(scores_of(a=BASE, b=BASE + 4), in_corpus_only=True)
    return {
        "There are no scores to compare yet.": said(a=[NAN]),
        "Only a has scores": said(a=BASE),
        "cannot be ranked": said(a=[90, NAN], b=[NAN, 10]),
        "identical scores": said(a=BASE, b=BASE),
        "Use a: it is better than b. ... Wilcoxon's test ... A run of a takes 10 min to train, and "
        "one of b 20 s. The extra time changes the mean F1 by +4.00 points.": said(
            a=BASE + 4, b=BASE, seconds=times
        ),
        "In-corpus, use b: it is better than a.": said(in_corpus),
        "Use b: it is within ±1 point of a": said(a=BASE + 0.3 + WOBBLE, b=BASE, seconds=times),
        "Use a on c0: it is better than b. On c0, a scores 77.0": said(a=AHEAD[:1], b=FOLDS[:1]),
        "Use a on these corpora: it is better than c and b. ... Nemenyi's test, allowing for all "
        "pairs, puts it ahead of c. ... Against b, fold by fold, it is better on every corpus "
        "tested.": said(a=AHEAD, b=FOLDS, c=FOLDS - 9),
        "The best guess is a ... do not separate it from b. ... better on c0, c1, c2 and c3; worse "
        "on c4.": said(a=AHEAD - [[0], [0], [0], [0], [10]], b=FOLDS),
    }


def pairs():
    def said(a, b=BASE):
        return tables.pair_table(compare(scores_of(a=a, b=b)).pairs).iloc[0]

    return {
        "+5.00 ... a is better": said(BASE + 5),
        "−5.00 ... b is better": said(BASE - 5),
        "equivalent": said(BASE + WOBBLE),
        "a is better (by less than the margin)": said(BASE + 0.5 + WOBBLE),
        "+3.00 to +12.00 (94%) ... undecided (too few corpora)": said(
            BASE[:5] + 30 * abs(WOBBLE[:5]), BASE[:5]
        ),
    }


def power():
    def said(corpora, *names):
        scores = scores_of(**{name: BASE[:corpora] + i for i, name in enumerate(names)})
        return [compare(scores).power_warning]

    return {
        "One corpus ... 6 or more": said(1, "a", "b"),
        "Over 5 corpora ... below 0.0625 ... at least 6 corpora": said(5, "a", "b"),
        "corrected for 3 comparisons ... below 0.188 ... at least 7": said(5, "a", "b", "c"),
    }


def ranks():
    def said(*rows):
        found = compare(scores_of(**dict(zip("abc", np.transpose(rows), strict=False))))
        return found.friedman_finding, verdicts.nemenyi_finding(
            found.ranking
        ) if found.ranking else ""

    order = [90, 80, 70]
    return {
        "needs three models, and this comparison has 2": said([90, 80], [90, 80]),
        "needs two corpora ... has 1": said(order),
        "identical scores": said([80] * 3, [70] * 3),
        "finds a difference among the 3 models over 5 corpora ... 1 of the 3": said(*[order] * 5),
        "finds no difference among the 3 models over 6 ... none": said(*[order, order[::-1]] * 3),
        "could not have reached significance ... It could not have reached significance with 2 "
        "corpora": said(order, order),
    }


def adaptation():
    def said(**children):
        scores = scores_of(base=BASE, parents=dict.fromkeys(children, "base"), **children)
        return compare(scores).advice.adaptation[:1]

    orphan = scores_of(a=BASE, b=BASE + 1, parents={"a": "elsewhere"})
    return {
        "a beat its parent, base: +3.00 points": said(a=BASE + 3),
        "a is worse than its parent, base: −3.00 points": said(a=BASE - 3),
        "a is equivalent, within ±1 point, to its parent": said(a=BASE + WOBBLE),
        "undecided whether a beat": said(a=BASE + 20 * WOBBLE),
        "Of the 2 adapted encoders whose parent is here, b beat it.": said(a=BASE - 3, b=BASE + 3),
        "none is shown to beat it": said(a=BASE - 3, b=BASE + WOBBLE),
        "a beat its parent is unknown: elsewhere is not": compare(orphan).advice.adaptation,
    }


def missing_scores():
    whole = scores_of(a=[50], b=[60])
    seeded = pd.concat([whole.rows.assign(seed=0), whole.rows.assign(seed=1, f1=NAN)])
    cases = {
        "Left out for having no scores at all: b.": scores_of(a=[50], b=[NAN]),
        "No score for b on c0.": scores_of(a=[50, 60], b=[NAN, 70]),
        "b on c0 (1 of 2 scored)": scores_of(a=[[50, 60]], b=[[NAN, 70]]),
        "The score is 0 for a on c1": scores_of(a=[50, 0], b=[60, 70]),
        "Seeds are missing for a on c0 and b on c0": replace(whole, rows=seeded),
    }
    return {words: verdicts.warnings(scores) for words, scores in cases.items()}


def gaps():
    paper, three = open_results("paper-relations"), matrix_of(THREE)
    pooled = matrix_of(np.vstack([THREE, [0.8, 0.65, 0.65]]))
    return {
        "m scores 80.0 macro-F1 in-corpus and 55.0 cross-corpus, from gold entities. ... "
        "5.0 points above the random baseline": matrix.gap_finding(three, "m"),
        "m scores 90.0 macro-F1 in-corpus, on c0,": matrix.gap_finding(matrix_of([[0.9]]), "m"),
        "25.0 points below the target's own model on average ... from c2 to c0, 50.0 points "
        "below": matrix.drop_finding(three, "m", "drop"),
        "its score on its source ... from c0 to c2": matrix.drop_finding(three, "m", "row_drop"),
        "of the 6.6 points by which LSTM+CA drops less than BioBERT, 5.0 are": matrix.drop_finding(
            paper, "BioBERT", "drop"
        ),
        "m scores 10.0 points below ... single source, 25.0 points below ... 2 of 3 "
        "targets": matrix.pooling_finding(pooled, "m"),
    }


def lead():
    def said(low=NAN, high=NAN):
        ends = pd.DataFrame([{"model": "m", "against": "n", "low": low, "high": high}])
        return ranking.lead_finding(replace(matrix_of(THREE, n=THREE + 0.04), gaps=ends))

    unranked = matrix_of(THREE, n=np.where(np.eye(3), THREE, NAN))
    return {
        "n transfers best ... 59.0 macro-F1, 4.0 points ahead of m ... +1.0 to +7.0": said(
            -0.07, -0.01
        ),
        "n (59.0 macro-F1) and m cannot be told apart ... the 6 cross-corpus cells that every "
        "model has": said(-0.09, 0.01),
        "n has the highest ... no interval": said(),
        "m scores 55.0 ... no cross-corpus cell: n.": ranking.lead_finding(unranked),
        "One corpus shows nothing": ranking.lead_finding(matrix_of([[0.9]])),
    }


def overestimate():
    def said(f1, meanings):
        return domains.overestimate_finding(matrix_of(f1, meanings=meanings))

    return {
        "overestimates ... 25.0 points below ... 6 of 6 cells ... Each of these": said(
            THREE, "xyz"
        ),
        "25.0 points below if the source annotates the same relation, and 30.0": said(THREE, "xxz"),
        "not consistently overestimate ... 0 of 6": said(np.full((3, 3), 0.6), "xxx"),
    }


def text_domain():
    def said(kinds, gain, meanings=None, noise=0):
        f1 = 0.5 + gain * np.equal.outer(list(kinds), list(kinds)) + noise
        return domains.domain_finding(matrix_of(f1, domains=kinds, meanings=meanings))

    noise = np.random.default_rng(0).normal(0, 0.01, (8, 8))
    return {
        "cannot say": said("sss", 0),
        "better within a text domain ... 5.0 points above ... only the text changes": said(
            "sssscccc", 0.05, "r" * 8
        ),
        "undecided ... points below": said("sssscccc", -0.05, noise=noise),
        "undecided ... could not have fallen below 0.33 ... changes the relation": said(
            "ssc", 0.05
        ),
    }


def distance():
    def said(f1):
        return shift.distance_finding(matrix_of(f1, APART[: len(f1), : len(f1)]), "m")

    return {
        "m's score falls ... −1.00 over 20": said(1 - APART),
        "m's score rises ... +1.00 over 20": said(APART),
        "does not clearly predict m's": said(FLAT),
        "4 corpora are too few ... −1.00 over 12": said(1 - APART[:4, :4]),
        "m has too few differing cells": said(FLAT[:2, :2]),
    }


def trust():
    def said(f1):
        return sources.trust_finding(matrix_of(f1, APART[: len(f1), : len(f1)]), "m")

    return {
        "give m higher scores, by centre distance ... −1.00 ... 5 of 5 targets": said(1 - APART),
        "No measure clearly predicts m's": said(FLAT),
        "Too few corpora ... a verdict takes five ... 4 of 4 targets": said(1 - APART[:4, :4]),
        "m has too few differing cells": said(FLAT[:2, :2]),
    }


def meeting():
    def said(*gains, **options):
        return curve.meeting_finding(curve_of(gains, **options), "m")

    waiting = curve_of([NAN] * 3)
    waiting.cells["reason"] = "not finished"
    return {
        "meet between 5 and 18 documents of b ... a gives 54.0 macro-F1, which b alone first "
        "reaches at 5 documents": said(0.2, 0.05, 0),
        "meet between 2 and 5 ... could be chance": said(0.05, 0, 0, reach=0.06),
        "have met by 2 documents": said(0, -0.1, 0),
        "do not meet: a still adds over a point with all 18": said(0.2, 0, 0.03),
        "no score both with and without a: not finished": curve.meeting_finding(waiting, "m"),
    }


def paired():
    add_corpus("a", documents("a", size=25))
    study = planned("a", models=["good", "twin"])
    finish(study, error=lambda cell: 0.5 if cell.baseline else 0)
    poor, good, twin = (open_case(study, cell) for cell in study.cells)
    return {
        "good is ... ahead of types-distance ... 100.0 against": errors.difference(good, poor),
        "types-distance is ... behind good ... against 100.0": errors.difference(poor, good),
        "good and twin cannot be told apart ... (p = 1)": errors.difference(good, twin),
    }


@pytest.mark.parametrize(
    "branches",
    [
        *(advice, pairs, power, ranks, adaptation, missing_scores, gaps, lead, overestimate),
        *(text_domain, distance, trust, meeting, paired),
    ],
)
def test_each_branch_of_a_verdict_is_worded_as_no_other(branches):
    """A key has words that only its own branch says, with " ... " for any that lie between."""
    said = {words: " ".join(sentences) for words, sentences in branches().items()}
    for words, own in said.items():
        pattern = ".*".join(map(re.escape, words.split(" ... ")))
        assert [text for text in said.values() if re.search(pattern, text)] == [own], words


@st.composite
def patchy_scores(draw):
    shape = [draw(st.integers(1, most)) for most in (4, 7, 3)]
    size = int(np.prod(shape))
    cells = draw(st.lists(st.sampled_from([0, 50, 50.5, 90, NAN]), min_size=size, max_size=size))
    models = dict(zip("abcd", np.reshape(cells, shape), strict=False))
    scores = scores_of(seconds={"a": 9, "b": 1}, parents={"a": "b", "c": "z"}, **models)
    return replace(scores, corpus_domains={"c0": "social", "c1": "social", "c2": "clinical"})


@pytest.mark.slow
@given(patchy_scores())
def test_any_scores_give_readable_findings_and_only_earned_verdicts(scores):
    comparison = compare(scores)
    advice = comparison.advice
    text = [advice.headline, *advice.evidence, advice.cost or "", *advice.adaptation]
    text += [*comparison.notes, comparison.friedman_finding, comparison.power_warning or ""]
    text.append(tables.domain_table(comparison.domains).to_csv(na_rep="nan"))
    if scores.models:
        text.append(tables.score_table(scores).to_csv(na_rep="nan"))
        assert len(score_figure(scores).data[0].z[0]) == len(scores.models)
    for tests in (comparison.pairs, comparison.fold_pairs):
        assert ((tests["verdict"] == "better") == (tests["p_holm"] < 0.05)).all()
        alike = tests[tests["verdict"] == "equivalent"]
        assert ((alike["low"] > -0.01) & (alike["high"] < 0.01)).all()
        if len(tests):
            text += [tables.tally(tests), tables.pair_table(tests).to_csv(na_rep="nan")]
            assert sum(len(t.y) for t in difference_figure(tests, 0.01, "F1").data) == len(tests)
    json.dumps(comparison.to_dict(), allow_nan=False)
    assert not re.search(r"\b(nan|None|inf)\b", " ".join(text))
