"""A pack's tables as JSON columns. Only the columns named here are written, or accepted."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import pandas as pd
from msgspec import Meta

from bioshift.corpora.model import POOL
from bioshift.scoring.results import PLACE, About, Results
from bioshift.studies.kinds import KINDS
from bioshift.tasks import TASKS
from bioshift.tasks.inspector import CORRECT, MISTAKES, NOT_SCORED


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
FACTS = {float: SCORE, int: AMOUNT, str: TEXT, bool: ColumnType(bool | None)}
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
    | dict.fromkeys(("documents", "groups", "dropped", "seen"), COUNT),
    "overlaps": {"source": TEXT, "target": TEXT, "shared": COUNT, "share": SCORE, "dropped": COUNT},
    "intervals": dict.fromkeys([*PLACE, "score"], TEXT) | ENDS,
    "gaps": {"model": TEXT, "against": TEXT} | ENDS,
    "points": dict.fromkeys([*PLACE, "neighbour"], TEXT)
    | {"method": _one_of("tsne", "umap"), "x": COORDINATE, "y": COORDINATE},
    "confusions": KEYS | {"gold": TEXT, "predicted": TEXT, "count": COUNT},
    "duels": dict.fromkeys(("metric", "model", "against", "corpus"), TEXT)
    | {"groups": COUNT, "seeds": COUNT, "difference": _number(-1, 1), **ENDS, "p": SCORE},
}
PASSAGES = {
    "text": ColumnType(Annotated[tuple[str, ...], Meta(min_length=1, max_length=5)], "object")
}
RENAMED = {"related_f1": "positive_f1"}  # since format 1
UNIQUE = {
    "cells": [*PLACE, "seed", "fold"],
    "classes": [*PLACE, "seed", "fold", "label", "shared"],
    "targets": ["target", "fold"],
    "intervals": [*PLACE, "score"],
    "gaps": ["model", "against"],
    "confusions": [*PLACE, "seed", "fold", "gold", "predicted"],
    "duels": ["metric", "model", "against", "corpus"],
}


def _columns(about: About, name: str) -> dict[str, ColumnType]:
    scorer, columns = TASKS[about.design.task].scorer, dict(COLUMNS[name])
    if name == "cells":
        columns |= dict.fromkeys(scorer.metrics, SCORE)
        columns |= {fact: FACTS[kind] for fact, kind in scorer.facts.items()}
        columns |= {key: COUNT for key in KINDS[about.design.kind].keys if key not in columns}
    elif name == "targets":
        columns |= {fact: FACTS[kind] for fact, kind in scorer.target_facts.items()}
    elif name == "points":
        inspector = TASKS[about.design.task].inspector
        columns["label"] = _one_of(*(inspector.labels if inspector else ()), NOT_SCORED)
        columns["outcome"] = _one_of(CORRECT, *MISTAKES, NOT_SCORED)
        columns |= PASSAGES if about.has_text else {}
    return columns


def encode(results: Results, name: str) -> bytes:
    columns = _columns(results.about, name)
    table = getattr(results, name).reindex(columns=list(columns))
    if name == "points":  # finer than a pixel, and a third of the size
        table = table.astype({"x": float, "y": float}).round(2)
    return msgspec.json.encode(table.astype(object).where(table.notna(), None).to_dict("list"))


def decode(data: bytes, name: str, about: About) -> pd.DataFrame:
    """One table of a pack. Raises ValueError for a wrong column or a value of the wrong kind."""
    columns = _columns(about, name)
    lists: Any = list
    shape = [(column, lists[kind.value]) for column, kind in columns.items()]
    found = msgspec.json.decode(
        data, type=msgspec.defstruct(name, shape, forbid_unknown_fields=True)
    )
    values = msgspec.structs.asdict(found)
    if len(set(map(len, values.values()))) > 1:
        raise ValueError(f"the columns of {name} differ in length")
    return pd.DataFrame({c: pd.Series(values[c], dtype=kind.dtype) for c, kind in columns.items()})


def from_format_1(data: bytes, name: str, about: About) -> bytes:
    """A table of that format as this one would hold it. `data` is empty if it had no such table."""
    table = msgspec.json.decode(data or b"{}", type=dict[str, list[Any]])
    rows, scorer = len(next(iter(table.values()), ())), TASKS[about.design.task].scorer
    if not data:
        table = {column: [] for column in COLUMNS[name]}
    elif name == "cells":
        table = {RENAMED.get(column, column): values for column, values in table.items()}
        table |= {k: [None] * rows for k, metric in scorer.metrics.items() if metric.needs_entities}
    elif name == "intervals" and "score" in table:
        table["score"] = [RENAMED.get(str(score), score) for score in table["score"]]
    elif name == "targets":
        table["seen"] = [0] * rows
    return msgspec.json.encode(table)


def check(results: Results) -> None:
    """Raises ValueError unless the tables agree with each other and with the design."""
    about = results.about
    models, corpora = {*about.design.models, about.baseline}, set(about.corpora)
    known = {"model": models, "against": {*models, ""}, "target": corpora, "neighbour": corpora}
    known["source"] = corpora | {POOL} if about.design.pooled else corpora
    known["corpus"] = corpora | {""}
    for name in COLUMNS:
        table = getattr(results, name)
        for column in known.keys() & set(table):
            if not table[column].isin(known[column]).all():
                raise ValueError(f"a {column} in {name} is not one of the study's")
        if name in UNIQUE and table.filter([*UNIQUE[name], "labelled"]).duplicated().any():
            raise ValueError(f"a row of {name} is there twice")
    if results.cells.f1.isna().all():
        raise ValueError("it holds no score")
