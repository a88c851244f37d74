"""Corpora in the workspace. A name points at a snapshot, and a snapshot's content never changes.

corpora/names/NAME.json      the corpus as it is now, with its import's repairs and problems
corpora/snapshots/ID.json    a schema and the digest of its documents
corpora/documents/DIGEST     one JSON array a document
"""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from bioshift import workspace
from bioshift.corpora.model import (
    ConceptRelation,
    Corpus,
    CorpusInfo,
    Document,
    Mention,
    Relation,
    Schema,
)
from bioshift.corpora.sentences import enclosing
from bioshift.errors import UserError


@dataclass(frozen=True)
class Record:
    info: CorpusInfo
    documents_digest: str
    formats: list[str]
    split_note: str
    repairs: dict[str, int]
    problems: list[str]


def lock() -> FileLock:
    """The lock to hold while writing or deleting, so that no two processes take one name."""
    for kind in ("names", "snapshots", "documents"):
        (workspace.folder("corpora") / kind).mkdir(parents=True, exist_ok=True)
    return FileLock(workspace.folder("corpora") / "lock")


def find(name: str) -> Record | None:
    """The stored corpus with this name, in any letter case, or None."""
    try:
        return _read_record(_name_path(name))
    except FileNotFoundError:
        return None


def records() -> list[Record]:
    return [_read_record(path) for path in sorted(_folder("names").glob("*.json"))]


def save_documents(documents: list[Document]) -> str:
    """Store the documents, and return the digest that names them."""
    lines = [f"{json.dumps(_row(document))}\n".encode() for document in documents]
    content = hashlib.sha256()
    for line in lines:
        content.update(line)
    digest = content.hexdigest()[:20]
    with workspace.staged(_folder("documents") / digest) as draft, draft.open("wb") as file:
        file.writelines(lines)
    return digest


def save(record: Record) -> Record:
    """Point the record's name at its documents and schema, under the id that they give it."""
    schema = record.info.schema
    studied = [sorted(part) for part in (schema.entity_types, schema.relation_types, schema.pairs)]
    corpus_id = workspace.digest([record.documents_digest, *studied, schema.merged_types])
    record = replace(record, info=replace(record.info, id=corpus_id))
    stored = asdict(record)
    workspace.write_json(_folder("snapshots") / f"{corpus_id}.json", stored | {"problems": []})
    workspace.write_json(_name_path(record.info.name), stored)
    return record


def remove(name: str) -> None:
    """Free the name. `discard` deletes its text."""
    with lock():
        _name_path(name).unlink()


def leftovers() -> set[str]:
    """The digests of texts that no name points at, and the drafts of texts."""
    stored = {path.name for path in _folder("documents").glob("*")}
    return stored - {record.documents_digest for record in records()}


def discard(in_use: set[str]) -> bool:
    """Delete the leftovers but these, and say whether there were any.

    The caller holds the lock, so whoever wrote a draft is dead.
    """
    for draft in workspace.folder("corpora").glob(f"*/{workspace.DRAFT}*"):
        workspace.remove_folder(draft)
    unused = leftovers() - in_use
    for version in snapshots():
        if version.documents_digest in unused:
            (_folder("snapshots") / f"{version.info.id}.json").unlink()
    for digest in unused:
        (_folder("documents") / digest).unlink()
    return bool(unused)


def snapshots() -> list[Record]:
    return [_read_record(path) for path in _folder("snapshots").glob("*.json")]


def snapshot(corpus_id: str) -> Record:
    """The record of the corpus with this id, whatever its name now points at."""
    try:
        return _read_record(_folder("snapshots") / f"{corpus_id}.json")
    except FileNotFoundError:
        raise UserError(
            f"The corpus with id {corpus_id} is not in this workspace. Import its files again, "
            "or copy the corpora folder from the workspace that made the study."
        ) from None


def load(corpus_id: str) -> Corpus:
    """A snapshot. Its documents are shared between callers, who must not change them."""
    return Corpus(snapshot(corpus_id).info, _documents(corpus_id))


@lru_cache(maxsize=16)
def _documents(corpus_id: str) -> list[Document]:
    record = snapshot(corpus_id)
    file = _folder("documents") / record.documents_digest
    content = file.read_bytes() if file.exists() else b""
    if not hashlib.sha256(content).hexdigest().startswith(record.documents_digest):
        raise UserError(
            f"The stored copy of {record.info.name} is damaged. Remove it with `bioshift corpus "
            "remove` and import it again; finished runs are kept."
        )
    return [_document(json.loads(line), record.info.schema) for line in content.splitlines()]


def _row(document: Document) -> list[Any]:
    """Ids hash this layout, so a change to it orphans every stored result."""
    return [
        *(document.id, document.text, document.split, document.group, document.pubmed_id),
        *(document.sentences, document.mentions, document.relations, document.concept_relations),
        *([] if document.candidates is None else [document.candidates]),
    ]


def _document(row: list[Any], schema: Schema) -> Document:
    name, text, split, group, pubmed_id, sentences, stored, relations, concept_relations = row[:9]
    mentions = [
        Mention(start, end, kind, tuple(concepts), tuple(map(tuple, fragments)))
        for start, end, kind, concepts, fragments in stored
    ]
    studied = (mention[:2] for mention in mentions if schema.studied_type(mention))
    return Document(
        name,
        text,
        mentions,
        list(map(Relation._make, relations)),
        list(map(ConceptRelation._make, concept_relations)),
        enclosing(list(map(tuple, sentences)), studied),
        split,
        group,
        pubmed_id,
        *(list(map(tuple, candidates)) for candidates in row[9:]),
    )


def _read_record(path: Path) -> Record:
    try:
        stored = workspace.read_json(path)
        schema = Schema.of(**stored["info"]["schema"])
        return Record(**stored | {"info": CorpusInfo(**stored["info"] | {"schema": schema})})
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged. Delete it, and import its corpus again.") from error


def _name_path(name: str) -> Path:
    """Any name gives a safe file name, the same on a disk that ignores case."""
    folded = " ".join(name.casefold().split())
    readable = re.sub(r"[^a-z0-9]+", "-", folded)[:40]
    return _folder("names") / f"{readable}-{workspace.digest(folded)[:8]}.json"


def _folder(kind: str) -> Path:
    """Looking for a corpus creates nothing, so a failed import leaves no trace."""
    root = workspace.home() / "corpora"
    return (workspace.folder("corpora") if root.exists() else root) / kind
