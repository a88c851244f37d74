"""ChemProt and DrugProt: tab-separated abstracts, entities and relations, without headers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from bioshift.corpora.draft import Draft, Link, Log, Mark, place
from bioshift.corpora.files import File
from bioshift.corpora.splits import split_named

ENTITY = re.compile(r"(?:^|\r)[^\t\n]+\t *T\d+ *\t[^\t\n]+\t *\d+ *\t *\d+ *\t", re.MULTILINE)
RELATION = re.compile(r"\t *Arg1:\S+ *\t *Arg2:", re.IGNORECASE)
ABSTRACT = re.compile(r"(?:^|\r)([^\t\r\n]+)\t[^\t\n]*\t[^\t\n]*", re.MULTILINE)
NO_RELATION = "CPR:10"


def claim(files: list[File]) -> list[File]:
    entities = [file for file in files if ENTITY.search(file.head)]
    if not entities:
        return []
    annotated = {cells[0] for file in entities for _, cells in _rows(file)}
    return [
        file
        for file in files
        if file in entities
        or RELATION.search(file.head)
        or any(match[1].strip() in annotated for match in ABSTRACT.finditer(file.head))
    ]


def read(files: list[File], log: Log) -> Iterator[Draft]:
    parts = defaultdict(list)
    for file in files:
        parts[next(filter(None, map(split_named, reversed(file.path.parts))), "")].append(file)
    for part in parts.values():
        yield from _read_part(part, log)


def _read_part(files: list[File], log: Log) -> list[Draft]:
    entities = [file for file in files if ENTITY.search(file.head)]
    relations = [file for file in files if RELATION.search(file.head)]
    drafts = []
    by_id: dict[str, Draft] = {}
    for file in files:
        if file not in entities + relations:
            for where, (name, *passages) in _rows(file):
                if not passages or name.lower() in ("pmid", "id"):
                    log.problem(where, "skipped a line that is not an id, a title and an abstract")
                    continue
                text = " ".join(passages)
                drafts.append(Draft(name, text, file.path, breaks=[len(passages[0])]))
                by_id.setdefault(name, drafts[-1])

    def annotations(sources: list[File]) -> Iterator[tuple[Draft, str, list[str]]]:
        for file in sources:
            for where, (name, *cells) in _rows(file):
                if name in by_id:
                    yield by_id[name], where, [cell.strip() for cell in cells]
                else:
                    log.problem(
                        where, f"skipped a line, since no abstract has the id {name[:40]!r}"
                    )

    for draft, where, cells in annotations(entities):
        if len(cells) >= 5 and cells[2].isdecimal() and cells[3].isdecimal():
            span = (int(cells[2]), int(cells[3]))
            draft.marks.append(Mark(cells[0], cells[1], (span,), cells[4], where=where))
        else:
            log.problem(where, "skipped a line that is not an entity with offsets and text")
    # ChemProt's gold standard repeats the scored rows of its relations file.
    gold = [file for file in relations if not re.search(r"\t[YN] ?\t", file.head)]
    for draft, where, cells in annotations(gold or relations):
        ends = [cell[5:] for cell in cells if cell[:5].lower() in ("arg1:", "arg2:")]
        if len(ends) != 2:
            log.problem(where, "skipped a line that is not a relation with Arg1 and Arg2")
        elif cells[0] != NO_RELATION and cells[1] != "N":
            draft.links.append(Link(cells[0], ends[0], ends[1], where))
    return drafts


def _rows(file: File) -> Iterator[tuple[str, list[str]]]:
    for number, line in file.lines():
        if line.strip():
            name, *cells = line.rstrip("\t").split("\t")
            yield place(file.path, number), [name.strip(), *cells]
