"""From files to checked documents: recognise formats, then mend, group and split what they hold."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median

from bioshift.corpora.draft import Draft, Log
from bioshift.corpora.files import File
from bioshift.corpora.formats import FORMATS, NUMBERED_BY_PUBMED, table
from bioshift.corpora.model import SPLITS, Document, Span
from bioshift.corpora.offsets import checked_document
from bioshift.corpora.sentences import split_sentences
from bioshift.corpora.splits import assign_splits, splits_of_paths
from bioshift.errors import UserError

PAPERWORK = re.compile(r"(?i)(readme|licen[cs]e|copying|changelog)(\..*)?|.*\.(conf|dtd|key)")
NO_CORPUS = (".md", ".pdf", ".doc", ".docx")
HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
PATIENT = re.compile(r"(?i)(patient|subject)[ _-]?id|patient|mrn")
PUBMED_ID = re.compile(r"(?i)(?P<named>pmid[-_: ]?)?(?P<number>[1-9]\d{0,7})")
TYPICAL_PUBMED_ID = 1_000_000  # a corpus of smaller numbers has only numbered its documents


@dataclass(frozen=True)
class Options:
    format: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # for tables: role -> column
    group_column: str = ""
    group_pattern: str = ""  # a regular expression; its first group, or its match, names the group
    unlabelled: bool = False  # no mention is needed, and documents stay in order, unsplit
    pubmed_ids: bool = False  # documents are named by them, whatever the format
    line_per_sentence: bool = False  # no text is wrapped


@dataclass
class Reading:
    documents: list[Document]
    formats: list[str]
    has_documents: bool
    split_note: str
    log: Log


def read_files(files: list[File], options: Options) -> Reading:
    log = Log()
    claimed = recognise(files, options.format, log)
    return read_drafts(_drafts(claimed, options, log), list(claimed), options, log)


def read_drafts(drafts: Iterable[Draft], formats: list[str], options: Options, log: Log) -> Reading:
    documents: list[Document] = []
    paths, has_documents = [], False
    for draft in drafts:
        if not draft.id:
            draft.id = f"{draft.path.stem}-{len(documents) + 1}"
            log.repairs["documents numbered, since they had no id"] += 1
        # JSON can hold half an emoji, which no other tool accepts.
        draft.text, draft.id = (HALF_A_CHARACTER.sub("\ufffd", s) for s in (draft.text, draft.id))
        document = checked_document(draft, log)
        document.sentences = _sentences(draft, not options.line_per_sentence)
        document.group = _group(draft, options).strip()
        documents.append(document)
        paths.append(draft.path)
        has_documents |= not draft.is_loose_sentence
    if not options.unlabelled and not any(document.mentions for document in documents):
        cause = log.problems[0] if log.problems else "check that they hold annotations"
        raise UserError(f"Read no mention from these files as {', '.join(formats)}: {cause}.")
    named = splits_of_paths(paths)
    for document, path in zip(documents, paths, strict=True):
        document.split = document.split or named[path]
    _recognise_pubmed_ids(documents, options.pubmed_ids or bool(NUMBERED_BY_PUBMED & {*formats}))
    documents = _distinct(documents, list(map(str, paths)), log)
    if options.unlabelled:
        return Reading(documents, formats, has_documents, "", log)
    _check_concepts(documents, log)
    _complete_groups(documents, options, log)
    split_note = assign_splits(documents)
    documents.sort(key=lambda document: SPLITS.index(document.split))
    return Reading(documents, formats, has_documents, split_note, log)


def recognise(files: list[File], format_name: str, log: Log) -> dict[str, list[File]]:
    """The files of each format that is present."""
    if format_name and format_name not in FORMATS:
        raise UserError(f"There is no format {format_name!r}. Choose from: {', '.join(FORMATS)}.")
    listed = [file for file in files if not PAPERWORK.fullmatch(file.path.name)] or files
    rest = [file for file in listed if file.suffix not in NO_CORPUS] or listed
    claimed: dict[str, list[File]] = {}
    taken: set[File] = set()
    for name in [format_name] if format_name else FORMATS:
        if name == "table" and claimed:  # beside a corpus, a table is a list of its documents
            continue
        if own := FORMATS[name].claim(rest) or (rest if format_name else []):
            claimed[name], taken = own, taken.union(own)
            rest = [file for file in rest if file not in taken]
    if not claimed:
        raise UserError(_unrecognised(rest))
    for file in listed:
        if file not in taken and file.data.strip():
            log.problem(file.path, f"skipped this file, which is not part of {', '.join(claimed)}")
    return claimed


def _unrecognised(files: list[File]) -> str:
    if not files:
        return "Found no visible file there. Check the path."
    if not any(file.data.strip() for file in files):
        return f"{files[0].path} is empty. Check that it was saved or copied in full."
    kind = "in no format that bioshift knows"
    if not any(file.head for file in files):
        kind = "not text in UTF-8, UTF-16 or Windows-1252"
    return (
        f"{files[0].path} is {kind}. Give annotations together with their texts, in one of these "
        f"formats: {', '.join(FORMATS)}. If it is in one, name that with --format."
    )


def _drafts(claimed: dict[str, list[File]], options: Options, log: Log) -> Iterator[Draft]:
    for name, files in claimed.items():
        if name == "table":
            yield from table.read(files, log, options.columns)
        else:
            yield from FORMATS[name].read(files, log)


def _sentences(draft: Draft, wrapped: bool) -> list[Span]:
    edges = [0, *(edge for sentence in draft.sentences for edge in sentence), len(draft.text)]
    if draft.sentences and edges == sorted(edges):
        return draft.sentences
    return split_sentences(draft.text, draft.breaks, wrapped)


def _group(draft: Draft, options: Options) -> str:
    if options.group_column:
        values = {key.lower(): value for key, value in draft.fields.items()}
        return values.get(options.group_column.strip().lower(), "")
    if not options.group_pattern:
        patients = (value for key, value in draft.fields.items() if PATIENT.fullmatch(key))
        return draft.group or next(patients, "")
    try:
        pattern = re.compile(options.group_pattern)
    except re.error as error:
        raise UserError(
            f"The group pattern is not a regular expression: {error}. For names such as "
            "12_3.txt, where 12 is the patient, use (\\d+)_"
        ) from error
    match = next(
        filter(None, map(pattern.search, (draft.id, draft.path.name, str(draft.path)))), None
    )
    return (match[1 if pattern.groups else 0] or "") if match else ""


def _complete_groups(documents: list[Document], options: Options, log: Log) -> None:
    asked = options.group_column or options.group_pattern
    if asked and not any(document.group for document in documents):
        raise UserError(
            f"Cannot group by {asked}: no document has such a column or name. "
            f"The first document is named {documents[0].id!r}."
        )
    for document in documents:
        if asked and not document.group:
            log.problem(
                f"Document {document.id}", f"is a group of its own, since it has no {asked}"
            )
        document.group = document.group or document.id


def _recognise_pubmed_ids(documents: list[Document], are_meant: bool) -> None:
    """A bare number is one only if the format or the catalogue says that ids `are_meant` so."""
    matches = [PUBMED_ID.fullmatch(document.id) for document in documents]
    numbers = [int(match["number"]) for match in matches if match]
    are_meant = are_meant and bool(numbers) and median(numbers) >= TYPICAL_PUBMED_ID
    for document, match in zip(documents, matches, strict=True):
        if match and (are_meant or match["named"]):
            document.pubmed_id = document.pubmed_id or match["number"]


def _distinct(documents: list[Document], paths: list[str], log: Log) -> list[Document]:
    """Drop a document that is repeated within a split, and tell apart others that share an id."""
    kept, seen, uses = [], set(), Counter[str]()
    taken = {document.id for document in documents}
    for document, path in zip(documents, paths, strict=True):
        name = document.id
        if (identity := (name, document.text, document.split)) in seen:
            relations = len(document.relations) + len(document.concept_relations)
            log.problem(
                path,
                f"left out a repeat of document {name}, with its {len(document.mentions)} "
                f"mentions and {relations} relations",
            )
            continue
        seen.add(identity)
        uses[name] += 1
        if uses[name] > 1:
            while f"{name}#{uses[name]}" in taken:
                uses[name] += 1
            document.id = f"{name}#{uses[name]}"
            log.repairs["documents given a suffix (#2), since their id was taken"] += 1
        kept.append(document)
    return kept


def _check_concepts(documents: list[Document], log: Log) -> None:
    for document in documents:
        if document.concept_relations:
            known = {concept for mention in document.mentions for concept in mention.concepts}
            for kind, *ends in document.concept_relations:
                if missing := [end for end in ends if end not in known]:
                    log.problem(
                        f"Document {document.id}",
                        f"kept a {kind} relation, although no mention has the id {missing[0]}",
                    )
