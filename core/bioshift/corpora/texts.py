"""Documents that are not imported and need no annotation: plain text, or any corpus format."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from bioshift.corpora.draft import Draft, Log
from bioshift.corpora.files import File, gather
from bioshift.corpora.formats import FORMATS, table
from bioshift.corpora.formats.columns import CONSTANT
from bioshift.corpora.reading import PAPERWORK, Options, Reading, read_drafts, recognise
from bioshift.errors import UserError

PLAIN = ("text", "lines")  # a document a file, or a document a line
NOT_PROSE = (".xml", ".json", ".jsonl", ".html", ".htm", ".rtf", ".pdf", ".doc", ".docx")
TABLES = (".csv", ".tsv", ".xlsx")


def read_texts(paths: Iterable[Path], options: Options | None = None) -> Reading:
    """The documents keep the files' order. A file that no format claims is plain text."""
    options, log, paths = options or Options(), Log(), list(paths)
    if options.format not in ("", *PLAIN, *FORMATS):
        choices = ", ".join([*PLAIN, *FORMATS])
        raise UserError(f"There is no format {options.format!r}. Choose from: {choices}.")
    named = {path.name for path in paths}
    files = [
        file
        for file in gather(paths)
        if file.path.name in named or not PAPERWORK.search(file.path.name)
    ]
    claimed = _claimed(files, options)
    taken = {file for own in claimed.values() for file in own}
    drafts = [*_annotated(claimed, options.columns, log)]
    for file in files:
        if file not in taken:
            drafts += _plain(file, options.format, log)
    if not any(draft.text.strip() for draft in drafts):
        cause = log.problems[0] if log.problems else "they are empty"
        raise UserError(f"Read no text from these files: {cause}.")
    return read_drafts(drafts, list(claimed), Options(unlabelled=True), log)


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
        tables = [file for file in files if file.suffix in TABLES and file not in taken]
        claimed["table"] = [] if taken else tables
    return {name: own for name, own in claimed.items() if own}


def _annotated(
    claimed: dict[str, list[File]], columns: dict[str, str], log: Log
) -> Iterator[Draft]:
    for name, files in claimed.items():
        if name != "table":
            yield from FORMATS[name].read(files, log)
            continue
        try:
            yield from table.read(files, log, columns)
        except UserError:  # a table of texts alone is one whose lists of spans are all empty
            yield from table.read(files, log, columns | {"spans": CONSTANT})


def _plain(file: File, format_name: str, log: Log) -> list[Draft]:
    if not file.head or (not format_name and file.suffix in (*NOT_PROSE, *TABLES)):
        if file.data.strip():
            log.problem(file.path, "skipped this file, which is neither plain text nor a corpus")
        return []
    if format_name != "lines":
        return [Draft(file.path.stem, file.text, file.path)]
    lines = ((number, line) for number, line in file.lines() if line.strip())
    return [Draft(f"{file.path.stem}:{number}", line, file.path) for number, line in lines]
