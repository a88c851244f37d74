"""List, load, import and map corpora from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from bioshift.api.arguments import FileName, as_paths, warn
from bioshift.corpora import files, importing, library, reading
from bioshift.corpora.model import Corpus
from bioshift.errors import disk_faults
from bioshift.studies import retention, type_mapping


def list_corpora() -> pd.DataFrame:
    """A row for each imported corpus, and for each in the catalogue."""
    return pd.DataFrame(map(asdict, library.entries()))


@disk_faults()
def load_corpus(name: str) -> Corpus:
    """The corpus's `info` and `documents`, with their `text`, `mentions`, `relations`, `split`."""
    return library.load_named(name)


@disk_faults()
def add_corpus(paths: FileName | Sequence[FileName], name: str, **options: Any) -> str:
    """Import files as `bioshift corpus add` does, and return the corpus's name.

    The `options` are `domain`, `credit`, `licence`, `overwrite`, `format`, `columns`,
    `group_column` and `group_pattern`.
    """
    about = {
        k: options.pop(k) for k in ("domain", "credit", "licence", "overwrite") if k in options
    }
    record = importing.add(files.gather(as_paths(paths)), name, reading.Options(**options), **about)
    warn([kept.sentence for kept in retention.sweep() if kept.is_of(name)])
    if problems := record.problems:
        warn([f"{problems[0]} `bioshift corpus check` lists all {len(problems)} problems."])
    return record.info.name


@disk_faults()
def map_types(
    corpus: str,
    entity_types: Mapping[str, str] | None = None,
    relation_types: Mapping[str, str] | None = None,
) -> dict[str, dict[str, str]]:
    """Give a corpus's types shared names, as `bioshift corpus map` does. Returns both mappings."""
    return type_mapping.edit_both(library.info(corpus), entity_types or {}, relation_types or {})
