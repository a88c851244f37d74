"""A user's predictions, in the columns that `bioshift predictions` writes, read and checked."""

from pathlib import Path

import pandas as pd

from bioshift.corpora.model import POOL
from bioshift.corpora.tables import parse_integer, read_table
from bioshift.errors import UserError
from bioshift.studies.study import StudyPlan
from bioshift.tasks.external import ExternalFormat, named, parsed

CELL = ["model", "source", "target", "seed", "fold"]


def read(
    source: Path | pd.DataFrame, study: StudyPlan, form: ExternalFormat, name: str = ""
) -> pd.DataFrame:
    """`CELL`, `document`, and the task's offsets and answers. Without folds, `fold` is -1.

    The index is each row's place, for messages.
    """
    design = study.design
    if isinstance(source, Path):
        table = read_table(source).rename(index=lambda line: f"Line {line} of {source.name}")
    else:
        table = source.astype("str").fillna("").set_axis([f"Row {i}" for i in range(len(source))])
    table = table.rename(columns=lambda column: "_".join(str(column).lower().split()))
    default = source.stem if isinstance(source, Path) else "your system"
    table = table.assign(model=name or table.get("model", default), seed=table.get("seed", "0"))
    if len(study.corpora) == 1:
        table["target"] = table.get("target", design.corpora[0])
    needed = [
        "target",
        *study.kind.keys,
        "document",
        *form.offsets,
        *form.names,
        form.answer_column(table),
    ]
    if missing := [column for column in needed if column not in table]:
        raise UserError(
            f"The predictions have no column {missing[0]!r}. They need {', '.join(needed)}, as "
            f"`bioshift predictions {study.id} -o FILE.csv` writes them."
        )
    if table.empty:
        raise UserError("The predictions have no rows.")
    table = table.assign(source=table.get("source", table["target"]))
    rows = pd.DataFrame(table[["document", *form.names]]).assign(fold=-1)
    rows["model"] = parsed(table, "model", lambda text: " ".join(text.split()) or None, "a name")
    for column in ("source", "target"):
        rows[column] = named(table, column, [*study.corpora, *[POOL] * design.pooled])
    for column in ("seed", *study.kind.keys, *form.offsets):
        rows[column] = parsed(table, column, _count, "a whole number from 0").astype("int64")
    return rows.assign(**form.answers(table))


def _count(text: str) -> int | None:
    number = parse_integer(text)
    return number if number is not None and 0 <= number < 2**31 else None
