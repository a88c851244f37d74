"""Find a catalogue corpus's files: in the package, in BIOSHIFT_CORPORA, or by download."""

import os
from pathlib import Path

from bioshift.corpora.catalogue import Known

ARCHIVE_SUFFIXES = ("", ".tar.gz", ".tgz", ".zip", ".tar")


def local_copy(known: Known) -> Path | None:
    if folder := os.environ.get("BIOSHIFT_CORPORA"):
        for suffix in ARCHIVE_SUFFIXES:
            if (
                path := Path(folder).expanduser() / f"{known.archive or known.name}{suffix}"
            ).exists():
                return path
    return None


def how_to_supply(known: Known) -> str:
    return (
        f"Supply the files with `bioshift corpus add PATH --name {known.name}`, or put "
        f"{known.archive or known.name}.tar.gz in the folder that BIOSHIFT_CORPORA names."
    )
