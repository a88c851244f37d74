"""PubTator: `id|t|title` and `id|a|abstract`, then a tab-separated line for each annotation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from bioshift.corpora.draft import NO_RELATION, Draft, Log, Mark, concept_ids, place
from bioshift.corpora.files import File
from bioshift.corpora.model import ConceptRelation

TEXT_LINE = re.compile(r"([^\t]+?)\|([taTA])\|(.*)", re.DOTALL)
TITLE = re.compile(r"(?:^|\r)[^\t\r\n]{1,200}\|[tT]\|", re.MULTILINE)


@dataclass
class RawDocument:
    id: str
    passages: list[str]
    rows: list[tuple[int, str]] = field(default_factory=list)


def claim(files: list[File]) -> list[File]:
    return [file for file in files if file.head[:1] not in "<{[" and TITLE.search(file.head[:4000])]


def read(files: list[File], log: Log) -> Iterator[Draft]:
    for file in files:
        for name, run in groupby(_blocks(file, log), key=lambda block: block.id):
            blocks = list(run)
            # A full text comes as one block a passage, all under one id.
            is_repeat = all(block.passages == blocks[0].passages for block in blocks)
            for parts in [[block] for block in blocks] if is_repeat else [blocks]:
                yield _draft(name, parts, file, log)


def _blocks(file: File, log: Log) -> list[RawDocument]:
    blocks: list[RawDocument] = []
    latest: dict[str, RawDocument] = {}
    for number, line in file.lines():
        if match := TEXT_LINE.match(line):
            name = match[1].strip()
            if match[2] in "tT" or name not in latest:
                latest[name] = RawDocument(name, [])
                blocks.append(latest[name])
            latest[name].passages.append(match[3].rstrip("\t"))  # a spreadsheet pads with tabs
        elif line.strip():
            if block := latest.get(line.partition("\t")[0].strip()):
                block.rows.append((number, line))
            else:
                log.problem(place(file.path, number), "skipped a line that belongs to no document")
    return blocks


def _draft(name: str, blocks: list[RawDocument], file: File, log: Log) -> Draft:
    draft = Draft(name, "", file.path)
    texts, base = [], 0
    for block in blocks:
        text = " ".join(block.passages) if any(block.passages[1:]) else block.passages[0]
        draft.breaks.append(base)
        if len(text) > len(block.passages[0]):
            draft.breaks.append(base + len(block.passages[0]))
        for number, line in block.rows:
            _annotate(draft, line.split("\t"), base, place(file.path, number), log)
        block.rows.clear()  # or a large file would be in memory twice
        texts.append(text)
        base += len(text) + 1
    draft.text = "\n".join(texts)
    return draft


def _annotate(draft: Draft, cells: list[str], base: int, where: str, log: Log) -> None:
    _, first, second, third, kind, ids = (cell.strip() for cell in [*cells, *[""] * 5][:6])
    if first.isdecimal() and second.isdecimal() and kind:
        span = (int(first), int(second))
        draft.marks.append(Mark("", kind, (span,), third or None, concept_ids(ids), where, base))
    elif first and second and third and not first.lstrip("-").isdecimal():
        if not NO_RELATION.fullmatch(first):
            draft.concept_relations.append(ConceptRelation(first, second, third))
    else:
        log.problem(where, "skipped a line that is neither a mention nor a relation")
