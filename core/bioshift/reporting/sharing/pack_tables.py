"""A bundle's tables as JSON columns. Only the columns named here are written, or accepted."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import pandas as pd
from msgspec import Meta

from bioshift.scoring.measures import SCORES
from bioshift.scoring.results import PLACE, Results
from bioshift.studies.study import POOL


class ColumnType(NamedTuple):
    value: Any
    dtype: str | None = None  # None leaves it to pandas, since a missing value changes it


def _number(least: float, most: float) -> ColumnType:
    return ColumnType(Annotated[float, Meta(ge=least, le=most)] | None, "float64")


def _one_of(*words: str) -> ColumnType:
    return ColumnType(Literal[words], "str")


_Whole = Annotated[int, Meta(ge=0, le=10**12)]
TEXT, FLAG = ColumnType(Annotated[str, Meta(max_length=10_000)], "str"), ColumnType(bool, "bool")
COUNT, FOLD = ColumnType(_Whole, "int64"), ColumnType(_Whole | None, "Int64")
SCORE, AMOUNT = _number(0, 1), _number(0, 1e12)
COORDINATE = ColumnType(Annotated[float, Meta(ge=-1e6, le=1e6)], "float64")
KEYS = dict.fromkeys(PLACE, TEXT) | {"seed": COUNT, "fold": FOLD, "baseline": FLAG}
ENDS = dict.fromkeys(("low", "high"), _number(-1000, 1000))  # two seeds can give a vast interval
COLUMNS: dict[str, dict[str, ColumnType]] = {
    "cells": KEYS
    | {"f1": SCORE, "reason": TEXT, "documents": COUNT, "dropped": COUNT, "own_f1": SCORE}
    | {"distance": AMOUNT, "seconds": AMOUNT, "one_class": TEXT},
    "classes": KEYS
    | {"label": TEXT, "shared": FLAG, "precision": SCORE, "recall": SCORE, "f1": SCORE}
    | {"support": AMOUNT},
    "targets": {"target": TEXT, "fold": FOLD}
    | dict.fromkeys(("documents", "groups", "dropped"), COUNT),
    "overlaps": {"source": TEXT, "target": TEXT, "shared": COUNT, "share": SCORE, "dropped": COUNT},
    "intervals": dict.fromkeys([*PLACE, "score"], TEXT) | ENDS,
    "gaps": {"model": TEXT, "against": TEXT} | ENDS,
    "points": dict.fromkeys([*PLACE, "neighbour"], TEXT)
    | {"method": _one_of("tsne", "umap"), "x": COORDINATE, "y": COORDINATE}
    | {"label": _one_of("related", "unrelated", "has a mention", "no mention", "not scored")}
    | {"outcome": _one_of("correct", "missed", "false alarm", "not scored")},
}
TASK_COLUMNS: dict[tuple[str, str], dict[str, ColumnType]] = {
    ("cells", "relations"): dict.fromkeys(SCORES["relations"], SCORE),
    ("cells", "entities"): dict.fromkeys(SCORES["entities"], SCORE)
    | dict.fromkeys(("mentions", "unseen", "inexpressible"), AMOUNT)
    | {"types": TEXT},
    ("targets", "relations"): {"always_unrelated": SCORE, "guessing": SCORE}
    | dict.fromkeys(("related", "unrelated", "annotated", "left_out"), AMOUNT)
    | {"by_concept": ColumnType(bool | None)},
}
PASSAGES = {
    "text": ColumnType(Annotated[tuple[str, ...], Meta(min_length=1, max_length=5)], "object")
}
UNIQUE = {
    "cells": [*PLACE, "seed", "fold"],
    "classes": [*PLACE, "seed", "fold", "label", "shared"],
    "targets": ["target", "fold"],
    "intervals": [*PLACE, "score"],
    "gaps": ["model", "against"],
}


def _columns(name: str, task: str, with_text: bool, study_kind: str) -> dict[str, ColumnType]:
    sizes = {"labelled": COUNT} if (name, study_kind) == ("cells", "curve") else {}
    passages = PASSAGES if with_text and name == "points" else {}
    return COLUMNS[name] | TASK_COLUMNS.get((name, task), {}) | sizes | passages


def encode(results: Results, name: str) -> bytes:
    columns = _columns(name, results.task, results.about.has_text, results.about.design.kind)
    table = getattr(results, name).reindex(columns=list(columns))
    if name == "points":  # finer than a pixel, and a third of the size
        table = table.astype({"x": float, "y": float}).round(2)
    return msgspec.json.encode(table.astype(object).where(table.notna(), None).to_dict("list"))


def decode(data: bytes, name: str, task: str, with_text: bool, study_kind: str) -> pd.DataFrame:
    """Raises ValueError for a missing or unknown column, or a value of the wrong kind."""
    columns = _columns(name, task, with_text, study_kind)
    lists: Any = list
    shape = [(column, lists[kind.value]) for column, kind in columns.items()]
    found = msgspec.json.decode(
        data, type=msgspec.defstruct(name, shape, forbid_unknown_fields=True)
    )
    values = msgspec.structs.asdict(found)
    if len(set(map(len, values.values()))) > 1:
        raise ValueError(f"the columns of {name} differ in length")
    return pd.DataFrame({c: pd.Series(values[c], dtype=kind.dtype) for c, kind in columns.items()})


def check(results: Results) -> None:
    """Raises ValueError unless the tables agree with each other and with the design."""
    about = results.about
    models, corpora = {*about.design.models, about.baseline}, set(about.corpora)
    known = {"model": models, "against": {*models, ""}, "target": corpora, "neighbour": corpora}
    known["source"] = corpora | {POOL} if about.design.pooled else corpora
    for name in COLUMNS:
        table = getattr(results, name)
        for column in known.keys() & set(table):
            if not table[column].isin(known[column]).all():
                raise ValueError(f"a {column} in {name} is not one of the study's")
        if name in UNIQUE and table.filter([*UNIQUE[name], "labelled"]).duplicated().any():
            raise ValueError(f"a row of {name} is there twice")
    if results.cells.f1.isna().all():
        raise ValueError("it holds no score")
