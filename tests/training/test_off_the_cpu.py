"""What a CPU can check of the GPU path. Tensors on torch's meta device hold no values, so a step
fails there if it waits for one, or if it leaves a tensor behind on the CPU."""

from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
import tiny_checkpoints
import torch
from marked_text import corpus, document

from bioshift.models.cnn_a import CnnAttention
from bioshift.models.heads.pair_classifier import PairClassifier
from bioshift.models.heads.tagger import Tagger
from bioshift.models.lstm_ca import LstmCrossAttention
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.relations import RELATIONS
from bioshift.training import batches, loop
from bioshift.training.adam import Adam

META = torch.device("meta")
CORPUS = corpus(
    *(document("the " * n + "[aspirin|Drug] caused [ulcers|Disease]") for n in range(4))
)
NETWORKS = {
    "tagger": (ENTITIES, lambda checkpoint: Tagger(checkpoint, ["Disease", "Drug"])),
    "pair classifier": (RELATIONS, PairClassifier),
    "lstm-ca": (RELATIONS, partial(LstmCrossAttention, paper=False)),
    "cnn-a": (RELATIONS, partial(CnnAttention, paper=False)),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_a_step_never_reads_a_value_back(tmp_path, monkeypatch, name):
    # The meta device has no autocast.
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)
    tiny_checkpoints.build(tmp_path, hidden_dropout_prob=0.1, attention_probs_dropout_prob=0.1)
    task, make = NETWORKS[name]
    network = make(tiny_checkpoints.pretrained(tmp_path))
    features, rows = network.features(examples.of_corpus(task, CORPUS)), np.arange(4)
    network.prepare(features)
    optimizer = Adam(network.to(META), clips=True)
    learn = loop._Learner(network, features, optimizer, META, loop.Schedule(1, 0.1, 4, 0), 1)

    assert learn(rows).device == META
    assert {parameter.grad.device for parameter in optimizer.parameters} == {META}
    optimizer.step(0.1)
    logits, context = network.eval()(batches.collate(features, rows, META), True)
    assert (len(logits), context.shape) == (4, (4, network.width))
