"""A user's predictions, in the columns that `bioshift predictions` writes, read and checked."""

from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from bioshift.corpora.tables import parse_integer, parse_number, read_table
from bioshift.errors import UserError
from bioshift.studies.study import POOL, StudyPlan

OFFSETS = {
    "relations": ["head_start", "head_end", "tail_start", "tail_end"],
    "entities": ["start", "end"],
}
CELL = ["model", "source", "target", "seed", "fold"]
LABELS = {"1": 1, "true": 1, "related": 1, "0": 0, "false": 0, "unrelated": 0}


def read(given: Path | pd.DataFrame, study: StudyPlan, name: str = "") -> pd.DataFrame:
    """`CELL`, `document`, the offsets, and `type` or `predicted` and `score`. `fold` is -1 in a
    transfer study. The index is each row's place, for messages."""
    design = study.design
    if isinstance(given, Path):
        table = read_table(given).rename(index=lambda line: f"Line {line} of {given.name}")
    else:
        table = given.astype("str").fillna("").set_axis([f"Row {i}" for i in range(len(given))])
    table = table.rename(columns=lambda column: "_".join(str(column).lower().split()))
    default = given.stem if isinstance(given, Path) else "your system"
    table = table.assign(model=name or table.get("model", default), seed=table.get("seed", "0"))
    if len(study.corpora) == 1:
        table["target"] = table.get("target", design.corpora[0])
    label = "type" if design.task == "entities" else "predicted"
    needed = ["target", *["fold"] * (design.kind == "crossval"), "document", *OFFSETS[design.task]]
    needed += [
        "score" if label == "predicted" and label not in table and "score" in table else label
    ]
    if missing := [column for column in needed if column not in table]:
        raise UserError(
            f"The predictions have no column {missing[0]!r}. They need {', '.join(needed)}, as "
            f"`bioshift predictions {study.id} -o FILE.csv` writes them."
        )
    if table.empty:
        raise UserError("The predictions have no rows.")
    table = table.assign(source=table.get("source", table["target"]))
    rows = pd.DataFrame({"document": table["document"], "fold": -1})
    rows["model"] = parsed(table, "model", lambda text: " ".join(text.split()) or None, "a name")
    for column in ("source", "target"):
        rows[column] = named(table, column, [*study.corpora, *[POOL] * design.pooled])
    for column in ("seed", *{"fold"} & set(needed), *OFFSETS[design.task]):
        rows[column] = parsed(table, column, _count, "a whole number from 0").astype("int64")
    if design.task == "entities":
        return rows.assign(type=table["type"])
    if "score" in table:
        rows["score"] = parsed(table, "score", _probability, "a probability from 0 to 1")
    if "predicted" in table:
        rows["predicted"] = parsed(table, "predicted", _label, "0 or 1")
    rows["score"] = rows.get("score", rows.get("predicted")).astype("float32")
    return rows.assign(predicted=rows.get("predicted", rows.score > 0.5).astype("int64"))


def parsed(
    table: pd.DataFrame, column: str, parse: Callable[[str], object], wanted: str
) -> pd.Series:
    values = table[column].map({text: parse(text) for text in table[column].unique()})
    if values.isna().any():
        place = values.index[values.isna()][0]
        raise UserError(f"{place} has {table[column][place]!r} as its {column}. Give {wanted}.")
    return values


def named(table: pd.DataFrame, column: str, names: Iterable[str], wanted: str = "") -> pd.Series:
    """In any letter case, and with or without the apostrophe that keeps a spreadsheet calm."""
    exact = {name: name for name in names}
    folded = {name.casefold(): name for name in exact}

    def find(text: str) -> str | None:
        return exact.get(text) or folded.get(text.strip().removeprefix("'").casefold())

    return parsed(table, column, find, wanted or f"one of {', '.join(exact)}")


def _count(text: str) -> int | None:
    number = parse_integer(text)
    return number if number is not None and 0 <= number < 2**31 else None


def _probability(text: str) -> float | None:
    number = parse_number(text)
    return number if number is not None and 0 <= number <= 1 else None


def _label(text: str) -> int | None:
    return LABELS.get(text.strip().lower().removesuffix(".0"))
