import numpy as np
import pytest
import tiny_checkpoints
import torch
from marked_text import corpus, document

from bioshift.models.heads.tagger import Tagger
from bioshift.models.recipes import RECIPES
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES
from bioshift.training import batches, loop
from bioshift.training.recipes import fast

SHARE = RECIPES["fast"].frozen_share
CPU = torch.device("cpu")
DATA = examples.of_corpus(
    ENTITIES, corpus(*(document("the " * n + "[aspirin|Drug] caused ulcers") for n in range(7)))
)


@pytest.fixture
def network(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    tiny_checkpoints.build(tmp_path / "model", num_hidden_layers=6)
    return Tagger(tiny_checkpoints.pretrained(tmp_path / "model"), ["Drug"])


def test_cached_states_give_the_logits_of_the_whole_encoder(network):
    plain = network.features(DATA)
    cached = fast.freeze_lower_layers(network, SHARE, plain, CPU)
    logits = [network(batches.collate(f, np.array([5, 0, 2]), CPU))[0] for f in (plain, cached)]
    assert "frozen" in cached
    torch.testing.assert_close(*logits, atol=2e-3, rtol=0)


@pytest.mark.parametrize("most_bytes", [0, fast.MOST_CACHED_BYTES])
def test_only_the_upper_two_thirds_learn(network, tmp_path, monkeypatch, most_bytes):
    monkeypatch.setattr(fast, "MOST_CACHED_BYTES", most_bytes)
    features = fast.freeze_lower_layers(network, SHARE, network.features(DATA), CPU)
    network.prepare(features)
    before = {name: tensor.clone() for name, tensor in network.encoder.state_dict().items()}
    loop.train(network, features, loop.Schedule(1, 1e-2, 4, 0), CPU, tmp_path / "saved", print)
    moved = {name for name, x in network.encoder.state_dict().items() if not x.equal(before[name])}
    assert {name[:8] for name in moved} == {"layers.2", "layers.3", "layers.4", "layers.5"}


def test_an_encoder_too_shallow_to_freeze_shares_the_standard_run(tmp_path):
    tiny_checkpoints.build(tmp_path / "model")
    models = (str(tmp_path / "model"), f"{tmp_path / 'model'}+fast")
    standard, quick = plan(Design(corpora=("sample-notes",), models=models)).cells[-2:]
    assert standard.run == quick.run
