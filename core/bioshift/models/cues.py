"""What a document shows of two concepts beyond the words that are read, as hashed features."""

import zlib
from collections.abc import Iterable

import numpy as np
import pandas as pd

from bioshift.tasks.relations.pairing import ROLES

CUE_SLOTS = 2**14


def cue_numbers(table: pd.DataFrame) -> np.ndarray:
    """Example x cue, each below `CUE_SLOTS`. A table with no cues gives no columns.

    Each cue counts twice: by itself, which carries to another corpus, and with the mentions' types.
    """
    types = {f"{role}_": table[f"{role}_type"].str.lower() for role in ROLES}
    head, tail = types.values()
    types[""] = (head + " " + tail).where(head <= tail, tail + " " + head)
    columns = [np.zeros((len(table), 0), np.int64)]
    for column in table.filter(like="cue_"):
        role, _, name = column.partition("cue_")
        plain = f"{bool(role)} {name} " + table[column].astype("str")
        for texts in (plain, plain + " " + types[role]):
            codes, distinct = texts.factorize()
            columns.append(hashes(distinct)[codes, None] % CUE_SLOTS)
    return np.hstack(columns)


def hashes(strings: Iterable[str]) -> np.ndarray:
    """Features are hashed, so that a model holds no word of its corpus."""
    return np.fromiter((zlib.crc32(string.encode()) for string in strings), np.int64)
