"""CoNLL: a token and its tag on each line, in IOB1, IOB2 or BIOES, with a gap between sentences."""

import re
from collections import Counter
from collections.abc import Iterator

from bioshift.corpora.draft import UNTYPED, Draft, Log, Mark, place
from bioshift.corpora.files import File

TAG = re.compile(r"(?i:O|([BIESLU])(?:[-_](.+))?)")
SUFFIXES = (".conll", ".conllu", ".iob", ".iob2", ".bio")
CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT"}
DOCUMENT_START = re.compile(r"-DOCSTART-|# ?newdoc(?: id ?= ?(.+))?|###MEDLINE:(\d+)")
Token = tuple[str, str, int]  # the word, its tag and its line


def claim(files: list[File]) -> list[File]:
    return [file for file in files if _layout(file)]


def read(files: list[File], log: Log) -> Iterator[Draft]:
    for file in files:
        documents = _documents(file, log)
        has_documents = len(documents) > 1
        if not has_documents:
            documents = [("", [sentence]) for sentence in documents[0][1]]
        filled = (document for document in documents if document[1])
        for number, (name, sentences) in enumerate(filled, start=1):
            draft = Draft(name or f"{file.path.stem}-{number}", "", file.path)
            draft.is_loose_sentence = not has_documents
            _fill(draft, sentences)
            yield draft


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.rstrip().split("\t")] if "\t" in line else line.split()


def _layout(file: File) -> tuple[int, int] | None:
    """The columns of the word and of its tag, if the file has them."""
    lines = [line for line in file.head.splitlines()[:3000] if line.strip()]
    rows = [_cells(line) for line in lines if not line.startswith(("# ", "-DOCSTART-"))]
    if not rows:
        return None
    width = Counter(map(len, rows)).most_common(1)[0][0]
    table = [row for row in rows if len(row) == width]
    for column in range(width - 1, 0, -1):
        tags = [match for row in table if (match := TAG.fullmatch(row[column]))]
        if len(tags) >= 0.9 * len(rows) - 2 and len(tags) > len(rows) / 2:
            if not _are_tags(tags, width, file):
                continue
            if column > 1 and any(tag[2] in CHUNKS for tag in tags):
                continue
            numbered = (
                column > 1 and sum(row[0].isdecimal() for row in table) > 0.9 * len(table) - 1
            )
            return int(numbered), column - width if width == column + 1 else column
    return None


def _are_tags(tags: list[re.Match[str]], width: int, file: File) -> bool:
    """Prose has words such as "I", "B" and "L-dopa" too, but not in a column beside "O"."""
    spelled = {tag[0].upper() for tag in tags}
    if len(tags) > 1 and "O" in spelled:
        return True
    is_typed = any(tag[0][0] in "BSU" and tag[2] for tag in tags)
    return is_typed and (file.suffix in SUFFIXES or (width == 2 and "\t" in file.head))


def _documents(file: File, log: Log) -> list[tuple[str, list[list[Token]]]]:
    word_column, tag_column = _layout(file) or (0, -1)
    documents: list[tuple[str, list[list[Token]]]] = [("", [])]
    in_sentence = False
    for number, line in file.lines():
        cells = _cells(line)
        tag = cells[tag_column] if len(cells) > max(1, tag_column) else ""
        if start := DOCUMENT_START.match(line):
            documents.append(((start[1] or start[2] or "").strip(), []))
            in_sentence = False
        elif not line.strip():
            in_sentence = False
        elif TAG.fullmatch(tag):
            if not in_sentence:
                documents[-1][1].append([])
            documents[-1][1][-1].append((cells[word_column], tag, number))
            in_sentence = True
        elif not line.startswith("#"):
            log.problem(place(file.path, number), "skipped a line that is not a token and its tag")
    return documents


def _fill(draft: Draft, sentences: list[list[Token]]) -> None:
    words, position = [], 0
    for sentence in sentences:
        first, open_type = position, None
        for word, tag, line in sentence:
            if not word:
                continue
            prefix, kind, end = tag[0].upper(), tag[2:] or UNTYPED, position + len(word)
            if prefix in "IEL" and kind == open_type:
                last = draft.marks[-1]
                draft.marks[-1] = last._replace(spans=((last.spans[0][0], end),))
            elif prefix != "O":
                draft.marks.append(
                    Mark("", kind, ((position, end),), where=place(draft.path, line))
                )
            open_type = kind if prefix in "BI" else None
            words.append(word)
            position = end + 1
        if position > first:
            draft.sentences.append((first, position - 1))
    draft.text = " ".join(words)
