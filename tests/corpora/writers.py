"""Write made-up notes in each format, independently of the readers. Each gives {name: content}."""

import csv
import io
import json
import re
from pathlib import PurePosixPath
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from openpyxl import Workbook

from bioshift.corpora import files, reading


class Note(NamedTuple):
    id: str
    title: str
    body: str
    mentions: list  # (start, end, type), in order
    relations: list  # (type, head, tail)

    @property
    def text(self):
        return f"{self.title} {self.body}"

    def quoted(self):
        return [(i, a, b, kind, self.text[a:b]) for i, (a, b, kind) in enumerate(self.mentions)]


def note(name, title, body, *mentions):
    """Mentions are (words, type). The first two are related."""
    text = f"{title} {body}"
    spans = [(text.index(words), text.index(words) + len(words), kind) for words, kind in mentions]
    return Note(name, title, body, spans, [("causes", 0, 1)] * (len(spans) > 1))


NOTES = [
    note("11", "Café study .", 'Low "dose" aspirin , sadly ; gave acute gastritis .',
         ("aspirin", "Drug"), ("acute gastritis", "Disease")),
    note("12", "A second case .", "Ménière disease <never> followed lithium & rest .",
         ("Ménière disease", "Disease"), ("lithium", "Drug")),
    note("13", "Nothing here .", "She felt well ."),
    note("14", "Warfarin report .", "It was stopped .", ("Warfarin", "Drug")),
]  # fmt: skip


def pubtator(notes):
    lines = []
    for n in notes:
        lines += [f"{n.id}|t|{n.title}", f"{n.id}|a|{n.body}"]
        lines += [f"{n.id}\t{a}\t{b}\t{q}\t{kind}\tC{i}" for i, a, b, kind, q in n.quoted()]
        lines += [f"{n.id}\t{kind}\tC{head}\tC{tail}" for kind, head, tail in n.relations] + [""]
    return {"corpus.txt": "\n".join(lines)}


def brat(notes):
    written = {}
    for n in notes:
        lines = [f"T{i}\t{kind} {a} {b}\t{q}\n" for i, a, b, kind, q in n.quoted()]
        lines += [f"R{i}\t{r} Arg1:T{h} Arg2:T{t}\n" for i, (r, h, t) in enumerate(n.relations)]
        written |= {f"{n.id}.txt": n.text, f"{n.id}.ann": "".join(lines)}
    return written


def phaedra(notes):
    """Each relation is an event, whose trigger is its agent."""
    written = brat([n._replace(relations=[]) for n in notes])
    for n in notes:
        for i, (kind, head, tail) in enumerate(n.relations):
            written[f"{n.id}.ann"] += f"E{i}\t{kind}:T{head} has_agent:T{head} affects:T{tail}\n"
    return written


def bioc_xml(notes):
    out = ['<?xml version="1.0" encoding="UTF-8"?>', '<!DOCTYPE collection SYSTEM "BioC.dtd">']
    out.append("<collection>")
    for n in notes:
        out.append(f"<document><id>{n.id}</id>")
        for offset, text in ((0, n.title), (len(n.title) + 1, n.body)):
            out.append(f"<passage><offset>{offset}</offset><text>{escape(text)}</text>")
            out += [
                f'<annotation id="{i}"><infon key="type">{kind}</infon>'
                f'<location offset="{a}" length="{b - a}"/><text>{escape(q)}</text></annotation>'
                for i, a, b, kind, q in n.quoted()
                if offset <= a < offset + len(text)
            ]
            out.append("</passage>")
        out += [
            f'<relation><infon key="type">{r}</infon>'
            f'<node refid="{h}"/><node refid="{t}"/></relation>'
            for r, h, t in n.relations
        ]
        out.append("</document>")
    return {"corpus.xml": "\n".join([*out, "</collection>\n"])}


def made(notes):
    """BioC annotations with no passage text, beside each note in a file with no suffix."""
    written = {}
    for n in notes:
        annotations = bioc_xml([n])["corpus.xml"]
        written[f"corpus/{n.id}"] = n.text
        written[f"annotations/{n.id}.bioc.xml"] = re.sub(
            "(?<=</offset>)<text>.*</text>", "", annotations
        )
    return written


def bioc_json(notes):
    documents = []
    for n in notes:
        annotations = [
            {"id": i, "infons": {"type": kind}, "text": q}
            | {"locations": [{"offset": a, "length": b - a}]}
            for i, a, b, kind, q in n.quoted()
        ]
        relations = [
            {"infons": {"type": r}, "nodes": [{"refid": h}, {"refid": t}]}
            for r, h, t in n.relations
        ]
        passage = {"offset": 0, "text": n.text, "annotations": annotations}
        documents.append({"id": n.id, "passages": [passage], "relations": relations})
    return {"corpus.json": json.dumps({"documents": documents}, indent=1, ensure_ascii=False)}


def chemprot(notes):
    entities = [
        f"{n.id}\tT{i}\t{k}\t{a}\t{b}\t{q}\n" for n in notes for i, a, b, k, q in n.quoted()
    ]
    relations = [f"{n.id}\t{r}\tArg1:T{h}\tArg2:T{t}\n" for n in notes for r, h, t in n.relations]
    return {
        "a.tsv": "".join(f"{n.id}\t{n.title}\t{n.body}\n" for n in notes),
        "b.tsv": "".join(entities),
        "c.tsv": "".join(relations),
    }


def interaction(notes, drug_dialect=False):
    out = ["<corpus>"]
    for n in notes:
        out.append(f'<document id="{n.id}"><sentence text={quoteattr(n.text)}>')
        out += [
            f'<entity id="e{i}" charOffset="{a}-{b - drug_dialect}" '
            f'type="{k}" text={quoteattr(q)}/>'
            for i, a, b, k, q in n.quoted()
        ]
        tag = 'pair ddi="true"' if drug_dialect else "interaction"
        out += [f'<{tag} e1="e{h}" e2="e{t}" type="{r}"/>' for r, h, t in n.relations]
        out += ['<pair ddi="false" e1="e0" e2="e0"/>'] * drug_dialect + ["</sentence></document>"]
    return {"corpus.xml": "\n".join([*out, "</corpus>\n"])}


def _json_lines(records):
    return {"corpus.jsonl": "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records)}


def doccano(notes):
    return _json_lines(
        {
            "id": int(n.id),
            "text": n.text,
            "entities": [
                {"id": 7 + i, "label": kind, "start_offset": a, "end_offset": b}
                for i, a, b, kind, _ in n.quoted()
            ],
            "relations": [{"from_id": 7 + h, "to_id": 7 + t, "type": r} for r, h, t in n.relations],
        }
        for n in notes
    )


def prodigy(notes):
    records = []
    for n in notes:
        spans = [{"start": a, "end": b, "label": kind} for a, b, kind in n.mentions]
        relations = [
            {"head": 99, "child": 98, "head_span": spans[h], "child_span": spans[t], "label": r}
            for r, h, t in n.relations
        ]
        record = {"text": n.text, "meta": {"id": n.id}, "spans": spans, "relations": relations}
        records += [record | {"answer": "accept"}, {"text": "Skipped", "answer": "ignore"}]
    return _json_lines(records)


def conll(notes, scheme="IOB2"):
    lines = []
    for n in notes:
        lines.append(f"# newdoc id = {n.id}")
        start, before = 0, None
        for word in n.text.split(" "):
            end, tag = start + len(word), "O"
            inside = next((m for m in n.mentions if m[0] <= start < m[1]), None)
            if inside:
                first, last = start == inside[0], end == inside[1]
                touches = first and before and before[2] == inside[2]
                bioes = "S" if first and last else "B" if first else "E" if last else "I"
                prefixes = {"IOB2": "IB"[first], "IOB1": "IB"[bool(touches)], "BIOES": bioes}
                tag = f"{prefixes[scheme]}-{inside[2]}"
            lines.append(f"{word}\t{tag}")
            start, before = end + 1, inside
        lines.append("")
    return {"corpus.conll": "\n".join(lines)}


def i2b2(notes):
    written = {}
    for n in notes:
        phrases = [
            f'c="{q.lower()}" 2:{n.text[:a].count(" ")} 2:{n.text[:b].count(" ")}'
            for _, a, b, _, q in n.quoted()
        ]
        concepts = [f'{phrases[i]}||t="{kind}"\n' for i, _, _, kind, _ in n.quoted()]
        relations = [f'{phrases[h]}||r="{r}"||{phrases[t]}\n' for r, h, t in n.relations]
        written[f"txt/{n.id}.txt"] = f"\n{n.text}\n"
        written[f"concept/{n.id}.con"] = "".join(concepts)
        written[f"rel/{n.id}.rel"] = "".join(relations)
    return written


def rows(notes):
    yield ["doc_id", "text", "start", "end", "mention", "type"]
    for n in notes:
        for _, start, end, kind, quote in n.quoted() or [[""] * 5]:
            yield [n.id, n.text, start, end, quote, kind]


def table(notes, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows(notes))
    return {"corpus.csv": text.getvalue()}


def workbook(sheets):
    book, content = Workbook(), io.BytesIO()
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


WITH_RELATIONS = {
    "pubtator": pubtator,
    "brat": brat,
    "bioc-xml": bioc_xml,
    "bioc-json": bioc_json,
    "chemprot": chemprot,
    "ppi": interaction,
    "ddi": lambda notes: interaction(notes, drug_dialect=True),
    "doccano": doccano,
    "prodigy": prodigy,
    "i2b2": i2b2,
}
WRITERS = WITH_RELATIONS | {
    "iob1": lambda notes: conll(notes, "IOB1"),
    "iob2": conll,
    "bioes": lambda notes: conll(notes, "BIOES"),
    "csv": table,
    "semicolons": lambda notes: table(notes, ";"),
    "tsv": lambda notes: table(notes, "\t"),
    "xlsx": lambda notes: {"corpus.xlsx": workbook({"Notes": rows(notes)})},
}


def as_files(written):
    return files.unpack(
        [
            files.File(PurePosixPath(name), data if isinstance(data, bytes) else data.encode())
            for name, data in written.items()
        ]
    )


def read(written, **options):
    return reading.read_files(as_files(written), reading.Options(**options))


def assert_reads_as(found, notes, with_relations):
    assert found.log.problems == []
    documents = sorted(found.documents, key=lambda document: document.id)
    assert [(d.id, d.text.strip()) for d in documents] == [(n.id, n.text) for n in notes]
    for document, note in zip(documents, notes, strict=True):
        margin = document.text.index(note.text)
        mentions = [(m.start - margin, m.end - margin, m.type) for m in document.mentions]
        assert mentions == note.mentions
        if with_relations:
            by_concept = [(r, int(h[1:]), int(t[1:])) for r, h, t in document.concept_relations]
            assert sorted(document.relations + by_concept) == note.relations


def quotes(found):
    """Every mention's words and type, in order of document id."""
    documents = sorted(found.documents, key=lambda document: document.id)
    return [(d.text[m.start : m.end], m.type) for d in documents for m in d.mentions]


def save(written, folder):
    for name, data in written.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder
