import numpy as np
import pytest
import tiny_checkpoints
import torch
from hypothesis import given
from hypothesis import strategies as st
from marked_text import corpus, document

from bioshift.corpora.model import Mention, Schema
from bioshift.models.heads.pair_classifier import PairClassifier
from bioshift.models.heads.tagger import Tagger, windows
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.relations import RELATIONS
from bioshift.training import batches, inference

CPU = torch.device("cpu")


@pytest.fixture
def checkpoint(tmp_path):
    tiny_checkpoints.build(tmp_path / "model")
    return tiny_checkpoints.pretrained(tmp_path / "model")


def reading(network, doc):
    """The first example's pieces, those that are read, and those of its context."""
    features = network.features(examples.of_corpus(RELATIONS, corpus(doc)))
    names = {number: name for name, number in network.tokenizer.vocabulary.items()}
    row = {name: feature.padded(np.array([0]))[0] for name, feature in features.items()}
    tokens = np.array([names[token] for token in row["tokens"]])
    return tuple(map(" ".join, (tokens, tokens[row["read"]], tokens[slice(*row["context"])])))


def test_typed_markers_are_read_at_their_own_positions(checkpoint):
    assert reading(
        PairClassifier(checkpoint), document("The [aspirin|Drug] caused [ulcers|Disease].")
    ) == (
        "[CLS] the @ drug : aspirin @ caused # disease : ulcers # . [SEP]",
        "@ #",
        "@ caused #",
    )


def test_the_papers_placeholders_hide_the_mentions(checkpoint):
    network = PairClassifier(checkpoint, paper=True)
    tokens, read, _ = reading(network, document("[aspirin|Drug] caused [ulcers|Disease]."))
    assert (tokens, read) == ("[CLS] @ drug $ caused @ disease $ . [SEP]", "[CLS]")


def test_nested_mentions_are_both_marked(checkpoint):
    doc = document("[the aspirin ulcers|Disease]")
    doc.mentions.append(Mention(4, 11, "Drug"))
    tokens, read, _ = reading(PairClassifier(checkpoint), doc)
    assert (tokens, read) == ("[CLS] @ disease : the # drug : aspirin # ulcers @ [SEP]", "@ #")


@pytest.mark.parametrize("sizes", [(99, 1, 1, 99), (0, 1, 200, 0), (99, 99, 99, 3), (0, 1, 30, 99)])
def test_both_mentions_stay_in_view_in_a_long_sentence(checkpoint, sizes):
    before, inside, between, after = sizes
    text = f"{'the ' * before}[{' '.join(['aspirin'] * inside)}|Drug]"
    text += f"{' and' * between} [ulcers|Disease]{' the' * after}"
    tokens, read, _ = reading(PairClassifier(checkpoint), document(text))
    assert len(tokens.split()) == 66
    assert "@ drug : aspirin" in tokens and "# disease : ulcers #" in tokens and read == "@ #"


@given(st.lists(st.integers(1, 16), min_size=1, max_size=60), st.integers(24, 64))
def test_windows_tag_each_word_once_and_whole(sizes, room):
    offset = np.append(0, np.cumsum(sizes))
    found = list(windows(offset, 0, len(sizes), room))
    assert [word for first, stop, _, _ in found for word in range(first, stop)] == [
        *range(len(sizes))
    ]
    for first, stop, low, high in found:
        assert 0 <= low <= offset[first] and offset[stop] <= high <= min(offset[-1], low + room)


@pytest.mark.parametrize("by_subword", [False, True])
def test_a_long_sentence_is_tagged_to_its_end(checkpoint, by_subword):
    doc = document("the " * 300 + "[codeine|Drug]")
    data = examples.of_corpus(ENTITIES, corpus(doc, document("the drug")))
    network = Tagger(checkpoint, ["Drug"], by_subword)
    features = network.features(data)
    prediction = inference.predict(network, data, features, CPU, with_vectors=True)
    assert features["labels"].flat().tolist() == [0] * 300 + [1] * (7 if by_subword else 1) + [0, 0]
    assert (len(prediction.values), len(prediction.subword_tags)) == (303, 309)
    assert prediction.vectors.shape == (2, 16)


def test_a_pool_does_not_call_outside_what_a_source_never_marked(checkpoint):
    only_drugs = corpus(document("[aspirin|Drug] caused ulcers"), schema=Schema(("Drug",)))
    both = corpus(document("aspirin caused ulcers"))
    pool = examples.concatenate([examples.of_corpus(ENTITIES, c) for c in (only_drugs, both)])
    network = Tagger(checkpoint, ["Disease", "Drug"]).eval()
    batch = batches.collate(network.features(pool), np.arange(2), CPU)
    partial, full = network(batch)[0].softmax(-1)
    torch.testing.assert_close(partial[:, 0], full[:, :3].sum(1))
    torch.testing.assert_close(partial[:, 3:], full[:, 3:])
