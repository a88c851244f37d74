"""MADE: each note's text in a file of its own, and BioC annotations that point into it."""

import re
from collections.abc import Iterator

from bioshift.corpora.draft import Draft, Log
from bioshift.corpora.files import File
from bioshift.corpora.formats import bioc
from bioshift.corpora.formats.pairing import stem, texts_with_annotations

PASSAGE_TEXT = re.compile(r"</offset>\s*<text>[^<]")


def claim(files: list[File]) -> list[File]:
    annotations = [
        file
        for file in files
        if file.path.name.lower().endswith(".bioc.xml") and not PASSAGE_TEXT.search(file.head)
    ]
    stems = set(map(stem, annotations))
    texts = [file for file in files if file.suffix in ("", ".txt") and stem(file) in stems]
    return annotations + texts if texts else []


def read(files: list[File], log: Log) -> Iterator[Draft]:
    annotations = [file for file in files if file.suffix == ".xml"]
    texts = [file for file in files if file.suffix != ".xml"]
    for text, own in texts_with_annotations(texts, annotations, log):
        holders = [
            holder
            for document in bioc.documents(own[0])
            for holder in (document, *document.get("passages", []))
        ]
        passage: bioc.Node = {"text": text.text}
        for key in ("annotations", "relations"):
            passage[key] = [node for holder in holders for node in holder.get(key, [])]
        for annotation in passage["annotations"]:
            annotation["text"] = annotation.get("text", "").replace("\\n", "\n")
        yield from bioc.drafts([{"id": text.path.stem, "passages": [passage]}], own[0], log)
