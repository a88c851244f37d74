"""Documents that are not imported and need no annotation: plain text, or any corpus format."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from bioshift.corpora.draft import Draft, Log
from bioshift.corpora.files import File, gather
from bioshift.corpora.formats import FORMATS, table
from bioshift.corpora.formats.columns import CONSTANT, sheets_of
from bioshift.corpora.reading import PAPERWORK, Options, Reading, read_drafts, recognise
from bioshift.errors import UserError

PLAIN = ("text", "lines")  # a document a file, or a document a line
NOT_PROSE = (".xml", ".json", ".jsonl", ".html", ".htm", ".rtf", ".pdf", ".doc", ".docx")
TABLES = (".csv", ".tsv", ".xlsx")
WORDS = re.compile(r"[^\W\d]{2}\W*\s\W*[^\W\d]{2}")
TEXT_NAME = re.compile(r"(?i)title|heading|abstract|summary|text")


def read_texts(paths: Iterable[Path], options: Options | None = None) -> Reading:
    """The documents keep the files' order. A file that no format claims is plain text."""
    options, log, paths = options or Options(), Log(), list(paths)
    if options.format not in ("", *PLAIN, *FORMATS):
        choices = ", ".join([*PLAIN, *FORMATS])
        raise UserError(f"There is no format {options.format!r}. Choose from: {choices}.")
    named, files = {path.name for path in paths}, []
    for file in gather(paths):
        if file.path.name in named or not PAPERWORK.fullmatch(file.path.name):
            files.append(file)
        else:
            log.problem(file.path, "skipped this file by its name; name it to have it read")
    claimed = _claimed(files, options)
    taken = {file for own in claimed.values() for file in own}
    drafts = [*_annotated(claimed, options.columns, log)]
    for file in files:
        if file not in taken:
            drafts += _plain(file, options.format, log)
    if not any(draft.text.strip() for draft in drafts):
        cause = "; ".join(log.problems[:3]) if log.problems else "they are empty"
        raise UserError(f"Read no text from these files: {cause}.")
    _name(drafts)
    _list_unread_text(drafts, log)
    return read_drafts(drafts, list(claimed), Options(unlabelled=True), log)


def _name(drafts: list[Draft]) -> None:
    """Number each file's unnamed documents, and tell apart ids that several files give."""
    counts = Counter[PurePosixPath]()
    for draft in drafts:
        counts[draft.path] += 1
        draft.id = draft.id or f"{draft.path.stem}-{counts[draft.path]}"
    own = [draft.id for draft in drafts]
    for with_suffix in (False, True):
        files = Counter(name for name, _ in {(draft.id, draft.path) for draft in drafts})
        for draft, name in zip(drafts, own, strict=True):
            if files[draft.id] > 1:
                path = draft.path if with_suffix else draft.path.with_suffix("")
                stem = draft.path.stem
                draft.id = str(path) + (name[len(stem) :] if name.startswith(stem) else f":{name}")


def _list_unread_text(drafts: list[Draft], log: Log) -> None:
    """Such as a title, in a column or key of its own beside the text."""
    unread: dict[PurePosixPath, dict[str, None]] = {}
    for draft in drafts:
        for name, value in draft.fields.items():
            is_text = WORDS.search(value) or TEXT_NAME.search(name)
            if is_text and value != draft.id and value.strip() not in draft.text:
                unread.setdefault(draft.path, {})[name] = None
    for path, names in unread.items():
        log.problem(
            path,
            f"did not read the text in {', '.join(map(repr, names))}. A table's other column is "
            "read with --column text=NAME",
        )


def of_strings(texts: Mapping[str, str]) -> Reading:
    """Texts by their ids."""
    drafts = (Draft(name, text, PurePosixPath()) for name, text in texts.items())
    return read_drafts(drafts, [], Options(unlabelled=True), Log())


def _claimed(files: list[File], options: Options) -> dict[str, list[File]]:
    if options.format in PLAIN:
        return {}
    try:
        claimed = recognise(files, options.format, Log())
    except UserError:
        return {}
    if not options.format:  # prose may have tabs and commas too, so a table goes by its suffix
        taken = {file for name, own in claimed.items() if name != "table" for file in own}
        claimed["table"] = [file for file in files if file.suffix in TABLES and file not in taken]
    return {name: own for name, own in claimed.items() if own}


def _annotated(
    claimed: dict[str, list[File]], columns: dict[str, str], log: Log
) -> Iterator[Draft]:
    for name, files in claimed.items():
        yield from (
            _tables(files, columns, log) if name == "table" else FORMATS[name].read(files, log)
        )


def _tables(files: list[File], columns: dict[str, str], log: Log) -> list[Draft]:
    """A table of texts alone is read as one whose lists of spans are all empty."""
    for chosen in (columns, columns | {"spans": CONSTANT}):
        try:
            _refuse_prose(files, chosen)
            drafts = list(table.read(files, attempt := Log(), chosen))
        except UserError as error:
            refusal = str(error).removesuffix(".")
        else:
            log.problems += attempt.listed_problems()
            return drafts
    if len(files) > 1:  # one file's fault is not the others'
        return [draft for file in files for draft in _tables([file], columns, log)]
    log.problem(files[0].path, f"not read. {refusal}")
    return []


def _refuse_prose(files: list[File], columns: dict[str, str]) -> None:
    """Lines of prose split at their commas look like a title above a table with no header."""
    for file in (file for file in files if not file.is_workbook):
        first = next((number for number, line in file.lines() if line.strip()), 0)
        for sheet in sheets_of(file, columns):
            is_bare = all(name.startswith("column ") for name in sheet.header)
            if is_bare and sheet.rows and sheet.rows[0][0] > first:
                raise UserError(
                    f"{file.path} has no header, and its lines differ in their number of cells. "
                    "Add a header, or read a document a line with --format lines."
                )


def _plain(file: File, format_name: str, log: Log) -> list[Draft]:
    if not file.head or (not format_name and file.suffix in (*NOT_PROSE, *TABLES)):
        kind = "neither plain text nor a corpus" if file.data.strip() else "empty"
        log.problem(file.path, f"skipped this file, which is {kind}")
        return []
    if format_name != "lines":
        return [Draft(file.path.stem, file.text, file.path)]
    lines = ((number, line) for number, line in file.lines() if line.strip())
    return [Draft(f"{file.path.stem}:{number}", line, file.path) for number, line in lines]
