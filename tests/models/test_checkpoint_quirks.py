import json

import pytest
import torch
from marked_text import corpus, document
from safetensors.torch import load_file, save_file
from tiny_checkpoints import build, edit_config, pretrained

from bioshift.errors import UserError
from bioshift.models.backbones.tokenizer import Tokenizer
from bioshift.models.heads.encoder import load_backbone
from bioshift.models.heads.tagger import Tagger
from bioshift.studies.checkpoints import fetch, resolve
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES

TOKENS = torch.tensor([[2, 40, 41, 3]])


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "model"


def subwords(folder, *words):
    tokenizer = Tokenizer(folder)
    names = {number: name for name, number in tokenizer.vocabulary.items()}
    return [names[subword] for subword in tokenizer.subwords(words).values]


@pytest.mark.parametrize(("cased", "subword"), [(True, "Aspirin"), (False, "aspirin")])
def test_with_no_tokenizer_settings_the_vocabulary_decides_the_case(folder, cased, subword):
    build(folder, cased=cased)
    assert subwords(folder, " Aspirin") == [subword]


def test_stated_lower_casing_is_obeyed(folder):
    build(folder, cased=True)
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    assert subwords(folder, " Aspirin") == ["aspirin"]


def test_a_word_with_no_subwords_keeps_its_place(folder):
    build(folder)
    assert subwords(folder, " the", " \u200b", " drug") == ["the", "[UNK]", "drug"]


def test_a_tokenizer_with_no_offsets_works(folder):
    build(folder, "roberta")
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text(
        "".join(f"{subword} 1\n" for subword in [*"abcdef", "a@@", "ab@@"])
    )
    (folder / "bpe.codes").write_text("a b 1\n")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertweetTokenizer"}')
    data = examples.of_corpus(ENTITIES, corpus(document("d [abc|Drug] e")))
    features = Tagger(pretrained(folder), ["Drug"]).features(data)
    assert subwords(folder, " d", " abc", " e") == ["d", "ab@@", "c", "e"]
    assert features["read"].flat().tolist() == [1, 2, 4]
    assert features["labels"].flat().tolist() == [0, 1, 0]


def test_an_old_checkpoint_loads(folder):
    """No model_type, .bin weights with a prefix, and gamma and beta for the layer norms."""
    expected = build(folder).eval()(TOKENS).last_hidden_state
    old = {
        "bert."
        + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor
        for name, tensor in load_file(folder / "model.safetensors").items()
    }
    torch.save(old, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    edit_config(folder, model_type=None)
    torch.testing.assert_close(load_backbone(folder).eval()(TOKENS)[-1], expected)


@pytest.mark.parametrize("family", ["bert", "electra"])
def test_weights_under_other_names_are_an_error(folder, family):
    build(folder, family)
    weights = load_file(folder / "model.safetensors")
    renamed = {name.replace("layer.1", "block.1"): weights[name].clone() for name in weights}
    save_file(renamed, folder / "model.safetensors")
    with pytest.raises(UserError, match=r"did not load: .*layer\.1.* is missing"):
        load_backbone(folder)


@pytest.mark.parametrize(("family", "file"), [("bert", "vocab.txt"), ("roberta", "tokenizer.json")])
def test_a_missing_vocabulary_is_an_error(folder, family, file):
    build(folder, family)
    (folder / file).unlink()
    with pytest.raises(UserError, match=r"vocabulary .* did not load"):
        Tokenizer(folder)


def test_a_checkpoints_own_code_is_never_run(folder):
    build(folder)
    (folder / "own.py").write_text(f"open({json.dumps(str(folder / 'ran'))}, 'w')")
    own = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    edit_config(folder, model_type="own", auto_map=own)
    with pytest.raises(UserError, match="did not load"):
        load_backbone(folder)
    assert not (folder / "ran").exists()


def test_an_edited_folder_is_another_model(folder):
    build(folder)
    before = resolve(str(folder))
    edit_config(folder, layer_norm_eps=1e-6)
    assert resolve(str(folder)).revision != before.revision
    with pytest.raises(UserError, match="has changed"):
        fetch(before)
