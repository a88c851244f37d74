"""An exported folder is the same model in `transformers`."""

import json
import shutil
import stat

import numpy as np
import pytest
import tiny_checkpoints
import torch
import transformers
from using.commands import bioshift

import bioshift as bioshift_api
from bioshift.corpora import exporting, library
from bioshift.corpora.model import Corpus
from bioshift.corpora.texts import of_strings
from bioshift.errors import UserError
from bioshift.studies.stored_models import choose
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.examples import of_corpus
from bioshift.training.batches import collate
from bioshift.worker import trained
from bioshift.worker.machine import Machine

pytestmark = pytest.mark.slow

TEXT = "Aspirin caused ulcers, and the drug QZX-7 caused disease."
TRAIN = "transfer --task entities --corpus sample-notes --epochs 1 --lr 1e-2 --max-train 64"


@pytest.mark.parametrize(
    ("family", "cased", "protocol"),
    [
        ("bert", False, "sound"),
        ("bert", True, "sound"),
        ("bert", True, "paper"),
        ("roberta", True, "sound"),
        ("distilbert", True, "sound"),
    ],
)
def test_the_pipeline_gives_our_logits_and_labels(family, cased, protocol, tmp_path):
    tiny_checkpoints.build(tmp_path / "parent", family, cased)
    study = bioshift(f"{TRAIN} --model {tmp_path / 'parent'} --protocol {protocol}")["study"]
    bioshift(f"export-model {study} -o {tmp_path / 'new' / 'out'}")

    stored = choose(study)
    tagger = trained.load(stored.run, Machine("cpu")).model.network.eval()
    examples = of_corpus(ENTITIES, Corpus(stored.corpora[0], of_strings({"1": TEXT}).documents))
    batch = collate(tagger.features(examples), np.array([0]), torch.device("cpu"))
    ours = tagger(batch)[0][0]

    pipeline = transformers.pipeline(
        "token-classification", str(tmp_path / "new" / "out"), device="cpu"
    )
    encoded = pipeline.tokenizer(TEXT, return_tensors="pt")
    assert encoded["input_ids"].tolist() == batch["tokens"].tolist()
    torch.testing.assert_close(
        pipeline.model(**encoded).logits[0, batch["read"][0]], ours, atol=1e-4, rtol=0
    )
    labels = ["O", "B-Drug", "I-Drug", "B-Problem", "I-Problem"]
    labels = labels[::2] if protocol == "paper" else labels
    by_place = {token["index"]: token["entity"] for token in pipeline(TEXT, ignore_labels=[])}
    assert [by_place[at] for at in batch["read"][0].tolist()] == [labels[n] for n in ours.argmax(1)]
    assert pipeline(TEXT * 30, ignore_labels=[], aggregation_strategy="simple", stride=8)


def test_no_exported_file_but_the_weights_depends_on_the_documents(tmp_path):
    tiny_checkpoints.build(tmp_path / "parent")
    exported = []
    for name in ("sample-notes", "renumbered"):
        if name == "renumbered":
            bioshift_api.add_corpus(renumbered(tmp_path), name)
        command = TRAIN.replace("sample-notes", name)
        study = bioshift(f"{command} --model {tmp_path / 'parent'}")["study"]
        bioshift(f"export-model {study} -o {tmp_path / name}")
        exported.append({file.name: file.read_bytes() for file in (tmp_path / name).iterdir()})
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o700
    first, second = exported
    assert first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name]] == ["model.safetensors"]


def renumbered(folder):
    lines = map(json.loads, exporting.jsonl(library.load_named("sample-notes")))
    changed = (
        line | {"id": 4_000_000 + n, "text": line["text"] + " Seen."}
        for n, line in enumerate(lines)
    )
    (folder / "notes.jsonl").write_text(
        "".join(json.dumps(line) + "\n" for line in list(changed)[20:])
    )
    return folder / "notes.jsonl"


def test_an_exported_model_is_not_scored_on_what_it_trained_on(tmp_path, home, monkeypatch):
    study = bioshift(f"{TRAIN} --model bert-tiny")["study"]
    bioshift(f"export-model {study} -o {tmp_path / 'out'}")
    (tmp_path / "out" / "README.md").write_text("A model card.")
    settings = {"task": "entities", "folds": 2, "epochs": 1, "max_train": 16}
    here = bioshift_api.crossval("sample-notes", tmp_path / "out", **settings)
    assert here.cells[~here.cells.baseline].documents.sum() == 24  # its test split
    assert "unknown" not in here.methods

    monkeypatch.setenv("BIOSHIFT_HOME", str(tmp_path / "another"))
    with pytest.warns(UserWarning, match="training text of .* is unknown"):
        elsewhere = bioshift_api.crossval("sample-notes", tmp_path / "out", **settings)
    assert "whose training text is unknown" in elsewhere.methods
    shutil.copytree(home / "seen-text", tmp_path / "another/seen-text", dirs_exist_ok=True)
    assert elsewhere.cells.documents.sum() == here.cells.documents.sum()


def test_what_cannot_be_exported_is_refused(tmp_path):
    tiny_checkpoints.build(tmp_path / "parent")
    study = bioshift(f"{TRAIN} --model {tmp_path / 'parent'}")["study"]
    with pytest.raises(UserError, match="already exists"):
        bioshift(f"export-model {study} -o {tmp_path / 'parent'}")
    with pytest.raises(UserError, match="only entity models on a BERT"):
        bioshift(f"export-model {study} --model dictionary -o {tmp_path / 'other'}")
