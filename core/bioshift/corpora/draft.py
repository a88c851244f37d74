"""What a reader hands over: documents as the files state them, before any offset is checked."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from bioshift.corpora.model import ConceptRelation, Span

MAX_LISTED_PROBLEMS = 10_000
NO_CONCEPT = ("", "-", "-1", "None")
NO_RELATION = re.compile(
    r"(?i)(0|-1)([.,]0)?|(\w+-)?false|no?|none|neg(ative)?|(no[nt]?|un)[ _-]?(rel|relation|related)"
)
# tmVar's form, as in p|SUB|V|173|L, whose bars and plus signs join no ids.
VARIANT_ID = re.compile(r"(tmVar:)?[cgmnpr]?\|\w+\|")
UNTYPED, UNTYPED_RELATION = "Entity", "related"


class Mark(NamedTuple):
    """A mention as a file states it."""

    key: str  # what links call it
    type: str
    spans: tuple[Span, ...]
    quote: str | None = None  # its text, where the file repeats it
    concepts: tuple[str, ...] = ()
    where: str = ""  # the file and line
    base: int = 0  # the place in the document's text that its offsets count from


class Link(NamedTuple):
    """A relation between two marks, given by their keys."""

    type: str
    head: str
    tail: str
    where: str = ""


@dataclass(slots=True)
class Draft:
    id: str
    text: str
    path: PurePosixPath
    marks: list[Mark] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    candidates: list[Link] | None = None  # every pair to classify, where the file lists them
    concept_relations: list[ConceptRelation] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)  # where passages start; no sentence crosses one
    sentences: list[Span] = field(default_factory=list)  # only where the file gives them
    split: str = ""
    group: str = ""
    pubmed_id: str = ""
    is_loose_sentence: bool = False
    fields: dict[str, str] = field(default_factory=dict)  # other values, to group documents by


@dataclass
class Log:
    """What an import mended, by kind, and what it could not."""

    repairs: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    unlisted: int = 0

    def problem(self, where: object, cause: str) -> None:
        if len(self.problems) < MAX_LISTED_PROBLEMS:
            self.problems.append(f"{where}: {cause}")
        else:
            self.unlisted += 1

    def listed_problems(self) -> list[str]:
        return self.problems + ([f"... and {self.unlisted:,} more"] if self.unlisted else [])


def place(path: PurePosixPath, line: int | None) -> str:
    return f"{path}, line {line}"


@lru_cache(maxsize=1 << 16)  # mentions of one concept share one tuple
def concept_ids(cell: str) -> tuple[str, ...]:
    """The ids of a composite mention are joined by bars, commas, semicolons or plus signs."""
    listed = (part.strip() for part in re.split(r"[,;]", cell))
    ids = (
        part.strip()
        for one in listed
        for part in ([one] if VARIANT_ID.match(one) else re.split(r"[|+]", one))
    )
    return tuple(dict.fromkeys(part for part in ids if part not in NO_CONCEPT))
