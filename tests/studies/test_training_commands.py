"""The command line's promises, on the samples."""

import json

import pytest
import tiny_checkpoints
from sklearn.metrics import f1_score
from typer.testing import CliRunner

from bioshift.api.study import open_study
from bioshift.cli import app
from bioshift.corpora import library
from bioshift.errors import UserError
from bioshift.reporting import study_index
from bioshift.storage import store
from bioshift.studies import study
from bioshift.studies.design import Design, read_design
from bioshift.studies.plan import plan
from bioshift.tasks import examples
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.relations import RELATIONS
from bioshift.tasks.subsets import Subset

TWO = "--corpus sample-abstracts --corpus sample-notes"


def bioshift(line):
    result = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.fixture
def encoder(tmp_path):
    tiny_checkpoints.build(tmp_path / "model", max_position_embeddings=130)
    return tmp_path / "model"


@pytest.mark.slow
def test_a_repeat_trains_nothing_and_a_new_corpus_one_run_for_each_model(encoder):
    models = f"--model linear --model lstm-ca --model cnn-a --model {encoder} --vectors {encoder}"
    line = f"transfer {models} --epochs 1 --max-train 60 {TWO}"
    first, again, wider = map(bioshift, (line, line, f"{line} --corpus sample-posts"))
    assert [(s["trained"], s["cached"]) for s in (first, again, wider)] == [(8, 0), (0, 8), (4, 8)]
    assert (again["study"], again["cells"]) == (first["study"], first["cells"])
    assert {cell["model"] for cell in wider["cells"]} == {
        "linear",
        "lstm-ca",
        "cnn-a",
        str(encoder),
    }
    assert len(wider["cells"]) == 36 and all(cell in wider["cells"] for cell in first["cells"])


@pytest.mark.slow
@pytest.mark.parametrize("task", ["relations", "entities"])
def test_a_real_encoder_learns(task):
    line = f"transfer --task {task} --model bert-tiny --corpus sample-abstracts --score-on dev"
    assert bioshift(f"{line} --epochs 10 --batch-size 8")["cells"][0]["f1"] > 0.6


@pytest.mark.slow
def test_a_fold_searches_for_its_epochs_retrains_and_keeps_no_weights():
    line = "crossval --task entities --corpus sample-posts --model bert-tiny --folds 2 --lr 2e-3"
    summary = bioshift(line)
    assert [cell["fold"] for cell in summary["cells"]] == [0, 1]
    cell = study.load(summary["study"]).cells[-1]
    record = store.record(cell.run)
    scores = record["dev_scores"]
    assert record["epochs"] == scores.index(max(scores)) + 1
    assert len(scores) == min(40, record["epochs"] + 5)
    whole, _ = examples.of_subset(ENTITIES, Subset(cell.subset.corpus, ("train", "dev", "test")))
    assert record["examples"] + store.record(cell.evaluation)["examples"] == len(whole)
    assert record["files"] == {}


@pytest.mark.slow
def test_the_papers_protocol_for_relations_scores_every_annotated_pair():
    line = "transfer --protocol paper --model bert-tiny --corpus sample-notes --epochs 4 --lr 1e-3"
    summary = bioshift(line)
    rows = open_study(summary["study"]).predictions()
    annotated = {
        (d.id, *sorted([d.mentions[head][:2], d.mentions[tail][:2]]))
        for d in library.load_named("sample-notes").documents
        for _, head, tail in d.relations
        if d.split == "test"
    }
    gold = [
        (r.document, (r.head_start, r.head_end), (r.tail_start, r.tail_end)) in annotated
        for r in rows.itertuples()
    ]
    assert sum(gold) == len(annotated)
    expected = f1_score(gold, rows.predicted == 1, average="macro")
    assert summary["cells"][0]["f1"] == pytest.approx(expected) and expected > 0.6


@pytest.mark.slow
def test_the_papers_protocol_for_entities_scores_each_sentence_in_one_fold():
    line = "crossval --task entities --protocol paper --model bert-tiny --corpus sample-notes"
    summary = bioshift(f"{line} --folds 2 --epochs 4 --lr 2e-3")
    documents = library.load_named("sample-notes").documents
    rows, folds = open_study(summary["study"]).predictions(), []
    for cell, printed in zip(study.load(summary["study"]).cells[2:], summary["cells"], strict=True):
        sentences = examples.of_subset(ENTITIES, cell.subset)[0].table
        gold = {
            (documents[s.document].id, *mention[:3])
            for s in sentences.itertuples()
            for mention in documents[s.document].mentions
            if s.start <= mention.start < s.end
        }
        spans = rows.loc[rows.fold == cell.fold, ["document", "start", "end", "type"]]
        found = set(spans.itertuples(index=False, name=None))
        expected = 2 * len(gold & found) / (len(gold) + len(found))
        assert printed["f1"] == pytest.approx(expected) and expected > 0.5
        folds.append(gold)
    assert folds[0] ^ folds[1] == {(d.id, *m[:3]) for d in documents for m in d.mentions}
    assert {span[0] for span in folds[0]} & {span[0] for span in folds[1]}  # the paper's leak


def test_scoring_on_dev_touches_no_test_document():
    planned = plan(Design(corpora=("sample-notes",), models=("linear",), score_on="dev"))
    documents = library.load(planned.corpora["sample-notes"].id).documents
    cell = planned.cells[-1]
    for subset, split in ((planned.runs[cell.run].sources[0], "train"), (cell.subset, "dev")):
        used = examples.of_subset(RELATIONS, subset)[0].table.document
        assert {documents[index].split for index in used} == {split}


@pytest.mark.slow
def test_a_pool_counts_a_shared_abstract_once(real_corpora):
    splits = ("train", "dev", "test")
    sources = [Subset(library.info(name).id, splits) for name in ("chemprot", "drugprot-dev")]
    pool = examples.pooled(ENTITIES, sources).table
    assert pool.groupby("source").document.nunique().tolist() == [2432, 750 - 743]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ("dictionary",)}, "is a model for entities, not relations"),
        ({"models": ("./absent",)}, "There is no model at"),
        ({"epochs": 0}, "epochs must be at least 1"),
        ({"lr": float("nan")}, "lr must be above 0"),
        ({"task": "ner"}, "Choose from relations, typed-relations"),
        ({"pooled": True}, "at least two corpora"),
    ],
)
def test_a_mistake_is_named_before_any_work(settings, message):
    with pytest.raises(UserError, match=message):
        plan(Design(corpora=("sample-notes",), **settings))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_study_file_reads_back(tmp_path, encoding):
    design = Design("crossval", "entities", ("a", "b"), ("bert",), name="Übung β", lr=3e-5)
    (tmp_path / "study.toml").write_text(design.to_toml(), encoding, newline="\r\n")
    assert read_design(tmp_path / "study.toml") == design


def test_a_misspelt_setting_is_not_ignored(tmp_path):
    (tmp_path / "study.toml").write_text("epoch = 3")
    with pytest.raises(UserError, match="'epoch' is not one of the settings"):
        read_design(tmp_path / "study.toml")


@pytest.mark.slow
def test_the_transfer_recipe_owns_up_to_the_text_and_the_training_that_it_used(encoder):
    summary = bioshift(f"transfer {TWO} --model {encoder} --model {encoder}+transfer --epochs 1")
    read = [cell["unlabelled_examples"] > 0 for cell in summary["cells"]]
    assert read == [False] * 4 + [False, True, True, False]
    seconds = study_index.open_results(summary["study"]).cells.groupby("model").seconds.sum()
    assert seconds[f"{encoder}+transfer"] >= seconds[str(encoder)]  # though it trained nothing
