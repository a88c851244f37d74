"""An exported folder is the same model in `transformers`."""

import numpy as np
import pytest
import tiny_checkpoints
import torch
import transformers
from using.commands import bioshift

from bioshift.corpora.model import Corpus
from bioshift.corpora.texts import of_strings
from bioshift.errors import UserError
from bioshift.studies import leakage
from bioshift.studies.design import Design
from bioshift.studies.launch import Machine
from bioshift.studies.plan import plan
from bioshift.studies.stored_models import choose
from bioshift.tasks.examples import of_corpus
from bioshift.training.batches import collate
from bioshift.worker import trained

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
    examples = of_corpus("entities", Corpus(stored.corpora[0], of_strings({"1": TEXT}).documents))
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


def test_an_exported_model_is_not_scored_on_what_it_trained_on(tmp_path):
    tiny_checkpoints.build(tmp_path / "parent")
    study = bioshift(f"{TRAIN} --model {tmp_path / 'parent'}")["study"]
    bioshift(f"export-model {study} -o {tmp_path / 'out'}")
    design = Design(task="entities", corpora=("sample-posts",), models=(str(tmp_path / "out"),))
    run = list(plan(design).runs.values())[-1]
    assert leakage.trained_keys(run) > leakage.trained_keys(choose(study).run) > set()

    with pytest.raises(UserError, match="already exists"):
        bioshift(f"export-model {study} -o {tmp_path / 'parent'}")
    with pytest.raises(UserError, match="only entity models on a BERT"):
        bioshift(f"export-model {study} --model dictionary -o {tmp_path / 'other'}")
