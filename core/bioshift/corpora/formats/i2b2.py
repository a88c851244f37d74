"""i2b2 2010: `.con` and `.rel` files that point at a note's lines and white-space tokens."""

import re
from collections.abc import Iterator

from bioshift.corpora.draft import Draft, Link, Log, Mark, place
from bioshift.corpora.files import File
from bioshift.corpora.formats.pairing import texts_with_annotations
from bioshift.corpora.model import Span

SUFFIXES = (".con", ".rel")
PHRASE = r'c="(.*)" +(\d+:\d+ +\d+:\d+) *'
CONCEPT = re.compile(rf'{PHRASE}\|\| *t="([^"]*)".*', re.IGNORECASE)
RELATION = re.compile(rf'{PHRASE}\|\| *r="([^"]*)" *\|\| *{PHRASE}', re.IGNORECASE)
TRAINING_HOSPITALS = {"beth", "partners"}


def claim(files: list[File]) -> list[File]:
    if not any(file.suffix == ".con" for file in files):
        return []
    return [file for file in files if file.suffix in (*SUFFIXES, ".txt", ".ast")]


def read(files: list[File], log: Log) -> Iterator[Draft]:
    texts = [file for file in files if file.suffix == ".txt"]
    annotations = [file for file in files if file.suffix in SUFFIXES]
    training = {text for text in texts if TRAINING_HOSPITALS & set(text.path.parts)}
    for text, own in texts_with_annotations(texts, annotations, log):
        draft = Draft(text.path.stem, text.text, text.path)
        if training:
            draft.split = "train" if text in training else "test"
        tokens = _tokens(text.text)
        draft.sentences = [(line[0][0], line[-1][1]) for line in tokens if line]
        for file in own:
            for number, line in file.lines():
                if line.strip():
                    _annotate(draft, line.strip(), tokens, place(file.path, number), log)
        yield draft


def _tokens(text: str) -> list[list[Span]]:
    word = re.compile(r"\S+")
    lines = re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", text)
    return [[token.span() for token in word.finditer(text, *line.span())] for line in lines]


def _annotate(draft: Draft, line: str, tokens: list[list[Span]], where: str, log: Log) -> None:
    if relation := RELATION.fullmatch(line):
        head, tail = (" ".join(relation[group].split()) for group in (2, 5))
        draft.links.append(Link(relation[3], head, tail, where))
    elif concept := CONCEPT.fullmatch(line):
        quote, key = concept[1], " ".join(concept[2].split())
        first_line, first, last_line, last = map(int, re.split("[: ]", key))
        try:
            start, end = tokens[first_line - 1][first][0], tokens[last_line - 1][last][1]
        except IndexError:
            log.problem(
                where, f"left out the mention {quote[:80]!r}, since there is no token {key}"
            )
            return
        if draft.text[start:end].lower().split() == quote.lower().split():
            quote = draft.text[start:end]
        draft.marks.append(Mark(key, concept[3], ((start, end),), quote, where=where))
    else:
        log.problem(where, "skipped a line that is neither a concept nor a relation")
