"""The health check and the statistics find what was planted."""

import json
import random
from itertools import combinations

from corpora.writers import as_files

from bioshift.corpora import importing, library, statistics
from bioshift.health import checks as health
from bioshift.health import duplicates
from bioshift.tasks.words import Words


def add(name, records):
    lines = "\n".join(json.dumps({"id": n} | record) for n, record in enumerate(records))
    return importing.add(as_files({"c.jsonl": lines}), name).info


def prose(seed, words=60):
    return " ".join(f"w{n}" for n in random.Random(seed).choices(range(500), k=words))


def record(text, split="train", spans=((0, 4, "Drug"), (10, 14, "ADE")), related=True):
    relations = [{"head": 0, "tail": 1, "label": "causes"}] * related
    return {"text": text, "split": split, "spans": spans, "relations": relations}


def test_planted_faults_are_counted():
    add("other", [record(f"Zinc gave rash {prose(3)}")])
    info = add(
        "own",
        [
            record(f"Zinc gave rash {prose(1)}"),
            record(f"ZINC gave rash {prose(1)}!", "test"),
            record(f"Zinc gave rash {prose(2)}", "dev", related=False),
            record(f"Zinc gave rash {prose(2)} again", "test"),
            record(f"Zinc gave rash {prose(3)}"),
            record(f"Zinc ran\n\nrash {prose(4, 200)}"),
            record("Zinc gave rashes", related=False),
        ],
    )
    checks = health.health(info)
    assert {check.name: check.found for check in checks} == {
        "Splits": 0,
        "Class balance": 4,
        "Lost relations": 1,
        "Types and labels": 0,
        "Rare types": 2,
        "Mentions that tags miss": 1,
        "Long sentences": 1,
        "Repeated documents": 1,
        "Near-duplicates": 1,
        "Overlap with other corpora": 1,
    }
    assert [check.name for check in checks if not check.warns] == ["Types and labels"]
    assert checks[1].finding.startswith("4 of 6 candidate pairs")


def test_a_sound_corpus_passes():
    records = [record(f"Zinc gave rash {prose(n)}", "", related=n % 2) for n in range(300)]
    info = add("own", records)
    assert health.verdict(info, health.health(info)) == "own passes all 10 checks."


def test_near_duplicates_agree_with_comparing_every_pair():
    texts = []
    for seed in range(40):
        words = prose(seed).split()
        texts += [
            " ".join(words),
            " ".join([*words[: 59 - seed // 3], *prose(-seed - 99, 1 + seed // 3).split()]),
        ]
    info = add("own", [record(text, spans=[(0, len(text), "X")], related=False) for text in texts])
    stored = [document.text for document in library.load(info.id).documents]
    runs = [set(zip(w, w[1:], w[2:], strict=False)) for w in map(str.split, stored)]
    expected = [
        (a, b)
        for a, b in combinations(range(len(runs)), 2)
        if len(runs[a] & runs[b]) >= 0.8 * len(runs[a] | runs[b])
    ]
    found = duplicates.near_duplicates(info.id, Words.of(stored))
    assert 10 < len(expected) < 40
    assert [(a, b) for a, b, _ in found] == expected


def test_contexts_are_the_words_between_the_mentions():
    far = record("Zinc, at last, gave rash", "test", [(0, 4, "Drug"), (20, 24, "ADE")])
    info = add("own", [record("Zinc gave rash"), record("Iron gave acne", "dev"), far])
    row = statistics.relation_table(info.id).iloc[0]
    assert list(row) == ["causes", 2, 1, 3, 1, 5, 7 / 3, 1, 5, 5]
