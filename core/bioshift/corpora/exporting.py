"""Write a corpus as JSON lines or BioC JSON. Either reads back with nothing lost."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bioshift import outputs
from bioshift.corpora.model import Corpus, Document, Mention, Span
from bioshift.errors import UserError


def jsonl(corpus: Corpus) -> Iterator[str]:
    for document in corpus.documents:
        line = _line(document) | ({} if corpus.info.has_documents else {"loose_sentence": True})
        # Escaped, since U+2028 and its like end a line for some readers.
        yield json.dumps(line) + "\n"


def bioc(corpus: Corpus) -> Iterator[str]:
    info = corpus.info
    infons = {"domain": info.domain, "credit": info.credit, "licence": info.licence}
    collection = {"source": info.name, "date": "", "key": "", "infons": infons, "documents": []}
    yield json.dumps(collection).removesuffix("]}")
    for index, document in enumerate(corpus.documents):
        yield (",\n" if index else "\n") + json.dumps(_bioc_document(document, info.has_documents))
    yield "\n]}\n"


WRITERS = {"jsonl": jsonl, "bioc": bioc}


def export(corpus: Corpus, path: Path, format_name: str = "", overwrite: bool = False) -> None:
    """Write the corpus to a file, in the named format or the one that its suffix stands for."""
    format_name = format_name or {".jsonl": "jsonl", ".json": "bioc"}.get(path.suffix.lower(), "")
    if format_name not in WRITERS:
        raise UserError(
            "Export writes JSON lines and BioC JSON. End the file's name in .jsonl or .json, "
            "or give --format jsonl or --format bioc."
        )
    with outputs.writing(path, outputs.CORPUS, overwrite) as file:
        file.writelines(map(str.encode, WRITERS[format_name](corpus)))


def _fragments(mention: Mention) -> tuple[Span, ...]:
    return mention.fragments or ((mention.start, mention.end),)


def _quote(document: Document, mention: Mention) -> str:
    return " ".join(document.text[start:end] for start, end in _fragments(mention))


def _line(document: Document) -> dict[str, Any]:
    spans = [
        {"start": m.start, "end": m.end, "label": m.type, "text": _quote(document, m)}
        | ({"concepts": m.concepts} if m.concepts else {})
        | ({"fragments": m.fragments} if m.fragments else {})
        for m in document.mentions
    ]
    relations: list[dict[str, Any]] = [
        {"label": kind, "head": head, "tail": tail} for kind, head, tail in document.relations
    ]
    relations += [
        {"label": kind, "head_concept": head, "tail_concept": tail}
        for kind, head, tail in document.concept_relations
    ]
    return {
        **{"id": document.id, "text": document.text, "spans": spans, "relations": relations},
        **{"split": document.split, "group": document.group, "pubmed_id": document.pubmed_id},
        "sentences": document.sentences,
        **({} if document.candidates is None else {"candidate_pairs": document.candidates}),
    }


def _bioc_document(document: Document, has_documents: bool) -> dict[str, Any]:
    annotations = [
        {
            "id": f"T{index}",
            "infons": {"type": m.type}
            | ({"identifier": _joined(m.concepts)} if m.concepts else {}),
            "text": _quote(document, m),
            "locations": [{"offset": start, "length": end - start} for start, end in _fragments(m)],
        }
        for index, m in enumerate(document.mentions)
    ]
    relations: list[dict[str, Any]] = [
        {
            "infons": {"type": kind},
            "nodes": [{"refid": f"T{head}", "role": "head"}, {"refid": f"T{tail}", "role": "tail"}],
        }
        for kind, head, tail in document.relations
    ]
    relations += [
        {"infons": {"type": kind, "entity1": head, "entity2": tail}, "nodes": []}
        for kind, head, tail in document.concept_relations
    ]
    infons = {"split": document.split, "group": document.group, "pmid": document.pubmed_id}
    infons["sentence_offsets"] = " ".join(f"{start}-{end}" for start, end in document.sentences)
    if document.candidates is not None:
        infons["candidate_pairs"] = " ".join(f"T{a}-T{b}" for a, b in document.candidates)
    passage = {"offset": 0, "infons": {}, "text": document.text, "annotations": annotations}
    return {
        "id": document.id,
        "infons": infons | ({} if has_documents else {"loose_sentence": "true"}),
        "passages": [passage | {"sentences": [], "relations": []}],
        "annotations": [],
        "relations": [{"id": f"R{index}"} | relation for index, relation in enumerate(relations)],
    }


def _joined(ids: tuple[str, ...]) -> str:
    return ("," if any("|" in each for each in ids) else "|").join(ids)  # a variant's id holds bars
