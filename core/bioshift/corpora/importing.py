"""Put a corpus in the workspace. Nothing is written until all of it has been read."""

from collections import Counter

from bioshift.corpora import samples, schemas, store
from bioshift.corpora.catalogue import Known
from bioshift.corpora.draft import Log
from bioshift.corpora.fetch import how_to_supply, local_copy
from bioshift.corpora.files import gather
from bioshift.corpora.model import SPLITS, CorpusInfo
from bioshift.corpora.reading import Options, Reading, read_drafts, read_files
from bioshift.errors import UserError


def import_known(known: Known) -> store.Record:
    if known.synthetic:
        drafts = samples.drafts(known.name, known.documents)
        return _save(read_drafts(drafts, [], Options(), Log()), known)
    path = local_copy(known)
    if path is None:
        raise UserError(f"{known.title} is not on this machine. {how_to_supply(known)}")
    reading = read_files(gather([path]), Options(known.format, group_pattern=known.group_pattern))
    return _save(reading, known)


def _save(reading: Reading, known: Known) -> store.Record:
    documents = reading.documents
    sizes = Counter(document.split for document in documents)
    info = CorpusInfo(
        id="",
        name=known.name,
        domain=known.domain,
        schema=known.schema,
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
