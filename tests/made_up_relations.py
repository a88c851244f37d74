"""Small corpora whose relations are known, and studies that are trained in this process."""

import json
import random
from typing import NamedTuple

import bioshift
from bioshift.corpora import importing, library
from bioshift.corpora.schemas import edited
from bioshift.studies.design import Design
from bioshift.studies.plan import plan
from bioshift.worker.execute import execute
from bioshift.worker.machine import Machine

DRUGS = [f"{a}{b}" for a in ("ala", "beto", "cora", "dexa", "eli") for b in ("zole", "pril", "mab")]
# What stands between two drugs, the relation that it states, and whether that runs backwards.
PHRASES = [
    ("raises", "boosts", False),
    ("is raised by", "boosts", True),
    ("binds to", "binds", False),
    ("was listed with", None, False),
    ("was bought after", None, False),
]


class Truth(NamedTuple):
    document: str
    head: tuple
    tail: tuple
    label: str


def typed_corpus(folder, name, seed=0, size=60, names=None, split=None):
    """Imports it, with "boosts" directed. Some labels are noise, and some relations cross
    sentences or are a pair's second. Returns every relation."""
    chance, names, lines, truths = random.Random(seed), names or {}, [], []
    for number in range(size):
        text, spans, relations = "", [], []
        for _ in range(4):
            (a, b), (phrase, label, backwards) = chance.sample(DRUGS, 2), chance.choice(PHRASES)
            text += f"In trial {chance.randrange(10**6)}, "
            for word, after in ((a, f" {phrase} "), (b, ". ")):
                spans.append({"start": len(text), "end": len(text + word), "label": "Drug"})
                text += word + after
            if chance.random() < 0.15:
                _, label, backwards = chance.choice(PHRASES)
            ends = [len(spans) - 2, len(spans) - 1][:: -1 if backwards else 1]
            relations += [(label, *ends)] if label else []
            relations += [("binds", *ends)] if label == "boosts" and chance.random() < 0.2 else []
        relations += [("binds", 0, 7)] if number % 4 == 0 else []
        listed = [{"label": names.get(k, k), "head": a, "tail": b} for k, a, b in relations]
        line = {"id": f"{name}{number}", "text": text.strip(), "spans": spans, "relations": listed}
        lines.append(line | {"split": split or ("train", "train", "test")[number % 3]})
        edges = [(span["start"], span["end"]) for span in spans]
        truths += [Truth(line["id"], edges[a], edges[b], k) for k, a, b in relations]
    (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    record = library.record(bioshift.add_corpus(folder / f"{name}.jsonl", name))
    directed = [names.get("boosts", "boosts")]
    importing.edit(record, edited(record.info.schema, None, None, None, None, directed))
    return truths


def concept_corpus(folder, name, seed=0, size=60):
    """Imports PubTator, with variants' ids. Returns each (document, concept, concept, type)."""
    chance, blocks, truths = random.Random(seed), [], set()
    for number in range(size):
        name_, drugs = str(number + 1), chance.sample(DRUGS, 3)
        variants = [f"V{place}L" for place in chance.sample(range(10, 999), 2)]
        ids = {drug: f"D{DRUGS.index(drug)}" for drug in drugs}
        ids |= {variant: f"p|SUB|V|{variant[1:-1]}|L" for variant in variants}
        verb, label = chance.choice([("raises", "Up"), ("lowers", "Down")])
        title = f"Study {chance.randrange(10**6)} shows that {drugs[0]} {verb} {variants[0]}"
        body = f"We gave {drugs[1]} with {variants[0]}. Then {drugs[0]} was stopped. "
        body += f"Some had {variants[1]}. None took {drugs[2]}."
        rows = [f"{name_}|t|{title}", f"{name_}|a|{body}"]
        for word, concept in ids.items():
            kind, at = "Chemical" if word in drugs else "Variant", -1
            while (at := f"{title} {body}".find(word, at + 1)) >= 0:
                rows.append(f"{name_}\t{at}\t{at + len(word)}\t{word}\t{kind}\t{concept}")
        stated = [(drugs[0], variants[0], label)] * (chance.random() < 0.85)
        stated += [(drugs[2], variants[1], "Up")] * (chance.random() < 0.3)
        stated += [(drugs[0], drugs[1], "Down")] * (number == 2)  # no schema pairs these
        for a, b, kind in stated:
            rows.append(f"{name_}\t{kind}\t{ids[a]}\t{ids[b]}")
            truths.add((name_, frozenset((ids[a], ids[b])), kind))
        blocks.append("\n".join(rows) + "\n\n")
    (folder / name).mkdir()
    for split, kept in (("train", blocks[::3] + blocks[1::3]), ("test", blocks[2::3])):
        (folder / name / f"{split}.txt").write_text("".join(kept))
    bioshift.add_corpus(folder / name, name)
    return truths


def run(task, *corpora, kind="transfer", models=("linear",), **settings):
    study = plan(Design(kind, task, corpora, models, **settings))
    study.save()
    for job in study.jobs():
        assert not (failure := execute(job, Machine("cpu")).failure), failure
    return bioshift.open_study(study.id)


def cell(study, source, target=None, model="linear"):
    cells = study.cells.set_index(["model", "source", "target"]).sort_index()
    return cells.loc[[(model, source, target or source)]].iloc[0]


def rows_of(study, source, target=None, **options):
    rows = study.predictions(**options)
    return rows[(rows.source == source) & (rows.target == (target or source))]


def set_f1(gold, predicted):
    """As the shared tasks' scorers define it."""
    return 2 * len(gold & predicted) / (len(gold) + len(predicted))
