"""Scores the pairs of mentions in new text."""

from dataclasses import replace
from itertools import product

import pandas as pd

from bioshift.corpora.model import Document, Schema
from bioshift.tasks.new_text import Predictor, Readings
from bioshift.tasks.relations.pairing import ROLES


def scored_pairs(model: Predictor, documents: list[Document], readings: Readings) -> pd.DataFrame:
    """The task's table of predictions.

    Pairs are made as in training, and the model reads its own names for their types.
    """
    trained = {*model.schema.pairs, *((b, a) for a, b in model.schema.pairs)}
    as_read = {}
    for a, b in product(readings, readings):
        if pair := next(filter(trained.__contains__, product(readings[a], readings[b])), None):
            as_read[a, b] = pair
    data = model.examples(documents, Schema.of(readings, pairs=as_read))
    pairs = data.table
    read = [as_read[pair] for pair in zip(pairs.head_type, pairs.tail_type, strict=True)]
    renamed = pairs.assign(head_type=[a for a, _ in read], tail_type=[b for _, b in read])
    names = {
        own: name for pair, read in as_read.items() for own, name in zip(pair, read, strict=True)
    }
    mentions = data.mentions.replace({"type": names})
    scored, _ = model.predict(replace(data, table=renamed, mentions=mentions))
    return scored.assign(head_type=pairs.head_type, tail_type=pairs.tail_type)


def described(pairs: pd.DataFrame, documents: list[Document]) -> pd.DataFrame:
    """For each pair: its document's id, both mentions with their text, and its `score`."""
    owners = [documents[index] for index in pairs.document]
    columns: dict[str, object] = {"document": pd.array([d.id for d in owners], "str")}
    for role in ROLES:
        columns |= {f"{role}_{name}": pairs[f"{role}_{name}"] for name in ("start", "end", "type")}
        spans = zip(owners, pairs[f"{role}_start"], pairs[f"{role}_end"], strict=True)
        columns[f"{role}_text"] = pd.array([d.text[start:end] for d, start, end in spans], "str")
    return pd.DataFrame(columns).assign(score=pairs.score.astype(float))
