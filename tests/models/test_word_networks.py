"""LSTM+CA and CNN+A against the paper's equations, worked one unpadded example at a time."""

import numpy as np
import pytest
import tiny_checkpoints
import torch
from marked_text import corpus, document
from torch.nn import functional as F

from bioshift.errors import UserError
from bioshift.models import word2vec
from bioshift.models.cnn_a import CnnAttention
from bioshift.models.lstm_ca import LstmCrossAttention
from bioshift.tasks import examples
from bioshift.tasks.relations import RELATIONS
from bioshift.training import batches

WORDS = ["aspirin", "caused", "bad", "ulcers", "the", "drug", "disease", "β"]
VECTORS = dict(zip(WORDS, np.random.default_rng(0).normal(size=(8, 4)).astype("<f4"), strict=True))
DATA = examples.of_corpus(
    RELATIONS,
    corpus(
        document("the [Aspirin|Drug] caused [bad ulcers|Disease]"),
        document("[the bad bad ulcers|Disease] caused the the bad bad [the bad aspirin|Drug] bad"),
    ),
)


def write(path, form):
    def record(word):
        if form == "text":
            return f"{word} {' '.join(map(str, VECTORS[word]))} \r\n".encode()
        return f"{word} ".encode() + VECTORS[word].tobytes() + (b"\n" if form == "lines" else b"")

    path.write_bytes(b"8 4\n" + b"".join(map(record, WORDS)))
    return path


def embed(text):
    return F.normalize(torch.tensor(np.array([VECTORS[word] for word in text.split()])))


def run(architecture, tmp_path):
    vectors = tiny_checkpoints.pretrained(write(tmp_path / "vectors.bin", "binary"))
    network = architecture(vectors, paper=False).eval()
    batch = batches.collate(network.features(DATA), np.arange(2), torch.device("cpu"))
    logits, vectors = network(batch, with_context=True)
    places = network.after_head.weight[[0, 1, 2]], network.before_tail.weight[[2, 1, 0]]
    return network, torch.cat([embed("drug caused disease"), *places], 1), logits[0, 0], vectors[0]


def test_lstm_with_cross_attention(tmp_path):
    network, context, logits, vector = run(LstmCrossAttention, tmp_path)
    h = network.context_lstm(context)[0]
    c = []
    for lstm, mention in ((network.head_lstm, "aspirin"), (network.tail_lstm, "bad ulcers")):
        e = lstm(embed(mention))[0].mean(0)
        gamma = torch.stack(
            [torch.tanh(h_i @ network.w_a.weight @ e + network.b_a[0]) for h_i in h]
        )
        c.append(gamma.exp() / gamma.exp().sum() @ h)
    torch.testing.assert_close(logits, network.classify(torch.cat(c)))
    torch.testing.assert_close(vector, h.mean(0))


def test_cnn_with_attention(tmp_path):
    network, context, logits, vector = run(CnnAttention, tmp_path)
    kernel = network.convolution.weight.view(100, 3, -1).transpose(1, 2)
    filtered = F.conv1d(context.T, kernel, network.convolution.bias, padding=1).tanh()
    w, w_we = (
        embed("the aspirin caused bad ulcers"),
        [network.w_word.weight, network.w_mention.weight],
    )
    s = []
    for mention in ("aspirin", "bad ulcers"):
        h = torch.cat([w, embed(mention).mean(0).expand_as(w)], 1)
        u = network.w_a(torch.tanh(h @ torch.cat(w_we, 1).T + network.w_word.bias))[:, 0]
        s.append(u.softmax(0) @ w)
    torch.testing.assert_close(logits, network.classify(torch.cat([filtered.amax(1), *s])))
    torch.testing.assert_close(vector, filtered.mean(1))


@pytest.mark.parametrize("form", ["binary", "lines", "text"])
@pytest.mark.parametrize("chunk", [61, 1000])
def test_word2vec_gives_only_the_words_asked_for(tmp_path, monkeypatch, form, chunk):
    monkeypatch.setattr(word2vec, "CHUNK", chunk)
    found = word2vec.read(write(tmp_path / "vectors", form), {"β", "bad", "absent"})
    np.testing.assert_equal(found, {word: VECTORS[word] for word in ("β", "bad")})


def test_a_word2vec_file_that_is_cut_short_is_an_error(tmp_path):
    path = write(tmp_path / "vectors", "binary")
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(UserError, match="ends after 7 of its 8 words"):
        word2vec.read(path, {"bad"})
