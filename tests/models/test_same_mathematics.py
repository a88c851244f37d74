"""Each speed-up that is on by default gives what the plain model gives."""

import numpy as np
import pytest
import tiny_checkpoints
import torch
from torch.testing import assert_close

from bioshift.models.backbones import packed_bert
from bioshift.models.backbones.layout import Padded
from bioshift.models.backbones.packed_bert import Dense
from bioshift.models.backbones.weights import EMBEDDING_TABLE, bert_name
from bioshift.models.heads.encoder import load_backbone
from bioshift.models.network import dropout
from bioshift.models.ragged import PAD
from bioshift.training.adam import Adam

FAMILIES = ["bert", "roberta", "distilbert"]
TOKENS = torch.tensor([[2, 40, 41, 42, 40, 3], [2, 50, 51, 3, PAD, PAD]])
READ = torch.tensor([[1, 4], [2, 0]])
HEAD = torch.randn(16, 3, generator=torch.Generator().manual_seed(0))


@pytest.fixture(params=["cpu", "gpu"])
def either_layout(request, monkeypatch):
    if request.param == "gpu":
        monkeypatch.setattr(packed_bert, "lay_out", lambda tokens, heads, _: Padded(tokens, heads))


def ragged_batch(seed):
    """Rows of very different lengths, of which some are read once, some often and some never."""
    chance = np.random.default_rng(seed)
    sizes = chance.integers(1, 30, chance.integers(1, 9))
    tokens, read = np.full((2, len(sizes), sizes.max() + chance.integers(3)), PAD)
    for row, size in enumerate(sizes):
        tokens[row, :size] = chance.integers(5, 60, size)
        count = chance.integers(row == 0, size + 1)
        read[row, :count] = chance.integers(size, size=count)
    return torch.from_numpy(tokens), torch.from_numpy(read)


def plain_logits(model, tokens=TOKENS, read=READ):
    ids = tokens.where(tokens != PAD, model.config.pad_token_id)
    states = model(input_ids=ids, attention_mask=tokens != PAD).last_hidden_state
    return states[torch.arange(len(tokens))[:, None], read] @ HEAD


def both(folder, family, tokens=TOKENS, **settings):
    plain = tiny_checkpoints.build(folder, family, **settings).train()
    ours = load_backbone(folder).train()
    ours.train_only(tokens[tokens != PAD].unique())
    return plain, ours


# A rate too small to drop anything takes the path that training takes.
@pytest.mark.parametrize("rate", [0.0, 1e-12])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(5))
def test_logits_and_gradients_equal_those_of_transformers(
    tmp_path, either_layout, family, rate, seed
):
    tokens, read = ragged_batch(seed)
    setting = "attention_dropout" if family == "distilbert" else "attention_probs_dropout_prob"
    plain, ours = both(tmp_path, family, tokens, **{setting: rate})
    expected = plain_logits(plain, tokens, read)[read != PAD]
    logits = (ours(tokens, read)[-1] @ HEAD)[read != PAD]
    assert_close(logits, expected, atol=1e-4, rtol=1e-4)

    expected.square().mean().backward()
    logits.square().mean().backward()
    wanted = {bert_name(name): p.grad for name, p in plain.named_parameters() if p.grad is not None}
    table = torch.zeros_like(wanted[EMBEDDING_TABLE]).index_copy(
        0, ours.pieces.ids, ours.pieces.rows.grad
    )
    found = {EMBEDDING_TABLE: table, "embeddings.position_embeddings.weight": ours.positions.grad}
    if ours.segments is not None:
        found["embeddings.token_type_embeddings.weight"] = ours.segments.grad
    for part in (module for module in ours.modules() if isinstance(module, Dense)):
        found |= {f"{part.name}.weight": part.weight.grad, f"{part.name}.bias": part.bias.grad}
    assert_close(found, wanted, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_training_only_the_rows_in_use_leaves_the_same_model_for_unseen_pieces(tmp_path, family):
    plain, ours = both(tmp_path, family)
    theirs, adam = torch.optim.Adam(plain.parameters(), lr=1e-2), Adam(ours, clips=True)
    for _ in range(3):
        plain_logits(plain).square().mean().backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 1.0)
        theirs.step()
        theirs.zero_grad()
        (ours(TOKENS, READ)[-1] @ HEAD).square().mean().backward()
        adam.step(1e-2)
    mixed = TOKENS.where(TOKENS != 41, 60)
    expected = plain_logits(plain.eval(), mixed)
    assert_close(ours.eval()(mixed, READ)[-1] @ HEAD, expected, atol=2e-3, rtol=2e-3)


def test_every_layers_states_equal_those_of_transformers(tmp_path, either_layout):
    tokens, _ = ragged_batch(0)
    plain, ours = both(tmp_path, "bert", tokens)
    real = tokens != PAD
    expected = plain(tokens.clamp(min=0), real, output_hidden_states=True).hidden_states[1:]
    for states, wanted in zip(ours(tokens, last=len(expected)), expected, strict=True):
        assert_close(states[real], wanted[real], atol=1e-4, rtol=1e-4)


def test_another_family_goes_through_transformers(tmp_path):
    plain, ours = both(tmp_path, "electra", embedding_size=8)
    assert_close(ours(TOKENS, READ)[-1] @ HEAD, plain_logits(plain))


def test_cheap_dropout_drops_at_its_rate_and_differently_each_time():
    torch.manual_seed(0)
    masks = np.stack([dropout(torch.ones(20, 50), 0.1, True).numpy().ravel() for _ in range(400)])
    assert np.unique(masks) == pytest.approx([0, 1 / 0.9])
    assert (masks == 0).mean() == pytest.approx(0.1, abs=0.003)
    assert (masks == 0).mean(0).std() == pytest.approx((0.1 * 0.9 / 400) ** 0.5, rel=0.15)
