"""The synthetic samples: documents drawn, always the same way, from model-written sentences."""

import random
import re
import tomllib
from collections.abc import Iterator
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any

from bioshift.corpora.draft import Draft, Link, Mark

SLOT = re.compile(r"\{(\w+)(\+?)\}")


def drafts(name: str, count: int) -> Iterator[Draft]:
    recipes = tomllib.loads(Path(__file__).with_name("samples.toml").read_text(encoding="utf-8"))
    recipe, chance = recipes[name], random.Random(name)
    for number in range(1, count + 1):
        draft = Draft(f"{name.removeprefix('sample-')}-{number}", "", PurePosixPath(name))
        for kind in recipe["outline"]:
            _add_sentence(draft, _pick(recipe["sentences"][kind], chance), recipe, chance)
        yield draft


def _pick(choices: list[str], chance: random.Random) -> str:
    # Only `random` is the same in every Python. The power makes late choices rare, as words are.
    return choices[int(chance.random() ** 1.5 * len(choices))]


def _add_sentence(
    draft: Draft, template: str, recipe: dict[str, Any], chance: random.Random
) -> None:
    draft.text += recipe["separator"] if draft.text else ""
    start, position, used = len(draft.text), 0, set()
    related: dict[str, list[str]] = {"drug": [], "disorder": []}
    for slot in SLOT.finditer(template):
        draft.text += template[position : slot.start()]
        position = slot.end()
        while (words := _pick(recipe["words"][slot[1]], chance)) in used:
            continue
        used.add(words)
        if len(draft.text) == start:
            words = words[0].upper() + words[1:]
        if kind := recipe["types"].get(slot[1]):
            key, span = str(len(draft.marks)), (len(draft.text), len(draft.text) + len(words))
            draft.marks.append(Mark(key, kind, (span,), words))
            related[slot[1]] += [key] if slot[2] else []
        draft.text += words
    draft.text += template[position:]
    draft.sentences.append((start, len(draft.text)))
    draft.links += [Link("causes", *pair) for pair in product(*related.values())]
