"""Corpora by name: what the rest of bioshift asks for."""

from dataclasses import dataclass
from difflib import get_close_matches

from bioshift.corpora import store
from bioshift.corpora.catalogue import Known, catalogue, entry_of
from bioshift.corpora.fetch import Progress, local_copy
from bioshift.corpora.model import Corpus, CorpusInfo
from bioshift.corpora.store import load
from bioshift.errors import UserError

__all__ = ["Entry", "entries", "info", "load", "load_named", "record"]


@dataclass(frozen=True)
class Entry:
    """A corpus as a picker shows it, known without importing it."""

    name: str
    title: str
    domain: str
    status: str  # stored, available (on this machine), download or gated
    has_relations: bool
    documents: int
    synthetic: bool = False
    credit: str = ""
    licence: str = ""
    family: str = ""  # of corpora that annotate the same thing

    @property
    def tasks(self) -> str:
        return "relations, entities" if self.has_relations else "entities"


def info(name: str) -> CorpusInfo:
    """The corpus as it is now. A catalogue corpus is imported on first use."""
    return record(name).info


def load_named(name: str) -> Corpus:
    """Unlike `load`, it keeps this name's own title and credit where two corpora are the same."""
    found = info(name)
    return Corpus(found, load(found.id).documents)


def record(name: str, progress: Progress | None = None) -> store.Record:
    """As `info`, with the import's repairs and problems. `progress` follows any download."""
    if found := store.find(name):
        return found
    if known := catalogue().get(name.lower()):
        from bioshift.corpora.importing import import_known

        return import_known(known, progress)
    names = [entry.name for entry in entries()]
    close = get_close_matches(name.lower(), names, n=1)
    raise UserError(
        f"There is no corpus named {name!r}. "
        + (f"Did you mean {close[0]}? " if close else "")
        + "`bioshift corpus list` shows the names, and `bioshift corpus add` imports your own."
    )


def entries() -> list[Entry]:
    """The user's own corpora, then the catalogue."""
    listed = {}
    for known in catalogue().values():
        is_here = known.synthetic or local_copy(known)
        status = "available" if is_here else "gated" if known.obtain else "download"
        listed[known.name] = _entry(known, status, known.documents, known.family)
    own = set()
    for stored in (found.info for found in store.records()):
        if not (entry := entry_of(stored)):
            own.add(stored.name)
            listed.pop(stored.name.lower(), None)
        size = sum(stored.documents.values())
        listed[stored.name] = _entry(stored, "stored", size, entry.family if entry else "")
    return sorted(listed.values(), key=lambda entry: entry.name not in own)


def _entry(corpus: Known | CorpusInfo, status: str, documents: int, family: str) -> Entry:
    facts = (bool(corpus.schema.pairs), documents, corpus.synthetic, corpus.credit, corpus.licence)
    return Entry(corpus.name, corpus.title, corpus.domain, status, *facts, family)
