"""Checkpoints whose only vocabulary is a SentencePiece model, as DeBERTa-v3's and CamemBERT's."""

import io
import json

import mock_hub
import pytest
import sentencepiece
import tiny_checkpoints

from bioshift.models.backbones.tokenizer import load_tokenizer
from bioshift.studies.checkpoints import fetch, resolve, small_files

DEBERTA = {
    "pad_id": 0,
    "bos_id": 1,
    "eos_id": 2,
    "unk_id": 3,
    "pad_piece": "[PAD]",
    "bos_piece": "[CLS]",
    "eos_piece": "[SEP]",
    "unk_piece": "[UNK]",
}
# The file, its special tokens, and how far the model's ids are from SentencePiece's.
FAMILIES = {
    "deberta-v2": ("spm.model", DEBERTA, 0),
    "xlm-roberta": ("sentencepiece.bpe.model", {}, 1),
}


def build(folder, family):
    file, specials, _ = FAMILIES[family]
    tiny_checkpoints.build(folder, family)
    (folder / "vocab.txt").unlink()
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(tiny_checkpoints.WORDS * 5),
        model_writer=written,
        vocab_size=40,
        hard_vocab_limit=False,
        minloglevel=2,
        **specials,
    )
    (folder / file).write_bytes(written.getvalue())
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    return sentencepiece.SentencePieceProcessor(model_proto=written.getvalue())


@pytest.mark.parametrize("source", ["folder", "hub"])
@pytest.mark.parametrize("family", FAMILIES)
def test_words_get_the_subwords_that_sentencepiece_gives(family, source, tmp_path, monkeypatch):
    reference, words = build(tmp_path / "model", family), ["Aspirin", "caused", "drugs"]
    with mock_hub.serving(tmp_path / "hf", monkeypatch) as hub:
        hub.publish("lab/model", tmp_path / "model")
        checkpoint = resolve("lab/model" if source == "hub" else str(tmp_path / "model"))
        subwords = load_tokenizer(small_files(checkpoint), checkpoint.revision).subwords(words)
        fetch(checkpoint)
        hub.requests.clear()
        assert (fetch(checkpoint) / FAMILIES[family][0]).exists() and not hub.requests
    expected = [id_ + FAMILIES[family][2] for word in words for id_ in reference.encode(word)]
    assert subwords.values.tolist() == expected
