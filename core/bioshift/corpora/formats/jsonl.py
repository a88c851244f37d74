"""JSON lines as doccano, Prodigy and bioshift write them. A JSON list of the same records works."""

import re
from collections.abc import Iterator
from typing import Any

from bioshift.corpora.draft import UNTYPED, UNTYPED_RELATION, Draft, Link, Log, Mark, place
from bioshift.corpora.files import File
from bioshift.corpora.formats.markup import MISSHAPEN, json_values
from bioshift.corpora.model import ConceptRelation
from bioshift.corpora.splits import split_named
from bioshift.corpora.tables import parse_integer

Record = dict[str, Any]
TEXT_KEY = re.compile(r'"(text|data)"\s*:\s*"', re.IGNORECASE)
SPAN_KEYS = ("spans", "entities", "label", "labels", "annotations", "mentions")


def claim(files: list[File]) -> list[File]:
    return [
        file for file in files if file.head.startswith(("{", "[")) and TEXT_KEY.search(file.text)
    ]


def read(files: list[File], log: Log) -> Iterator[Draft]:
    for file in files:
        for line, value in json_values(file):
            records = _records(value)
            for number, record in enumerate(records, start=1):
                where = place(file.path, line) + (f", record {number}" if len(records) > 1 else "")
                try:
                    draft = _draft(_lowered(record), file, where, log)
                except MISSHAPEN:
                    log.problem(where, "left out a record that is not a text with a list of spans")
                    continue
                if record.get("answer") in ("reject", "ignore"):
                    log.repairs["records left aside, since their answer is not accept"] += 1
                else:
                    yield draft


def _records(value: Any) -> list[Any]:
    if isinstance(value, dict) and len(value) == 1:  # such as {"documents": [...]}
        (inner,) = value.values()
        return inner if isinstance(inner, list) else [value]
    return value if isinstance(value, list) else [value]


def _lowered(record: Record) -> Record:
    return {key.strip().lower(): value for key, value in record.items() if value is not None}


def _first(record: Record, *keys: str) -> Any:
    return next((record[key] for key in keys if key in record), "")


def _draft(record: Record, file: File, where: str, log: Log) -> Draft:
    text = record["text" if "text" in record else "data"]
    if not isinstance(text, str):
        raise TypeError(text)
    meta = _first(record, "meta", "metadata")
    values = (_lowered(meta) if isinstance(meta, dict) else {}) | record
    fields = {key: str(value) for key, value in values.items() if isinstance(value, str | int)}
    name = _first(fields, "id", "doc_id", "document_id", "pmid", "_input_hash")
    draft = Draft(name, text, file.path, fields=fields, group=_first(fields, "group"))
    draft.split = split_named(_first(fields, "split", "set"))
    draft.pubmed_id = _first(fields, "pubmed_id", "pmid")
    draft.is_loose_sentence = record.get("loose_sentence") is True
    draft.sentences = _sentences(record.get("sentences"))
    lists = [record[key] for key in SPAN_KEYS if _is_span_list(record.get(key))]
    draft.marks = marks_of(lists[0], where, log) if lists else []
    by_place: dict[Any, str] = {mark.spans[0]: mark.key for mark in draft.marks}
    by_place |= {(*mark.spans[0], mark.type): mark.key for mark in draft.marks}
    for relation in record.get("relations") or []:
        _add_relation(draft, _lowered(relation), by_place, where)
    if "candidate_pairs" in record:
        draft.candidates = [Link("", str(a), str(b)) for a, b in record["candidate_pairs"]]
    return draft


def _is_span_list(value: Any) -> bool:
    """doccano's `label` may also list the classes of the whole text."""
    return isinstance(value, list) and bool(value) and not isinstance(value[0], str)


def _sentences(given: Any) -> list[tuple[int, int]]:
    """An export's own sentences; another tool's key of that name is ignored."""
    try:
        return [(int(start), int(end)) for start, end in given]
    except MISSHAPEN:
        return []


def marks_of(spans: list[Any], where: str, log: Log) -> list[Mark]:
    """Each span is `[start, end, label]` or an object."""
    marks = []
    for index, given in enumerate(spans):
        is_object = isinstance(given, dict)
        keys = ("start", "end", "label")
        span = _lowered(given if is_object else dict(zip(keys, given, strict=False)))
        start = parse_integer(str(_first(span, "start", "start_offset", "begin")))
        end = parse_integer(str(_first(span, "end", "end_offset")))
        if start is None or end is None:
            log.problem(where, f"left out span {index + 1}, since it has no start or no end")
            continue
        fragments = tuple((int(first), int(last)) for first, last in span.get("fragments", ()))
        marks.append(
            Mark(
                str(span.get("id", index)),
                str(_first(span, "label", "type")).strip() or UNTYPED,
                fragments or ((start, end),),
                str(span["text"]) if "text" in span else None,
                tuple(map(str, span.get("concepts", ()))),
                where,
            )
        )
    return marks


def _add_relation(draft: Draft, relation: Record, by_place: dict[Any, str], where: str) -> None:
    kind = str(_first(relation, "label", "type")).strip() or UNTYPED_RELATION
    if "head_concept" in relation:
        concepts = str(relation["head_concept"]), str(relation["tail_concept"])
        draft.concept_relations.append(ConceptRelation(kind, *concepts))
        return

    def key(end: Any) -> str:
        if not isinstance(end, dict):
            return str(end)
        span = (end["start"], end["end"])
        missing = f"the span {span[0]} to {span[1]}"
        return by_place.get((*span, end.get("label")), by_place.get(span, missing))

    head = key(_first(relation, "head_span", "from_id", "head"))
    tail = key(_first(relation, "child_span", "to_id", "tail", "child"))
    draft.links.append(Link(kind, head, tail, where))
