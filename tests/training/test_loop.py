from dataclasses import replace

import numpy as np
import pytest
import tiny_checkpoints
import torch
from hypothesis import given
from hypothesis import strategies as st
from marked_text import corpus, document

from bioshift.errors import UserError
from bioshift.models.heads.tagger import Tagger
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES
from bioshift.training import batches, device, loop

CPU = torch.device("cpu")
SCHEDULE = loop.Schedule(epochs=4, lr=1e-2, batch_size=4, seed=0)
DATA = examples.of_corpus(
    ENTITIES, corpus(*(document("the " * n + "[aspirin|Drug] caused ulcers") for n in range(10)))
)


@pytest.fixture
def train(tmp_path):
    tiny_checkpoints.build(tmp_path / "model", hidden_dropout_prob=0.1)

    def train(name, schedule=SCHEDULE, report=lambda *_: None, dev_score=None, kind=Tagger):
        torch.manual_seed(0)
        network = kind(tiny_checkpoints.pretrained(tmp_path / "model"), ["Drug"])
        features = network.features(DATA)
        history = loop.train(network, features, schedule, CPU, tmp_path / name, report, dev_score)
        return network.state_dict(), history

    return train


def test_a_resumed_run_redoes_no_epoch_and_equals_an_unbroken_one(train):
    def stop(_, losses):
        if len(losses) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("broken", report=stop)
    seen = []
    resumed, history = train("broken", report=lambda fraction, _: seen.append(fraction))
    unbroken, expected = train("unbroken")
    assert min(seen) > 0.5
    assert history == expected and history.losses[-1] < history.losses[0]
    torch.testing.assert_close(resumed, unbroken, atol=0, rtol=0)


@pytest.mark.parametrize(
    ("scores", "best"),
    [([0.2, 0.5, 0.4, 0.5, 0.3, 0.1, 0.4], 2), ([0] * 7 + [0.3] + [0.2] * 5, 8)],
)
def test_early_stopping_waits_five_epochs_once_something_is_learnt(train, scores, best):
    _, history = train("search", replace(SCHEDULE, epochs=40), dev_score=iter(scores).__next__)
    assert (history.dev_scores, history.best_epoch) == (scores, best)


def test_a_batch_that_does_not_fit_is_split_with_the_same_result(train):
    class Steady(Tagger):
        most_rows = 4

        def forward(self, batch):
            if len(batch["tokens"]) > self.most_rows:
                raise torch.OutOfMemoryError
            return super(Steady, self.eval()).forward(batch)

    whole = train("whole", kind=Steady)[1].losses
    Steady.most_rows = 1
    assert train("split", kind=Steady)[1].losses == pytest.approx(whole, rel=1e-3)
    Steady.most_rows = 0
    with pytest.raises(torch.OutOfMemoryError):
        train("hopeless", kind=Steady)


def test_a_loss_that_is_not_a_number_stops_the_run(train):
    with pytest.raises(UserError, match=r"loss became nan in epoch 1\. Try a learning rate below"):
        train("wild", replace(SCHEDULE, lr=1e30))


def test_the_rate_warms_up_and_falls_as_in_transformers():
    from transformers import get_linear_schedule_with_warmup

    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
    (factor,) = get_linear_schedule_with_warmup(optimizer, 10, 100).lr_lambdas
    expected = [factor(step + 1) for step in range(10)] + [factor(step) for step in range(10, 100)]
    assert [SCHEDULE.rate(step, 100) / SCHEDULE.lr for step in range(100)] == pytest.approx(
        expected
    )


@given(st.lists(st.integers(1, 300), min_size=1, max_size=200), st.integers(1, 9))
def test_batches_hold_every_row_once(lengths, size):
    lengths = np.array(lengths)
    shuffled = batches.shuffled(lengths, size, np.random.default_rng(0))
    assert len(shuffled) == -(-len(lengths) // size)
    for found in (shuffled, batches.by_length(lengths, 256)):
        assert sorted(np.concatenate(found)) == [*range(len(lengths))]


@pytest.mark.parametrize("native", [False, True])
def test_bf16_is_used_only_where_the_processor_has_it(monkeypatch, native):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    with device.precision(CPU):
        assert (torch.ones(1, 1) @ torch.ones(1, 1)).dtype == (
            torch.bfloat16 if native else torch.float32
        )


@pytest.mark.parametrize("share", [0.001, 0.3, 0.6, 0.99])
def test_a_saved_epoch_that_is_damaged_but_whole_in_size_is_not_resumed(train, tmp_path, share):
    def stop(_, losses):
        if len(losses) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("damaged", report=stop)
    content = bytearray((tmp_path / "damaged").read_bytes())
    place = int(share * len(content))
    content[place : place + 64] = b"\x7f" * 64
    (tmp_path / "damaged").write_bytes(content)
    torch.testing.assert_close(train("damaged")[0], train("unbroken")[0], rtol=0, atol=0)
