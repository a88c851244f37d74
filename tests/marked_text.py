"""Corpora for tests, written as "[aspirin|Drug] caused [ulcers|Disease]."."""

import re

from bioshift.corpora.model import Corpus, CorpusInfo, Document, Mention, Relation, Schema
from bioshift.corpora.sentences import split_sentences

SCHEMA = Schema(("Disease", "Drug"), ("causes",), (("Disease", "Drug"),))


def document(marked, related=(), **fields):
    """A mention may name its concept: [aspirin|Drug|D1]. `related` pairs mentions by number."""
    text, mentions = "", []
    for number, part in enumerate(re.split(r"\[(.*?)\]", marked)):
        if number % 2:
            part, kind, *concepts = part.split("|")
            mentions.append(Mention(len(text), len(text) + len(part), kind, tuple(concepts)))
        text += part
    relations = [Relation("causes", *pair) for pair in related]
    return Document("d", text, mentions, relations, sentences=split_sentences(text), **fields)


def corpus(*documents, schema=SCHEMA):
    return Corpus(CorpusInfo("id", "marked", "scientific", schema, {}, 0, 0), list(documents))
