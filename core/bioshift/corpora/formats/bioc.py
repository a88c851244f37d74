"""BioC, as XML or JSON. XML is first put in the JSON form, so one reader serves both."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from bioshift.corpora.draft import (
    UNTYPED,
    UNTYPED_RELATION,
    Draft,
    Link,
    Log,
    Mark,
    concept_ids,
    place,
)
from bioshift.corpora.files import File
from bioshift.corpora.formats.markup import MISSHAPEN, json_values, xml_documents
from bioshift.corpora.model import ConceptRelation
from bioshift.corpora.splits import split_named

Node = dict[str, Any]
CONCEPT_KEYS = ("identifier", "mesh", "concept_id", "concept", "cui", "ncbi gene", "omim")
NOT_AN_END = ("relation", "type", "relation type", "novel", "annotator", "updated_at", "score")
MAX_GAP = 1000  # between passages; a wider one is closed, since it would only be blank


def claim(files: list[File]) -> list[File]:
    return [
        file
        for file in files
        if (file.head.startswith("<") and re.search(r"<(\w+:)?passage[\s>]", file.head))
        or (file.head.startswith(("{", "[")) and re.search(r'"passages"\s*:', file.head))
    ]


def read(files: list[File], log: Log) -> Iterator[Draft]:
    for file in files:
        yield from drafts(documents(file), file, log)


def drafts(nodes: Iterable[Node], file: File, log: Log) -> Iterator[Draft]:
    for node in nodes:
        try:
            yield _draft(node, file, log)
        except MISSHAPEN:
            where = place(file.path, node["line"]) if "line" in node else file.path
            name = str(node.get("id"))[:80]
            log.problem(where, f"left out document {name}, whose offsets or passages are not BioC")


def documents(file: File) -> Iterator[Node]:
    if file.head.startswith("<"):
        yield from map(_node, xml_documents(file))
    else:
        for _, value in json_values(file):
            yield from _json_documents(value)


def _json_documents(value: Any) -> Iterator[Node]:
    """Documents come alone, in a collection, or in a list of either."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict) and "passages" in value:
            yield value
        elif isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)


def _node(element: Any) -> Node:
    node: Node = {**element.attrib, "infons": {}, "line": element.sourceline}
    for child in element.iterchildren("{*}*"):
        tag = child.tag.rpartition("}")[2]
        if tag == "infon":
            node["infons"][child.get("key", "")] = child.text or ""
        elif tag in ("id", "offset", "text"):
            node[tag] = child.text or ""
        else:
            inner = dict(child.attrib) if tag in ("location", "node") else _node(child)
            node.setdefault(f"{tag}s", []).append(inner)
    return node


def _draft(document: Node, file: File, log: Log) -> Draft:
    infons = _infons(document)
    draft = Draft(str(document.get("id") or "").strip(), "", file.path, fields=infons)
    draft.split, draft.group = split_named(infons.get("split", "")), infons.get("group", "")
    draft.pubmed_id = infons.get("pmid", "")
    texts: list[str] = []
    length = end_in_bytes = 0
    holders = [(document, 0, 0)]
    for passage in document.get("passages") or []:
        draft.pubmed_id = draft.pubmed_id or _infons(passage).get("article-id_pmid", "")
        sentences = [] if passage.get("text") else passage.get("sentences") or []
        if sentences:
            holders.append((passage, 0, 0))
        for part in sentences or [passage]:
            text, offset = part.get("text") or "", int(part.get("offset") or 0)
            gap = offset - length
            if texts and (gap < 0 or offset == end_in_bytes + 1 or gap > MAX_GAP):
                gap = 1
            base = length + (min(gap, MAX_GAP) if text else 0)
            if text:
                texts += [" " * (base - length), text]
                length, end_in_bytes = base + len(text), offset + len(text.encode(errors="replace"))
                draft.breaks.append(base)
                if sentences:
                    draft.sentences.append((base, length))
            holders.append((part, offset, base) if text else (part, 0, 0))
    draft.text = "".join(texts)
    draft.is_loose_sentence = infons.get("loose_sentence") == "true"
    for start, end in re.findall(r"(\d+)-(\d+)", infons.get("sentence_offsets", "")):
        draft.sentences.append((int(start), int(end)))
    if "candidate_pairs" in infons:
        ends = re.findall(r"(\w+)-(\w+)", infons["candidate_pairs"])
        draft.candidates = [Link("", head, tail) for head, tail in ends]
    for holder, offset, base in holders:
        for annotation in holder.get("annotations") or []:
            _add_mark(draft, annotation, offset, base, log)
        for relation in holder.get("relations") or []:
            _add_relation(draft, relation, log)
    return draft


def _infons(node: Node) -> dict[str, str]:
    given = node.get("infons") or {}
    return {key.lower(): str(value).strip() for key, value in given.items() if value is not None}


def _where(draft: Draft, node: Node) -> str:
    if "line" in node:
        return place(draft.path, node["line"])
    return f"{draft.path}, document {draft.id}"


def _add_mark(draft: Draft, annotation: Node, offset: int, base: int, log: Log) -> None:
    infons = _infons(annotation)
    locations = [(int(at["offset"]), int(at["length"])) for at in annotation.get("locations") or []]
    if infons.get("compositerole") == "IndividualMention":
        log.repairs["parts of composite mentions left aside"] += 1
    elif not any(length for _, length in locations):
        log.repairs["annotations of a whole document left aside"] += 1
    else:
        if locations[0][0] < offset:  # some tools count from the passage's start
            offset = 0
        draft.marks.append(
            Mark(
                str(annotation.get("id", "")),
                infons.get("type") or UNTYPED,
                tuple((start - offset, start - offset + length) for start, length in locations),
                annotation.get("text") or None,
                concept_ids(next((infons[key] for key in CONCEPT_KEYS if key in infons), "")),
                _where(draft, annotation),
                base,
            )
        )


def _add_relation(draft: Draft, relation: Node, log: Log) -> None:
    infons, where = _infons(relation), _where(draft, relation)
    kind = (
        infons.get("relation")
        or infons.get("type")
        or infons.get("relation type")
        or UNTYPED_RELATION
    )
    keys = [str(node.get("refid", "")) for node in relation.get("nodes") or []]
    concepts = [value for key, value in infons.items() if key not in NOT_AN_END]
    if len(keys) == 2:
        draft.links.append(Link(kind, keys[0], keys[1], where))
    elif not keys and len(concepts) == 2:
        draft.concept_relations.append(ConceptRelation(kind, concepts[0], concepts[1]))
    else:
        log.problem(where, f"left out a {kind} relation, since it does not have exactly two ends")
