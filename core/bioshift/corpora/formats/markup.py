"""XML and JSON, parsed safely and with errors that name the line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from bioshift.corpora.draft import place
from bioshift.corpora.files import File
from bioshift.errors import UserError

CHUNK = 1 << 20
# What reading a value of the wrong shape raises.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
SPACE = re.compile(r"[\s,\ufeff]*")


def xml_documents(file: File) -> Iterator[Any]:
    """Each `document` element in turn. No DTD or outside entity is ever loaded."""
    parser = etree.XMLPullParser(
        tag="{*}document",
        encoding="utf-8",
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
    )
    text = file.text
    try:
        for start in range(text.index("<") if "<" in text else 0, len(text), CHUNK):
            parser.feed(text[start : start + CHUNK].encode())
            for _, element in parser.read_events():
                yield element
                element.clear()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"{place(file.path, error.lineno)}: the XML cannot be read ({error.msg}). Mend that "
            "line. Outside entities are never loaded, and elements may nest 256 deep."
        ) from error


def _number(written: str) -> float:
    """Data frames write the id 12 as 12.0."""
    number = float(written)
    return int(number) if number.is_integer() else number


def json_values(file: File) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its first line: one for JSON, many for JSON lines."""
    text, decoder = file.text, json.JSONDecoder(strict=False, parse_float=_number)
    position, counted, line = 0, 0, 1
    while (gap := SPACE.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            value, position = decoder.raw_decode(text, counted)
        except RecursionError:
            raise UserError(
                f"{place(file.path, line)}: the JSON nests too deeply to be a corpus."
            ) from None
        except ValueError as error:
            raise UserError(
                f"{place(file.path, line)}: the JSON cannot be read ({error}). Mend it there."
            ) from error
        yield line, value
