"""CSV, TSV and xlsx as people save them: any separator, a title above, empty rows and columns."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bioshift.corpora.draft import place
from bioshift.corpora.files import MAX_BYTES, File, gather
from bioshift.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[int, list[str]]  # its first line in the file, and its cells
SEPARATORS = "\t;,|"  # the earlier wins a tie: commas are also decimal marks
MAX_COLUMNS = 2000
SAMPLE = 200
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
GROUPED = re.compile(r"[-+]?\d{1,3}([.,'])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")


class Sheet(NamedTuple):
    name: str  # empty for a text file
    header: list[str]
    rows: list[Row]  # as wide as the header, with cells as they were written


def read_table(source: Path | File) -> "pd.DataFrame":
    """The table as trimmed strings, indexed by `line`. Of a workbook, its largest sheet."""
    import pandas as pd

    files = [source] if isinstance(source, File) else gather([source])
    if len(files) != 1:
        raise UserError(f"{source} holds {len(files)} files. Give one CSV, TSV or xlsx file.")
    sheets = read_sheets(files[0])
    if not sheets:
        raise UserError(f"{files[0].path.name} is empty. It needs a header and some rows.")
    _, header, rows = max(sheets, key=lambda sheet: len(sheet.header) * len(sheet.rows))
    lines = pd.Index([line for line, _ in rows], name="line")
    cells = [[cell.strip() for cell in row] for _, row in rows]
    return pd.DataFrame(cells, index=lines, columns=header, dtype="str")


def parse_number(cell: str) -> float | None:
    """A number with a decimal point or comma, or None. A lone mark is decimal: 1,234 is 1.234."""
    text = "".join(unicodedata.normalize("NFKC", cell).split()).replace("−", "-")
    if NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return None


def parse_integer(cell: str) -> int | None:
    """A whole number, or None. Here 1,234 and 1.234 are both 1234, and 12,0 is 12."""
    text = cell.strip()
    if (grouped := GROUPED.fullmatch(text)) and not text.endswith(".000"):
        text = text.replace(grouped[1], "")
    number = parse_number(text)
    return int(number) if number is not None and number.is_integer() else None


def read_sheets(file: File, has_header: bool = True) -> list[Sheet]:
    """A table file's sheets. Without a header, columns are named `column 1` and so on."""
    if file.is_workbook:
        grids, may_be_ragged = _workbook(file), True
    else:
        separator = _separator(file.head)
        grids, may_be_ragged = {"": _delimited(file, separator)}, separator == "\t"
    sheets = []
    for name, grid in grids.items():
        if rows := [row for row in grid if any(map(str.strip, row[1]))]:
            sheets.append(Sheet(name, *_tidy(rows, has_header, may_be_ragged, file)))
    return sheets


def _workbook(file: File) -> dict[str, list[Row]]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def text(value: object) -> str:
        if isinstance(value, float) and value.is_integer():
            return str(int(value))
        return "" if value is None else unescape(str(value))

    grids = {}
    try:
        for sheet in load_workbook(io.BytesIO(file.data), read_only=True, data_only=True):
            sheet.reset_dimensions()  # writers misstate them, which cuts or pads the rows
            rows = enumerate(sheet.iter_rows(values_only=True), start=1)
            grids[sheet.title] = [
                (line, list(map(text, _within_limit(row, file, line)))) for line, row in rows if row
            ]
    except (OSError, KeyError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{file.path} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from error
    return grids


def _within_limit(cells: list[str], file: File, line: int) -> list[str]:
    if any(cells[MAX_COLUMNS:]):
        raise UserError(
            f"{place(file.path, line)}: a table may have {MAX_COLUMNS:,} columns. "
            "Remove those that are not needed."
        )
    return cells[:MAX_COLUMNS]


def _separator(head: str) -> str:
    """The separator that gives the most rows of one width."""
    csv.field_size_limit(MAX_BYTES)

    def agreement(separator: str) -> int:
        rows = islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), SAMPLE)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    return max(SEPARATORS, key=agreement)


def _delimited(file: File, separator: str) -> list[Row]:
    unquoted = []
    if separator == "\t":  # often written without quoting, so that a quote mark is just text
        unquoted = [(line, text.split("\t")) for line, text in file.lines() if text.strip()]
    spaced = any(
        separator in text and text.count(separator) == text.count(f"{separator} ") > 1
        for text in file.head.splitlines()[:1]
    )
    stream = io.StringIO(file.text, newline="")
    reader = csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=spaced)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cells) and not cells[0].startswith("sep="):
                rows.append((line, _within_limit(cells, file, line)))
            line = reader.line_num + 1
    except csv.Error as error:
        if unquoted:
            return unquoted
        raise UserError(
            f"{place(file.path, line)}: a quote mark opens a cell and does not close it. "
            'Put the whole cell in quotes, and write each quote inside it twice ("").'
        ) from error
    swallowed = len(rows) < len(unquoted) and len({len(cells) for _, cells in unquoted}) == 1
    return unquoted if swallowed else rows


def _filled(cells: list[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if cell.strip()]


def _tidy(
    rows: list[Row], has_header: bool, may_be_ragged: bool, file: File
) -> tuple[list[str], list[Row]]:
    start = _first_full_row(rows)
    names = rows[start][1] if has_header else []
    body = [row for row in rows[start + has_header :] if row[1] != names]
    if len(rows[start][1]) > 2:
        body = _without_notes(body)
    too_wide = [line for line, cells in body if _filled(cells[len(names) :])]
    if has_header and too_wide and not may_be_ragged and len(too_wide) < len(body):
        raise UserError(
            f"{place(file.path, too_wide[0])}: this row has more cells than the header's "
            f"{len(names)}. Put quotes round any cell that holds the separator."
        )
    used = sorted({*_filled(names), *(column for _, cells in body for column in _filled(cells))})

    def picked(cells: list[str]) -> list[str]:
        return [cells[column] if column < len(cells) else "" for column in used]

    header, uses = [], Counter[str]()
    for column, written in zip(used, picked(names), strict=True):
        name = " ".join(written.split()) or f"column {column + 1}"
        uses[name] += 1
        header.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return header, [(line, picked(cells)) for line, cells in body]


def _first_full_row(rows: list[Row]) -> int:
    """Titles above a table are narrower than it."""
    shapes = [_filled(cells) for _, cells in rows[:SAMPLE]]
    wide = [shape for shape in shapes if len(shape) > 1] or shapes
    counts = Counter(column for shape in wide for column in shape)
    usual = [column for column in counts if counts[column] > len(wide) / 2] or list(counts)
    for index, shape in enumerate(shapes):
        reaches = shape[-1] >= max(usual) and len(shape) >= len(usual) / 2
        if reaches or len(shape) >= max(3, 0.6 * len(usual)):
            return index
    return 0


def _without_notes(rows: list[Row]) -> list[Row]:
    """A note is a lone cell that starts with #, or follows a gap under the table."""
    rows = [row for row in rows if not (row[1][0].startswith("#") and len(_filled(row[1])) == 1)]
    end = len(rows)
    while end > 1 and len(_filled(rows[end - 1][1])) == 1:
        end -= 1
    return rows[:end] if end < len(rows) and rows[end][0] > rows[end - 1][0] + 1 else rows
