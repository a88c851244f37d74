"""CSV, TSV and xlsx: a row for each mention or pair, with its text there or in a second table."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, count

from bioshift.corpora.draft import (
    NO_RELATION,
    UNTYPED,
    UNTYPED_RELATION,
    Draft,
    Link,
    Log,
    Mark,
    concept_ids,
    place,
)
from bioshift.corpora.files import File
from bioshift.corpora.formats.columns import (
    CONSTANT,
    Mapping,
    chosen_for,
    map_columns,
    resolve,
    sheets_of,
)
from bioshift.corpora.formats.jsonl import marks_of
from bioshift.corpora.formats.markup import MISSHAPEN
from bioshift.corpora.model import Span
from bioshift.corpora.offsets import is_whole_words
from bioshift.corpora.splits import split_named
from bioshift.corpora.tables import Sheet, parse_integer
from bioshift.errors import UserError

BLANK = ("", "-", "–", "na", "n/a", "nan", "null", "none")
DOUBTFUL = ("o", "other", "unknown")  # a relation in some corpora, and none in others
RELATED = ("1", "1.0", "true", "yes", "y")
# The roles of one mention: its start, end, text and type.
SINGLE = ("start", "end", "mention", "label")
ENDS = [(f"{end}_start", f"{end}_end", end, f"{end}_label") for end in ("head", "tail")]
Values = dict[str, str]


@dataclass
class Growing:
    """A document that later rows may add to. Each text given under its id is a passage."""

    draft: Draft
    passages: list[str] = field(default_factory=list)
    bases: dict[str, int] = field(default_factory=dict)
    length: int = 0
    latest: str = ""
    keys: set[str] = field(default_factory=set)


def claim(files: list[File]) -> list[File]:
    return [
        file
        for file in files
        if file.is_workbook
        or file.suffix in (".csv", ".tsv")
        or (file.head[:1] not in "<{[" and re.search(r"\t|(?i:text|start)\"?[,;]", file.head[:500]))
    ]


def read(files: list[File], log: Log, chosen: Mapping | None = None) -> Iterator[Draft]:
    drafts: list[Draft] = []
    tables = _tables(files, chosen or {}, log)
    everywhere: dict[tuple[str, str], Growing] = {}
    numbers = {file: count(1) for file in files}
    for file, sheet, mapping in sorted(tables, key=lambda table: "text" not in table[2]):
        split = split_named(sheet.name) if len(tables) > 1 else ""
        part = split or split_named(file.path.name)
        own: dict[tuple[str, str], Growing] = {}
        current = None
        # A row for each mention repeats its text. Where there are none, every row counts.
        has_mentions = _locates({role: name for role, name in mapping.items() if name != CONSTANT})
        for line, cells in sheet.rows:
            where = place(file.path / sheet.name, line)
            row = dict(zip(sheet.header, cells, strict=True))
            values = {role: row.get(name, name[1:]) for role, name in mapping.items()}
            name = re.sub(r"^(\d+)[.,]0$", r"\1", values.get("id", "").strip())
            text = values.get("text", "")
            if not has_mentions and "id" not in mapping:
                name = f"{file.path.stem}-{next(numbers[file])}"
            if text.strip():
                identity = (name or text, split_named(values.get("split", "")))
                if identity not in own:
                    draft = Draft(name, "", file.path, fields=row, split=identity[1] or split)
                    draft.group = values.get("group", "").strip()
                    own[identity] = everywhere[name, part] = everywhere[name, "any"] = Growing(
                        draft
                    )
                current = own[identity]
                _add_passage(current, text, may_repeat=not has_mentions)
            elif name:
                current = everywhere.get((name, part)) or everywhere.get((name, "any"))
            # A row with neither continues the one above, as merged cells do.
            if current:
                _annotate(current, values, where, log)
            else:
                cause = f"no text has the id {name[:40]!r}" if name else "it has no text"
                log.problem(where, f"skipped a row, since {cause}")
        for growing in own.values():
            growing.draft.text = "\n".join(growing.passages)
            growing.draft.breaks = [*accumulate(len(text) + 1 for text in growing.passages[:-1])]
            drafts.append(growing.draft)
    # A table that calls some pairs unrelated has listed its candidates. A blank may be a slip.
    labels = {link.type for draft in drafts for link in draft.candidates or ()}
    if any(map(NO_RELATION.fullmatch, labels)):
        drafts = [replace(draft, candidates=draft.candidates or []) for draft in drafts]
    else:
        drafts = [replace(draft, candidates=None) for draft in drafts]
    kinds = {link.type for draft in drafts for link in draft.links}
    for kind in sorted(kind for kind in kinds if kind.lower() in DOUBTFUL):
        log.problem(
            f"The label {kind!r}",
            "read as a relation. If it means that there is none, write 0 in its place",
        )
    yield from drafts


def _tables(files: list[File], chosen: Mapping, log: Log) -> list[tuple[File, Sheet, Mapping]]:
    sheets = [(file, sheet) for file in files for sheet in sheets_of(file, chosen)]
    if not sheets:
        raise UserError(f"{files[0].path} is empty. It needs a header and some rows.")
    largest = max(sheets, key=lambda found: len(found[1].header))
    columns = f"The columns of {largest[0].path.name} are: {', '.join(largest[1].header[:40])}."
    for name in filter(None, chosen.values()):
        if not any(resolve(sheet, name) for _, sheet in sheets):
            raise UserError(f"No table has a column {name!r}. {columns}")
    tables = []
    for file, sheet in sheets:
        mapping = map_columns(sheet, chosen_for(file, chosen))
        if "text" in mapping or ("id" in mapping and _locates(mapping)):
            tables.append((file, sheet, mapping))
        else:
            log.problem(file.path / sheet.name, "skipped a table with neither texts nor mentions")
    if not any("text" in mapping for *_, mapping in tables):
        raise UserError(
            f"Cannot tell which column holds the text. {columns} Map it, as in --column text=NAME."
        )
    if not any(_locates(mapping) for *_, mapping in tables):
        raise UserError(
            f"Cannot tell which columns give the mentions. {columns} Map their offsets, as in "
            "--column start=NAME --column end=NAME, or their words with --column mention=NAME."
        )
    return tables


def _locates(mapping: Mapping) -> bool:
    return "spans" in mapping or any(
        quote in mapping or (start in mapping and end in mapping)
        for start, end, quote, _ in (SINGLE, *ENDS)
    )


def _add_passage(growing: Growing, text: str, may_repeat: bool) -> None:
    if may_repeat or text not in growing.bases:
        growing.passages.append(text)
        growing.bases[text] = growing.length
        growing.length += len(text) + 1
    growing.latest = text


def _annotate(growing: Growing, values: Values, where: str, log: Log) -> None:
    if values.get("spans", "").strip():
        try:
            marks = marks_of(ast.literal_eval(values["spans"].strip()), where, log)
        except (*MISSHAPEN, SyntaxError, MemoryError):
            log.problem(where, 'skipped spans that are not a list such as [[0, 7, "Drug"]]')
        else:
            base = growing.bases[growing.latest]
            growing.draft.marks += [mark._replace(base=base) for mark in marks]
    _mentions(growing, values, SINGLE, where, log)
    heads, tails = (_mentions(growing, values, roles, where, log) for roles in ENDS)
    kind = values.get("relation", values.get("label", "1")).strip()
    is_related = kind.lower() not in BLANK and not NO_RELATION.fullmatch(kind)
    draft = growing.draft
    if len(heads) == len(tails) == 1:
        link = Link(
            UNTYPED_RELATION if kind.lower() in RELATED else kind, heads[0], tails[0], where
        )
        draft.candidates = draft.candidates or []
        draft.candidates.append(link)
        draft.links += [link] if is_related else []
        if not is_related:
            log.repairs[f"pairs read as unrelated, since their label is {kind!r}"] += 1
    elif (heads and tails) or (is_related and (heads or tails)):
        log.problem(where, "left out a pair, since an end is not in its text exactly once")


def _mentions(
    growing: Growing, values: Values, roles: tuple[str, ...], where: str, log: Log
) -> list[str]:
    """Add the mentions that these roles give, once each, and return their keys."""
    start, end, quote, kind = (values.get(role, "").strip() for role in roles)
    first, last = parse_integer(start), parse_integer(end)
    quoted: str | None = None if quote in ("", "-") else quote
    if first is not None and last is not None:
        spans = [(first, last)] if quoted or last > 0 else []
    elif not {start.lower(), end.lower()} <= {*BLANK}:
        log.problem(where, f"left out a mention, since {start!r} to {end!r} are not offsets")
        return []
    elif quote.lower() in BLANK:
        return []
    else:
        spans, quoted = _occurrences(growing.latest, quote), None
        if not spans:
            log.problem(where, f"left out the mention {quote[:80]!r}, which is not in its text")
    base, kind, keys = growing.bases[growing.latest], kind or UNTYPED, []
    for span in spans:
        keys.append(key := f"the {kind} at {base + span[0]} to {base + span[1]}")
        if key not in growing.keys:
            growing.keys.add(key)
            if roles[-1] not in values:
                log.repairs[f"mentions typed {UNTYPED}, since no column is their {roles[-1]}"] += 1
            concepts = concept_ids(values.get("concept", ""))
            covered = quoted if first is not None else growing.latest[span[0] : span[1]]
            growing.draft.marks.append(Mark(key, kind, (span,), covered, concepts, where, base))
        elif roles == SINGLE:
            log.repairs["repeated mention lines read once"] += 1
    return keys


def _occurrences(text: str, quote: str) -> list[Span]:
    """Where the words stand, in any case; inside longer words only if they stand nowhere else."""
    words = r"\s+".join(map(re.escape, quote.split()))
    spans = [match.span() for match in re.finditer(words, text, re.IGNORECASE)]
    return [span for span in spans if is_whole_words(text, *span)] or spans
