"""Masked-language-model training is BERT's own, and its folder is one that transformers loads."""

import numpy as np
import pytest
import tiny_checkpoints
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from bioshift.corpora import library
from bioshift.models.heads.masked_lm import MaskedLm
from bioshift.models.ragged import PAD
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.examples import of_corpus
from bioshift.training.batches import collate
from bioshift.worker.adapt import AdaptSettings, AdaptText, adapt


@pytest.fixture
def corpus():
    return library.load(library.info("sample-notes").id)


@pytest.mark.parametrize(
    ("family", "tied"), [("bert", True), ("bert", False), ("roberta", True), ("distilbert", True)]
)
def test_the_head_is_the_checkpoints_own_before_and_after(family, tied, corpus, tmp_path):
    config = tiny_checkpoints.build(tmp_path / "parent", family, tie_word_embeddings=tied).config
    parent = AutoModelForMaskedLM.from_config(config)
    for name, weight in parent.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(weight)
    parent.save_pretrained(tmp_path / "parent")
    record = adapt(
        str(tmp_path / "parent"), AdaptText(corpus.documents[:20]), "child", AdaptSettings(2, 1e-2)
    )
    assert record["had_head"] and record["losses"][1] < record["losses"][0]

    losses = []
    for folder in (tmp_path / "parent", record["folder"]):
        theirs, report = AutoModelForMaskedLM.from_pretrained(folder, output_loading_info=True)
        assert not report["missing_keys"] and not report["unexpected_keys"]
        ours = MaskedLm(tiny_checkpoints.pretrained(folder)).eval()
        features = ours.features(of_corpus(ENTITIES, corpus))
        batch = collate(
            ours.redrawn(features, np.random.default_rng(0)), np.array([0]), torch.device("cpu")
        )
        tokens, read, labels = (batch[n][batch[n] != PAD] for n in ("tokens", "read", "labels"))
        logits = theirs(tokens[None]).logits[0, read]
        torch.testing.assert_close(ours(batch)[0][0, : len(read)], logits, atol=1e-4, rtol=0)
        losses.append(torch.nn.functional.cross_entropy(logits, labels))
    assert losses[1] < losses[0]


def test_masks_follow_berts_shares_and_rows_hold_every_piece(corpus, tmp_path):
    tiny_checkpoints.build(tmp_path / "parent")
    network = MaskedLm(tiny_checkpoints.pretrained(tmp_path / "parent"))
    examples = of_corpus(ENTITIES, corpus)
    features = network.features(examples)
    rows, ends = np.arange(len(features["tokens"].sizes)), features["tokens"].sizes - 1
    text = features["tokens"].padded(rows)
    inner = (np.arange(text.shape[1]) > 0) & (np.arange(text.shape[1]) < ends[:, None])
    assert text.shape[1] <= network.room + 2
    texts = [document.text for document in corpus.documents]
    own = AutoTokenizer.from_pretrained(tmp_path / "parent")
    whole = own(texts, add_special_tokens=False)["input_ids"]
    assert text[inner].tolist() == [piece for pieces in whole for piece in pieces]

    drawn = network.redrawn(features, np.random.default_rng(0))
    tokens, read, labels = (drawn[name].padded(rows) for name in ("tokens", "read", "labels"))
    places = np.nonzero(read != PAD)[0], read[read != PAD]
    predicted = np.zeros_like(inner)
    predicted[places] = True
    assert inner[places].all() and predicted.sum() == len(places[0])
    assert (text[places] == labels[read != PAD]).all() and (tokens == text)[~predicted].all()
    assert predicted.sum() / inner.sum() == pytest.approx(0.15, abs=0.01)
    assert (tokens[places] == network.mask).mean() == pytest.approx(0.8, abs=0.03)
    assert (tokens[places] == text[places]).mean() == pytest.approx(0.1, abs=0.03)


def test_each_epoch_trains_on_new_masks(corpus, tmp_path, monkeypatch):
    tiny_checkpoints.build(tmp_path / "parent")
    seen, forward = [], MaskedLm.forward

    def watched(network, batch):
        seen.append(frozenset(map(tuple, batch["tokens"].tolist())))
        return forward(network, batch)

    monkeypatch.setattr(MaskedLm, "forward", watched)
    adapt(
        str(tmp_path / "parent"), AdaptText(corpus.documents[:1]), "child", AdaptSettings(epochs=3)
    )
    assert len(seen) == len(set(seen)) == 3
