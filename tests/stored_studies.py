"""Small corpora, and studies whose stored predictions are the gold labels with seeded mistakes."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
from msgspec import structs
from safetensors.numpy import save_file

from bioshift.corpora import store as corpus_store
from bioshift.corpora.model import CorpusInfo, Document, Mention, Relation, Schema
from bioshift.storage import store
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.tasks import examples

SPLITS = ("train", "train", "dev", "test", "test")


def document(name, types=("Chemical", "Disease"), split="test"):
    """Three sentences of three mentions. The same name gives the same text."""
    chance = random.Random(name)
    made = Document(name, "", split=split, group=name)
    for _ in range(3):
        start, first = len(made.text), len(made.mentions)
        for kind in (types[0], types[-1], chance.choice(types)):
            words = f"term{chance.randrange(40)} zq{chance.randrange(9)}"
            made.mentions.append(Mention(len(made.text), len(made.text) + len(words), kind))
            made.text += f"{words} and "
        made.text += "so on. "
        made.sentences.append((start, len(made.text) - 1))
        if chance.random() < 0.7:
            made.relations.append(Relation("R", first, first + 1))
    return made


def documents(prefix, types=("Chemical", "Disease"), size=20):
    return [document(f"{prefix}{i}", types, SPLITS[i % len(SPLITS)]) for i in range(size)]


def add_corpus(name, held=None, types=("Chemical", "Disease"), domain="scientific", meaning=""):
    held = held or documents(name, types)
    schema = Schema.of(types, ["R"], [(types[0], types[-1])], meaning)
    sizes = dict(Counter(one.split for one in held))
    info = CorpusInfo("", name, domain, schema, sizes, mentions=0, relations=0)
    with corpus_store.lock():
        digest = corpus_store.save_documents(held)
        corpus_store.save(corpus_store.Record(info, digest, [], "", {}, []))
    return held


def planned(*corpora, task="relations", models=None, **settings):
    """`models` can have any names: each is the task's plainest model, in a protocol of its name."""
    plainest = {"relations": "linear", "entities": "dictionary"}[task]
    study = plan(Design(task=task, corpora=corpora, models=(plainest,), **settings))
    if models:
        cells, runs = [cell for cell in study.cells if cell.baseline], dict(study.runs)
        for model in models:
            for cell in (cell for cell in study.cells if not cell.baseline):
                run = replace(study.runs[cell.run], protocol=model)
                runs[run.id] = run
                evaluation = cell.evaluation + run.id
                cells.append(structs.replace(cell, model=model, run=run.id, evaluation=evaluation))
        design = replace(study.design, models=tuple(models))
        study = replace(study, design=design, runs=runs, cells=cells)
    study.save()
    return study


def finish(study, cells=None, error=lambda cell: 0.1 if cell.source == cell.target else 0.35):
    for cell in study.cells if cells is None else cells:
        if not store.record(cell.run):
            with store.writing(cell.run) as (_, record):
                record.update(seconds=2.5, losses=[], provenance={})
        if not store.record(cell.evaluation):
            _evaluate(study, cell, error(cell))
    return study


def _evaluate(study, cell, error):
    chance = np.random.default_rng(list(cell.evaluation.encode()))
    found, scored = examples.of_subset(study.task, cell.subset)
    with store.writing(cell.evaluation) as (folder, record):
        record.update(seconds=0.1, examples=len(found), documents=scored.tolist())
        if study.design.task == "relations":
            predicted = found.table.gold ^ (chance.random(len(found)) < error)
            score = (predicted + chance.integers(4, size=len(found)) / 4) / 2
            table = found.table.assign(predicted=predicted.astype(int), score=score)
        else:
            gold = found.spans.assign(seen=chance.random(len(found.spans)) < 0.5)
            gold.to_parquet(folder / "gold.parquet")
            table = _spans(study, cell, gold[gold.expressible], chance, error)
        table.to_parquet(folder / "predictions.parquet")
        if not cell.baseline and cell.fold is None:
            _vectors(folder, found.table, chance, shift=10 * error)


def _spans(study, cell, gold, chance, error):
    """A source's nth type stands for the target's nth. Some spans are cut short, some missed."""
    run = study.runs[cell.run]
    types = sorted({shared for part in run.sources for _, shared in part.renamed})
    types = types or study.corpora[cell.source].schema.entity_types
    own = study.corpora[cell.target].schema.entity_types
    spans = gold[["document", "start", "end", "type"]]
    spans = spans.assign(
        type=spans["type"].map({name: types[i % len(types)] for i, name in enumerate(own)}),
        end=spans["end"] - 4 * (chance.random(len(spans)) < error),
    )
    return spans[chance.random(len(spans)) >= error]


def _vectors(folder, table, chance, shift):
    sample = (shift + chance.normal(size=(len(table), 8))).astype(np.float32)
    places = np.column_stack([table[["document", "start", "end"]], np.arange(len(table))])
    largest = np.abs(sample).max(keepdims=True).ravel()
    tensors = {"centre": sample.mean(0), "largest": largest, "sample": sample}
    save_file(tensors | {"examples": np.ascontiguousarray(places)}, folder / "vectors.safetensors")
