"""Interaction XML: `document > sentence > entity`, in the protein and the drug dialects."""

import re
from collections.abc import Iterator
from typing import Any

from bioshift.corpora.draft import UNTYPED, UNTYPED_RELATION, Draft, Link, Log, Mark, place
from bioshift.corpora.files import File
from bioshift.corpora.formats.markup import xml_documents
from bioshift.corpora.splits import split_named

SENTENCE = re.compile(r"<sentence\s[^>]*\btext\s*=")
LISTED_PAIR = re.compile(r"<pair\s[^>]*\b(ddi|interaction)\s*=")


def claim(files: list[File]) -> list[File]:
    return [file for file in files if file.head.startswith("<") and SENTENCE.search(file.head)]


def read(files: list[File], log: Log) -> Iterator[Draft]:
    for file in files:
        lists_pairs = bool(LISTED_PAIR.search(file.text))
        for element in xml_documents(file):
            yield _draft(element, file, lists_pairs)


def _draft(element: Any, file: File, lists_pairs: bool) -> Draft:
    draft = Draft(element.get("id", ""), "", file.path, split=split_named(element.get("set", "")))
    draft.fields = dict(element.attrib)
    if re.fullmatch(r"\d{4,8}", original := element.get("origId", "")):
        draft.pubmed_id = original
    texts, base = [], 0
    for sentence in element.iter("{*}sentence"):
        text = sentence.get("text", "")
        if text.strip():
            draft.sentences.append(
                (base + len(text) - len(text.lstrip()), base + len(text.rstrip()))
            )
        for entity in sentence.iter("{*}entity"):
            draft.marks.append(_mark(entity, base, place(file.path, entity.sourceline)))
        texts.append(text)
        base += len(text) + 1
    draft.text = " ".join(texts)
    listed = []
    for pair in element.iter("{*}interaction", "{*}pair", "{*}ddi"):
        kind, where = pair.get("type") or UNTYPED_RELATION, place(file.path, pair.sourceline)
        listed.append(Link(kind, pair.get("e1", ""), pair.get("e2", ""), where))
        if (pair.get("ddi") or pair.get("interaction") or "true").lower() == "true":
            draft.links.append(listed[-1])
    draft.candidates = listed if lists_pairs else None
    return draft


def _mark(entity: Any, base: int, where: str) -> Mark:
    offsets = re.findall(r"(\d+)\s*-\s*(\d+)", entity.get("charOffset", ""))
    spans = tuple((int(start), int(end)) for start, end in offsets)
    quote = entity.get("text")
    # The drug dialect's ends are inclusive, which shows in the length of the quoted text.
    if quote and sum(end - start + 1 for start, end in spans) + len(spans) - 1 == len(quote):
        spans = tuple((start, end + 1) for start, end in spans)
    kind = entity.get("type") or UNTYPED
    return Mark(entity.get("id", ""), kind, spans, quote, where=where, base=base)
