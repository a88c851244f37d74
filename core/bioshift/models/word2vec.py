"""Read chosen words from a word2vec file, binary or text, without holding the file in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from bioshift.errors import UserError

CHUNK = 1 << 22


def size(path: Path) -> int:
    with _opened(path) as (_, _, vector_size):
        return vector_size


def read(path: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    """The vectors of the wanted words that the file has."""
    keys = {word.encode(): word for word in wanted}
    found, records = {}, 0
    with _opened(path) as (stream, count, vector_size):
        start = stream.tell()
        is_text = _is_numbers(stream.readline(CHUNK).split()[1:], vector_size)
        stream.seek(start)
        for key, data in _lines(stream) if is_text else _records(stream, 4 * vector_size):
            records += 1
            if key in keys:
                values = data.split() if is_text else np.frombuffer(data, "<f4")
                found[keys[key]] = np.array(values, np.float32).reshape(vector_size)
        if records < count:
            raise ValueError(f"it ends after {records:,} of its {count:,} words")
    return found


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, int, int]]:
    try:
        with path.open("rb") as stream:
            count, vector_size = map(int, stream.readline(100).split())
            yield stream, count, vector_size
    except ValueError as error:
        raise UserError(
            f"{path} is not a whole word2vec file ({error}). Its first line must give the number "
            "of words and the vectors' size."
        ) from error


def _is_numbers(fields: list[bytes], size: int) -> bool:
    try:
        return len(list(map(float, fields))) == size
    except ValueError:
        return False


def _lines(stream: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    return (line.partition(b" ")[::2] for line in stream if not line.isspace())


def _records(stream: BinaryIO, size: int) -> Iterator[tuple[bytes, bytes]]:
    rest = b""
    while chunk := stream.read(CHUNK):
        data, at = rest + chunk, 0
        while 0 <= (space := data.find(b" ", at)) < len(data) - size:
            yield data[at:space].lstrip(b"\n"), data[space + 1 : space + 1 + size]
            at = space + 1 + size
        rest = data[at:]
