"""Ids as format 1 gave them. If one changes, users' studies train again."""

import pytest

from bioshift.studies.design import Design
from bioshift.studies.plan import plan

SAMPLES = ("sample-abstracts", "sample-notes")
LINEAR, TINY = {"models": ("linear",)}, {"models": ("bert-tiny",)}
# Settings, then the ends of the ids of the study, and of its last run and evaluation.
RELATIONS = [
    (LINEAR, "476d62c7 4a8cff121e7432ba2485 18942114302fb99ae4da"),
    (
        LINEAR | {"pooled": True, "seeds": 2, "max_train": 300, "max_test": 100},
        "496a11e5 203bd770a69c7a057fa3 537b9a23d6ecd51a8f4c",
    ),
    (
        LINEAR | {"kind": "crossval", "folds": 3},
        "26f813a4 96b054d60b1b8259e42a af0d6835afb696717ba2",
    ),
    (
        LINEAR | {"kind": "curve", "sizes": (10,)},
        "28822cf1 4a8cff121e7432ba2485 18942114302fb99ae4da",
    ),
    (LINEAR | {"protocol": "paper"}, "383590cb 739ef74990c6e3d9b779 e376a81920f2ec9daa20"),
    (
        LINEAR | {"rule": "gu", "score_on": "dev"},
        "5fd1b3e6 0085ad25cedbf11a33ed f95da985a6abf25c69e3",
    ),
    (
        {"models": ("bert-tiny", "bert-tiny+transfer"), "epochs": 3},
        "6bb0758b ddb59958353640b80c1d 1b2681e20779021addca",
    ),
    (
        {"models": ("cnn-a", "lstm-ca"), "vectors": "bert-tiny", "epochs": 2},
        "426f201e 0eac2a1d54dac89e5a1c caf910d2813f5d21c61f",
    ),
    (TINY | {"kind": "crossval"}, "5daaef29 4e1c3938d857b0533842 da7fb84dba7e7e900f40"),
    (TINY | {"protocol": "paper"}, "781d4715 6c50eecddea5fb6522d6 d37be65c6089feb1aba7"),
    (
        {"models": ("minilm+fast",), "epochs": 1},
        "5d43836f cbf5d70dbc0583c72b4d 03c172f8a639773f3f81",
    ),
]
# An entity study's own id covers its dictionary, which has been corrected since.
ENTITIES = [
    (TINY | {"epochs": 8}, "d38f116d085ec3c5c335 3c88a6fcf0f36083f13e"),
    (TINY | {"kind": "crossval", "protocol": "paper"}, "7d6ee61d6d0d9ff9d711 c1f946fdb07525636805"),
]


@pytest.mark.parametrize(("settings", "ids"), RELATIONS)
def test_relation_studies(settings, ids):
    study = plan(Design(corpora=SAMPLES, **settings))
    assert [study.id[-8:], study.cells[-1].run, study.cells[-1].evaluation] == ids.split()


@pytest.mark.parametrize(("settings", "ids"), ENTITIES)
def test_entity_runs(settings, ids):
    last = plan(Design(task="entities", corpora=SAMPLES, **settings)).cells[-1]
    assert [last.run, last.evaluation] == ids.split()


@pytest.mark.slow
def test_a_real_corpus_that_no_correction_touches(real_corpora):
    study = plan(Design(corpora=("bioinfer",), **LINEAR))
    assert study.cells[-1].run == "8aef5245291573bc6268"
