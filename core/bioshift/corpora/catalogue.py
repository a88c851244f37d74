"""The corpora that bioshift knows by name. Their entries are in catalogue.toml."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from bioshift.corpora.model import CorpusInfo, Schema


@dataclass(frozen=True)
class Published:
    """Others' scores from gold entities. Only figures for this very test set belong here."""

    task: str
    metric: str
    counts: dict[str, int]  # of the test set, by the columns of `Results.targets`
    scores: dict[str, float]  # by system, in percent
    source: str
    remark: str = ""


@dataclass(frozen=True)
class Known:
    name: str
    title: str
    domain: str
    credit: str
    licence: str
    schema: Schema
    documents: int  # 0 where it is not known
    family: str = ""  # of corpora that annotate the same thing
    # Otherwise files of another corpus may take its name, as they could before it was listed.
    reserves_name: bool = True
    skip: str = ""  # a pattern for the paths in its archive that are no part of it
    format: str = ""  # where the files alone do not say how to read them
    columns: dict[str, str] = field(default_factory=dict)
    archive: str = ""  # its name in BIOSHIFT_CORPORA, where that is another corpus's
    group_pattern: str = ""
    pubmed_ids: bool = False  # its documents are named by them
    line_per_sentence: bool = False  # its text is never wrapped
    is_one_type: bool = False  # whatever its files put in the place of a type
    synthetic: bool = False
    paper_rule: str = ""  # for its candidate pairs, where the relations paper departs from Gu's
    paper_keeps_types: bool = False  # the entity paper studies the files' types, and merges none
    obtain: str = ""  # for a gated corpus: how to get its files
    downloads: list[dict[str, str]] = field(default_factory=list)  # address, and checksum if known
    published: tuple[Published, ...] = ()


@cache
def catalogue() -> dict[str, Known]:
    entries = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))
    return {name: _known(name, entry) for name, entry in entries.items()}


def entry_of(corpus: CorpusInfo) -> Known | None:
    """The entry that a stored corpus was imported as. A user's own namesake has none."""
    known = catalogue().get(corpus.name)
    return known if known and known.title == corpus.title else None


def _known(name: str, entry: dict[str, Any]) -> Known:
    declared = entry["schema"]
    pairs = [
        (kind, other) for kind, others in declared.get("pairs", {}).items() for other in others
    ]
    entry["schema"] = Schema.of(**declared | {"pairs": pairs})
    entry["published"] = tuple(Published(**each) for each in entry.get("published", ()))
    return Known(name, **entry)
