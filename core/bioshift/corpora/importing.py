"""Put a corpus in the workspace. Nothing is written until all of it has been read."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from bioshift.corpora import fetch, samples, schemas, store
from bioshift.corpora.catalogue import Known, catalogue, entry_of
from bioshift.corpora.draft import Log
from bioshift.corpora.files import File, gather
from bioshift.corpora.model import DOMAINS, POOL, SPLITS, CorpusInfo, Document, Schema
from bioshift.corpora.reading import Options, Reading, read_drafts, read_files
from bioshift.errors import UserError

MAX_NAME = 80
CLINICAL_FORMATS = {"i2b2", "made"}


def add(
    files: list[File],
    name: str,
    options: Options | None = None,
    *,
    domain: str = "",
    credit: str = "",
    licence: str = "",
    overwrite: bool = False,
) -> store.Record:
    """Import a user's files. Under a catalogue name they get that entry's schema and credit."""
    name, options = _checked_name(name), options or Options()
    domain = domain and checked_domain(domain)
    if not overwrite:
        _refuse_if_taken(name)
    reading, known = _as_catalogued(files, name, options) or _as_own(files, name, options)
    known = replace(known, domain=domain or known.domain)
    known = replace(known, credit=credit or known.credit, licence=licence or known.licence)
    with store.lock():
        if not overwrite:
            _refuse_if_taken(name)
        return _save(reading, known)


def _as_catalogued(files: list[File], name: str, options: Options) -> tuple[Reading, Known] | None:
    known = catalogue().get(name.lower())
    if not known:
        return None
    if known.reserves_name:
        return _checked(known, _read(files, options, known)), known
    if (stored := store.find(name)) and not entry_of(stored.info):
        return None
    with suppress(UserError):
        reading = _checked(known, _read(files, options, known))
        if len(reading.documents) == known.documents:
            return reading, known
    return None


def _as_own(files: list[File], name: str, options: Options) -> tuple[Reading, Known]:
    reading = read_files(files, options)
    likeliest = "clinical" if CLINICAL_FORMATS & set(reading.formats) else "scientific"
    schema = schemas.propose(reading.documents, reading.formats)
    if proteins := schemas.as_proteins(schemas.mention_types(reading.documents), reading.formats):
        kept = "--format interaction-typed keeps them apart"
        reading.log.repairs[f"types studied as {schemas.PROTEIN}; {kept}"] = len(proteins)
    return reading, Known(name, name, likeliest, "", "", schema, 0)


def import_known(known: Known, progress: fetch.Progress | None = None) -> store.Record:
    if known.synthetic:
        options = _with_defaults(Options(), known)
        reading = read_drafts(samples.drafts(known.name, known.documents), [], options, Log())
    elif path := fetch.local_copy(known):
        reading = _checked(known, _read(gather([path]), Options(), known))
    elif known.obtain:
        raise UserError(
            f"{known.title} needs a data-use agreement. {known.obtain} {fetch.how_to_supply(known)}"
        )
    else:
        reading = _downloaded(known, progress)
    with store.lock():
        return store.find(known.name) or _save(reading, known)


def edit(record: store.Record, schema: Schema, domain: str = "") -> store.Record:
    """Give the corpus another schema or domain. Studies keep the snapshot that they used."""
    schemas.check(schema, store.load(record.info.id).documents, record.info.schema)
    info = replace(record.info, schema=schema, domain=checked_domain(domain or record.info.domain))
    with store.lock():
        return store.save(replace(record, info=info))


def first_schema(record: store.Record) -> Schema:
    if known := entry_of(record.info):
        return _schema(known, store.load(record.info.id).documents)
    return schemas.propose(store.load(record.info.id).documents, record.formats)


def checked_domain(domain: str) -> str:
    if domain.strip().lower() not in DOMAINS:
        raise UserError(f"There is no domain {domain!r}. Choose from: {', '.join(DOMAINS)}.")
    return domain.strip().lower()


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not name or len(name) > MAX_NAME or not name.isprintable():
        raise UserError(f"A corpus needs a name of 1 to {MAX_NAME} printable characters.")
    if name.lower() == POOL:
        raise UserError(f"{name!r} stands for the pooled corpora of a study. Choose another name.")
    return name


def _refuse_if_taken(name: str) -> None:
    if store.find(name):
        raise UserError(
            f"A corpus named {name!r} already exists. Choose another name, or replace it "
            "with --replace."
        )


def _with_defaults(options: Options, known: Known) -> Options:
    pattern = options.group_pattern or known.group_pattern
    columns = known.columns | options.columns
    facts = {"pubmed_ids": known.pubmed_ids, "line_per_sentence": known.line_per_sentence}
    return Options(options.format or known.format, columns, options.group_column, pattern, **facts)


def _read(files: list[File], options: Options, known: Known) -> Reading:
    own = [file for file in files if not (known.skip and re.search(known.skip, str(file.path)))]
    reading = read_files(own, _with_defaults(options, known))
    if skipped := len(files) - len(own):
        reading.log.repairs[f"files left out, which are no part of {known.title}"] = skipped
    return reading


def _schema(known: Known, documents: list[Document]) -> Schema:
    if not known.is_one_type:
        return known.schema
    (studied,) = known.schema.entity_types
    return schemas.merged(known.schema, dict.fromkeys(schemas.mention_types(documents), studied))


def _checked(known: Known, reading: Reading) -> Reading:
    schema = _schema(known, reading.documents)
    found = schemas.mention_types(reading.documents)
    if known.synthetic or found.keys().isdisjoint([*schema.entity_types, *schema.merged_types]):
        raise UserError(
            f"The name {known.name!r} belongs to {known.title}, and these files are another "
            "corpus. Choose another name for them."
        )
    return reading


def _downloaded(known: Known, progress: fetch.Progress | None) -> Reading:
    """Some downloads have no published checksum, so their content is checked too."""
    files = fetch.download(known, progress)
    try:
        reading = _read(files, Options(), known)
    except UserError as error:
        fault = f"cannot be read ({error})"
    else:
        if len(reading.documents) >= known.documents:
            return reading
        fault = f"holds {len(reading.documents):,} documents of {known.documents:,}"
    raise UserError(
        f"The download of {known.title} {fault}. Nothing was kept. {fetch.how_to_supply(known)}"
    )


def _save(reading: Reading, known: Known) -> store.Record:
    documents = reading.documents
    sizes = Counter(document.split for document in documents)
    info = CorpusInfo(
        id="",
        name=known.name,
        domain=known.domain,
        schema=_schema(known, documents),
        documents={split: sizes[split] for split in SPLITS},
        mentions=schemas.mention_types(documents).total(),
        relations=schemas.relation_types(documents).total(),
        title=known.title,
        credit=known.credit,
        licence=known.licence,
        synthetic=known.synthetic,
        has_documents=reading.has_documents,
    )
    digest, log = store.save_documents(documents), reading.log
    notes = (reading.split_note, dict(log.repairs), log.listed_problems())
    return store.save(store.Record(info, digest, reading.formats, *notes))
