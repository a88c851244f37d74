"""Each encoder gets the ids that its own tokenizer gives for the sentence."""

from dataclasses import replace

import numpy as np
import pytest
import tiny_checkpoints
from hypothesis import given
from hypothesis import strategies as st
from marked_text import corpus, document
from transformers import AutoTokenizer
from using.commands import bioshift

from bioshift.corpora import library
from bioshift.models.backbones.tokenizer import Tokenizer
from bioshift.models.heads.pair_classifier import PairClassifier
from bioshift.models.heads.tagger import Tagger
from bioshift.studies import checkpoints, corrections
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.studies.stored_models import choose
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.relations import RELATIONS
from bioshift.tasks.words import Words
from bioshift.worker import trained
from bioshift.worker.drain import drain
from bioshift.worker.machine import Machine

SENTENCE = "IL-2 (5-mg) at 37°C didn't cause ulcers±β2 in ACGTTGCAGGCTAGCTAGGATCCGATTAGCCATGCATGC)."
FAMILIES = [
    "bert-tiny",
    "bert-cased",
    "roberta",
    "FacebookAI/xlm-roberta-base",
    "cross-encoder/nli-deberta-v3-xsmall",
]


@pytest.fixture(scope="module", params=FAMILIES)
def tokenizers(request):
    folder = checkpoints.small_files(checkpoints.resolve(request.param))
    return Tokenizer(folder), AutoTokenizer.from_pretrained(folder)


def assert_own_ids(tokenizers, sentences):
    ours, own = tokenizers
    words = Words.of(sentences)
    edges = np.append(np.searchsorted(words.starts, words.document_starts), len(words.codes))
    found = ours.split(words, edges[:-1], edges[1:], by_word=False)
    expected = own(sentences, add_special_tokens=False)["input_ids"]
    assert found.ids.tolist() == [piece for pieces in expected for piece in pieces]
    assert (len(found.counts), found.counts.sum()) == (len(words.codes), len(found.ids))


@pytest.mark.slow
def test_real_sentences(tokenizers, real_corpora):
    documents = library.load_named("ncbi-disease").documents[:60]
    sentences = [" ".join(d.text[a:b].split()) for d in documents for a, b in d.sentences]
    assert_own_ids(tokenizers, [SENTENCE, *sentences])


@pytest.mark.slow
@given(st.lists(st.text("aILn2-().,'%°±é_/", min_size=1, max_size=8), min_size=1, max_size=6))
def test_any_sentence(tokenizers, chunks):
    assert_own_ids(tokenizers, [" ".join(chunks)])


@pytest.fixture
def roberta(tmp_path, monkeypatch):
    monkeypatch.setattr(tiny_checkpoints, "WORDS", [*tiny_checkpoints.WORDS, "(ulcers).", "(a)."])
    tiny_checkpoints.build(folder := tmp_path / "roberta", "roberta")
    return tiny_checkpoints.pretrained(folder), AutoTokenizer.from_pretrained(folder)


def test_words_that_share_a_subword_are_each_tagged(roberta):
    checkpoint, own = roberta
    data = examples.of_corpus(ENTITIES, corpus(document("Aspirin caused [(ulcers)|Disease].")))
    features = Tagger(checkpoint, ["Disease"]).features(data)
    tokens = features["tokens"].values
    assert tokens.tolist() == own("Aspirin caused (ulcers).")["input_ids"]
    read = own.convert_ids_to_tokens(tokens[features["read"].values].tolist())
    assert read[2:] == ["Ġ(", "ulcers", ").", ")."]
    assert features["labels"].values.tolist() == [0, 0, 1, 2, 2, 0]
    assert features["inner"].values.tolist() == [0, 0, 0, 0, 0, 1]


def test_markers_leave_the_sentences_subwords_whole(roberta):
    checkpoint, own = roberta
    data = examples.of_corpus(RELATIONS, corpus(document("[drug|Drug] [(ulcers)|Disease].")))
    tokens = PairClassifier(checkpoint).features(data)["tokens"].values.tolist()
    assert own.decode(tokens[1:-1]) == " @ drug :drug @ # disease : (ulcers). #"


def test_only_the_runs_that_read_otherwise_get_new_ids(roberta):
    def corrected(model):
        design = Design(corpora=("sample-notes",), models=(model,), epochs=1)
        return plan(design).cells[-1].subset.corrections

    assert corrected("bert-tiny") == corrected("cnn-a") == ()
    assert corrected(str(roberta[0].path)) == ("own-subwords",)


@pytest.mark.slow
def test_a_stored_model_reads_as_it_was_trained_to(roberta, monkeypatch, tmp_path):
    design = Design(
        task="entities", corpora=("sample-notes",), models=(str(roberta[0].path),), epochs=1
    )
    with monkeypatch.context() as before:
        before.setattr(corrections, "CORRECTIONS", {})
        old = plan(design)
    new = plan(design)
    text = corpus(document("Aspirin caused (ulcers)."))
    for study, expected in ((old, " Aspirin caused (ulcers)."), (new, text.documents[0].text)):
        drain(study, Machine(threads=1))
        loaded = trained.load(choose(study).run)
        data = replace(examples.of_corpus(ENTITIES, text), by_word=loaded.by_word)
        tokens = loaded.model.network.features(data)["tokens"].values.tolist()
        assert roberta[1].decode(tokens[1:-1]) == expected
        assert (tokens == roberta[1](expected)["input_ids"]) == (study is new)
    (tmp_path / "a.txt").write_text(text.documents[0].text)
    assert bioshift(f"predict {old.id} {tmp_path / 'a.txt'} -o {tmp_path / 'a.csv'}")["documents"]
