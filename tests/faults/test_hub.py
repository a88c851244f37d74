"""Whatever the Hub or a download does, the cause is named and trying again recovers."""

import shutil

import mock_hub
import pytest
import tiny_checkpoints
from huggingface_hub import constants, hf_hub_download

from bioshift.errors import UserError
from bioshift.models.encoders import ENCODERS
from bioshift.studies.checkpoints import Checkpoint, config, fetch, resolve, small_files
from bioshift.worker import adapt

MODEL, TINY = "lab/model", ENCODERS["bert-tiny"].hub_id
SHARD = "model-00002-of-00002.safetensors"
SMALL = ["config.json", "model.safetensors.index.json", "tokenizer_config.json", "vocab.txt"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with mock_hub.serving(tmp_path / "hf", monkeypatch) as hub:
        yield hub


@pytest.fixture(scope="module")
def sharded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sharded")
    model = tiny_checkpoints.build(folder)
    (folder / "model.safetensors").unlink()
    model.save_pretrained(folder, max_shard_size="20KB")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    assert (folder / SHARD).exists()
    return folder


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("file", [SHARD, *SMALL[1:]])
def test_an_interrupted_download_goes_on(hub, sharded, file):
    hub.publish(MODEL, sharded)
    checkpoint, hub.withheld = resolve(MODEL), {file}
    with pytest.raises(UserError, match="answered 500"):
        fetch(checkpoint)
    hub.withheld, hub.is_down = set(), True
    with pytest.raises(UserError, match="could not be reached"):
        fetch(checkpoint)
    hub.is_down = False
    assert contents(fetch(checkpoint)) == contents(sharded)


DAMAGE = {
    "gone": lambda file: file.unlink(),
    "dangling": lambda file: file.resolve().unlink(),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:10]),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", [SHARD, *SMALL])
def test_a_damaged_copy_is_mended_by_fetching_that_file_alone(hub, sharded, file, damage):
    hub.publish(MODEL, sharded)
    DAMAGE[damage](fetch(resolve(MODEL)) / file)
    hub.requests.clear()
    assert contents(fetch(resolve(MODEL))) == contents(sharded)
    assert hub.downloads() in ([file], [])  # a link is made again from the cache


@pytest.mark.parametrize("lacking", [SHARD, *SMALL[1:]])
def test_a_partial_copy_that_another_program_left_is_completed(hub, sharded, lacking):
    hub.publish(MODEL, sharded)
    for name in contents(sharded).keys() - {lacking}:
        hf_hub_download(MODEL, name)
    assert contents(fetch(resolve(MODEL))) == contents(sharded)


def test_a_whole_copy_needs_no_network_whoever_made_it(hub, sharded):
    for name in (MODEL, TINY):
        hub.publish(name, sharded)
    fetch(resolve(MODEL))
    for name in contents(sharded):
        hf_hub_download(TINY, name)
    hub.requests.clear()
    assert contents(fetch(resolve(MODEL))) == contents(fetch(resolve(TINY)))
    assert not hub.requests


def test_a_copy_with_no_tokenizer_settings_serves_while_the_hub_is_down(hub, tmp_path):
    tiny_checkpoints.build(tmp_path / "model")
    hub.publish(MODEL, tmp_path / "model")
    for name in contents(tmp_path / "model"):
        hf_hub_download(MODEL, name)
    hub.is_down = True
    assert contents(fetch(resolve(MODEL))) == contents(tmp_path / "model")


@pytest.mark.parametrize(
    ("offered", "taken"),
    [
        (["model.safetensors", "pytorch_model.bin"], "model.safetensors"),
        (["pytorch_model.bin", "tf_model.h5"], "pytorch_model.bin"),
        (["tf_model.h5"], None),
    ],
)
def test_weights_are_fetched_in_one_format(hub, tmp_path, offered, taken):
    (tmp_path / "model").mkdir()
    for name in ("config.json", "vocab.txt", *offered):
        (tmp_path / "model" / name).write_text(f'{{"name": "{name}"}}')
    hub.publish(MODEL, tmp_path / "model")
    if taken:
        assert sorted(contents(fetch(resolve(MODEL)))) == ["config.json", taken, "vocab.txt"]
    else:
        with pytest.raises(UserError, match="no weights"):
            fetch(resolve(MODEL))


def test_config_and_small_files_do_without_the_weights(hub, sharded):
    checkpoint = Checkpoint(MODEL, hub.publish(MODEL, sharded), 16, 2)
    assert config(checkpoint) is None and config(Checkpoint(MODEL, "")) is None
    assert not hub.requests
    assert sorted(contents(small_files(checkpoint))) == SMALL
    hub.requests.clear()
    assert config(checkpoint)["hidden_size"] == 16 and small_files(checkpoint).is_dir()
    assert not hub.requests
    assert contents(fetch(checkpoint)) == contents(sharded)
    assert config(resolve(str(sharded))) == config(checkpoint)
    assert config(resolve(str(sharded / "vocab.txt"))) is None


CAUSES = {
    "gated": r"is gated.*hf auth login",
    "private": r"no model.*private.*hf auth login",
    "absent": r"no model.*Check the name",
    "revision": r"no revision",
    "offline": r"HF_HUB_OFFLINE",
    "down": r"could not be reached.*connection",
    "busy": r"answered 503.*later",
    "forbidden": r"answered 403.*token",
}


def spoil(hub, name, fault, monkeypatch):
    repository = hub.repositories[name]
    repository.access, hub.is_down = fault, fault == "down"
    hub.status = {"busy": 503, "forbidden": 403}.get(fault)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", fault == "offline")
    if fault == "absent":
        hub.repositories.clear()
    if fault == "revision":
        repository.commits.clear()


@pytest.mark.parametrize("fault", CAUSES)
@pytest.mark.parametrize("stage", ["planning", "download", "adapt", "adapt by short name"])
def test_the_true_cause_is_given(hub, sharded, stage, fault, monkeypatch):
    name = "bert-tiny" if "short" in stage else TINY
    hub.publish(TINY, sharded)
    checkpoint = resolve(name) if stage == "download" else None
    spoil(hub, TINY, fault, monkeypatch)
    with pytest.raises(UserError, match=CAUSES[fault]) as raised:
        if checkpoint:
            fetch(checkpoint)
        elif stage == "planning":
            resolve(name)
        else:
            adapt.adapt(name, adapt.text_of(["sample-notes"], (), ["dev"]), "mine")
    message = str(raised.value)
    assert "afresh" not in message and "study" not in message
    assert ("connection" in message) == (fault == "down")


@pytest.mark.parametrize("access", ["gated", "private"])
def test_a_token_is_the_remedy_that_it_is_said_to_be(hub, sharded, access, monkeypatch):
    hub.publish(MODEL, sharded, access=access)
    monkeypatch.setenv("HF_TOKEN", mock_hub.TOKEN)
    assert contents(fetch(resolve(MODEL))) == contents(sharded)


def test_mistakes_in_a_name_are_refused_at_planning(hub, sharded, tmp_path):
    hub.publish(TINY, sharded)
    hub.publish(MODEL, shutil.copytree(sharded, tmp_path / "m", ignore=lambda *_: ["config.json"]))
    for name, cause in {
        "bert-tiny@v9": "no revision 'v9'",
        "biobret": "Did you mean 'biobert'",
        "my models/best/one": "not a short name, a folder or a Hub id",
        MODEL: "no config.json",
    }.items():
        with pytest.raises(UserError, match=cause):
            resolve(name)
    hub.is_down = True
    with pytest.raises(UserError, match="Did you mean 'biobert'"):
        resolve("biobret")


def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_connection(hub, sharded, tmp_path):
    hub.publish(MODEL, sharded)
    (tmp_path / "hf").mkdir(exist_ok=True)
    (tmp_path / "hf" / "hub").touch()
    with pytest.raises(UserError, match=r"could not be saved.*HF_HOME"):
        resolve(MODEL)
