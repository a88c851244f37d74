"""Score tables from elsewhere, wide or long, in percent or as fractions."""

import re
from pathlib import Path

import pandas as pd

from bioshift.corpora.files import File
from bioshift.corpora.tables import parse_number, read_table
from bioshift.errors import UserError
from bioshift.reporting.compare.table_layout import long_form
from bioshift.stats.scores import Scores
from bioshift.wording import listed

MAX_BYTES = 20 << 20
NO_SCORE = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "failed"}
SUMMARY = re.compile(
    r"((macro|micro|overall)[ -]?)?(mean|average|avg\.?|median|total|overall|rank|std|sd)"
    r"( (rank|f1|score))?",
    re.IGNORECASE,
)
# A score, perhaps in bold or starred, then perhaps its spread: **85.2%** ± 0.4, or 85.2 (0.4)
SCORE = re.compile(r"[*\s]*(?P<number>[^%*†‡±(]+?)\s*(?P<percent>%?)[*†‡\s]*((±|\+/?-|\().*)?")
LONGEST_SCORE = 60


def read_scores(source: Path | File) -> Scores:
    """The scores in a CSV, TSV or xlsx file. Raises `UserError` if its layout is unclear."""
    size = len(source.data) if isinstance(source, File) else source.stat().st_size
    name = source.path.name if isinstance(source, File) else source.name
    if size > MAX_BYTES:
        raise UserError(f"{name} is over 20 MB, too large for a table of scores. Check the file.")
    table = read_table(source)
    try:
        return _scores(*long_form(table))
    except UserError as error:
        raise UserError(f"{name}: {error}") from error


def _scores(rows: pd.DataFrame, measure: str) -> Scores:
    remarks = []
    for column in {"corpus", "model", "fold", "seed", "domain"} & set(rows):
        rows[column] = _one_spelling(rows[column])
    keys = [column for column in ("corpus", "model", "fold", "seed") if column in rows]
    is_summary = rows[keys].apply(lambda names: names.str.fullmatch(SUMMARY))
    if summaries := list(rows[keys].where(is_summary).stack().dropna().unique()):
        remarks.append(f"Left out as summing up the other scores: {listed(summaries)}.")
    rows = rows[~is_summary.any(axis=1)]
    if "header" in rows:
        rows = _without_text_columns(rows, remarks)
    rows = rows.assign(f1=_fractions(rows, remarks))
    if rows["f1"].isna().all():
        raise UserError("there is no score in it. It needs a header, then rows of scores.")
    _refuse_repeats(rows, keys)
    if "seconds" in rows:
        rows["seconds"] = [_seconds(*cell) for cell in zip(rows.line, rows.seconds, strict=True)]
    domains, parents = _facts(rows, "corpus", "domain"), _facts(rows, "model", "parent")
    spelling = {model.casefold(): model for model in rows["model"].unique()}
    return Scores(
        rows.filter([*keys, "f1", "seconds"]).reset_index(drop=True),
        measure,
        corpus_domains={corpus: domain.lower() for corpus, domain in domains.items()},
        parents={child: spelling.get(name.casefold(), name) for child, name in parents.items()},
        remarks=tuple(remarks),
    )


def _without_text_columns(rows: pd.DataFrame, remarks: list[str]) -> pd.DataFrame:
    """A wide table's column with words and not one digit holds notes."""
    headers, cells = rows["header"], rows["score"]
    has_digits = cells.str.contains(r"\d").groupby(headers).transform("any")
    has_words = (~cells.str.casefold().isin(NO_SCORE)).groupby(headers).transform("any")
    is_text = has_words & ~has_digits
    if is_text.any():
        remarks.append(f"Left out as text, not scores: {listed(list(headers[is_text].unique()))}.")
    return rows[~is_text]


def _one_spelling(names: pd.Series) -> pd.Series:
    """`BERT`, `bert.` and `**bert**` are one model, spelled as it first appears."""
    tidy = (
        names.str.replace(r"[\x00-\x1f]", " ", regex=True)
        .str.split()
        .str.join(" ")
        .str.normalize("NFC")
    )
    return tidy.groupby(tidy.str.normalize("NFKC").str.casefold().str.strip("*.")).transform(
        "first"
    )


def _fractions(rows: pd.DataFrame, remarks: list[str]) -> pd.Series:
    parsed = [_score(*cell) for cell in zip(rows["line"], rows["score"], strict=True)]
    cells = pd.DataFrame(parsed, rows.index, ["value", "marked"])
    values, bare = cells["value"], cells["value"].where(~cells["marked"].astype(bool))
    if not (bare > 1).any():
        return bare.fillna(values / 100)
    for column in ("model", "corpus"):
        highest = bare.groupby(rows[column], sort=False).max()
        if small := list(highest.index[(highest > 0) & (highest <= 1)]):
            raise UserError(
                f"the scores of {listed(small)} look like fractions, and the others like "
                f"percentages (line {rows['line'][bare.idxmax()]} has {bare.max():g}). Use one "
                "scale, or write % after the percentages."
            )
    if len(doubtful := rows[(bare > 0) & (bare <= 1)]):
        lines = listed([str(line) for line in doubtful["line"].unique()])
        remarks.append(f"The table is in percent, so scores of 1 or less are too: line {lines}.")
    return values / 100


def _score(line: int, cell: str) -> tuple[float, bool]:
    """The number in a cell, and whether it has a percent sign."""
    if cell.casefold() in NO_SCORE:
        return float("nan"), False
    match = SCORE.fullmatch(cell) if len(cell) <= LONGEST_SCORE else None
    value = parse_number(match["number"]) if match else None
    if match is None or value is None or not 0 <= value <= 100:
        raise UserError(
            f"line {line} has {cell[:LONGEST_SCORE]!r} where a score should be. Write a fraction "
            "(0.852) or a percentage (85.2), or leave the cell empty."
        )
    return value, bool(match["percent"])


def _seconds(line: int, cell: str) -> float:
    value = float("nan") if cell.casefold() in NO_SCORE else parse_number(cell)
    if value is None or value < 0 or value == float("inf"):
        raise UserError(f"line {line} has {cell!r} as a training time. Write a number of seconds.")
    return value


def _refuse_repeats(rows: pd.DataFrame, keys: list[str]) -> None:
    if len(repeats := rows[rows.duplicated(keys)]):
        again = repeats.iloc[0]
        first = rows["line"][(rows[keys] == again[keys]).all(axis=1)].iloc[0]
        raise UserError(
            f"line {again['line']} gives {again['model']} a second score on {again['corpus']}; "
            f"the first is on line {first}. Remove one, or tell them apart in a column named "
            "fold or seed."
        )


def _facts(rows: pd.DataFrame, subject: str, fact: str) -> dict[str, str]:
    if fact not in rows:
        return {}
    stated = rows[~rows[fact].str.casefold().isin(NO_SCORE)].drop_duplicates([subject, fact])
    if len(clashes := stated[stated.duplicated(subject)]):
        clash = clashes.iloc[0]
        raise UserError(
            f"line {clash['line']} gives {clash[subject]} a second {fact}, {clash[fact]}. "
            f"Each {subject} can have only one."
        )
    return dict(zip(stated[subject], stated[fact], strict=True))
