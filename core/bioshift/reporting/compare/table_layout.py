"""Which column of a score table is which, and any layout turned into one row a score."""

import re

import pandas as pd

from bioshift.corpora.tables import parse_number
from bioshift.errors import UserError

# In order of preference, without case, spaces or punctuation.
HEADERS = {
    "corpus": ("corpus", "corpora", "dataset", "datasets", "corpusname", "datasetname", "target"),
    "model": ("model", "models", "modelname", "encoder", "system", "method", "classifier", "lm"),
    "fold": ("fold", "folds", "cvfold", "foldid"),
    "seed": ("seed", "run", "repeat"),
    "domain": ("domain", "textdomain", "text"),
    "parent": ("parent",),
    "seconds": ("seconds", "trainingseconds", "trainseconds"),
    "score": ("f1", "f1score", "fscore", "microf1", "macrof1", "score", "value", "accuracy"),
}
UNNAMED = re.compile(r"column \d+|Unnamed: \d+")
FOLD_HEADER = re.compile(r"(fold|cv)\d+|\d\d?")
ONLY_CORPUS = "the corpus"


def long_form(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Text columns named as in HEADERS, with each row's `line`; and the name of the measure."""
    table = _without_row_numbers(_lowest_header(table))
    if table.empty:
        raise UserError("there is no score in it. It needs a header, then rows of scores.")
    roles = _roles(table)
    others = [header for header in table if header not in roles.values()]
    if "model" in roles and "corpus" not in roles and "score" in roles:
        return _stacked(table, roles).assign(corpus=ONLY_CORPUS), _measure(roles["score"])
    if "model" in roles and "corpus" in roles:
        if (folds := _fold_names(others)) and roles.keys().isdisjoint({"score", "fold"}):
            return _stacked(table, roles, folds, "fold"), "F1"
        if "score" not in roles and len(others) != 1:
            raise UserError(
                f"its header ({', '.join(table)}) does not say which column holds the scores. "
                "Name that one f1 or score."
            )
        roles.setdefault("score", "".join(others))
        return _stacked(table, roles), _measure(roles["score"])
    if "score" in roles or not others:
        raise UserError(
            f"its header ({', '.join(table)}) names no models. Give it the columns corpus, model "
            "and f1, or a first column of corpora and then one column for each model."
        )
    return _wide(table, roles, others), "F1"


def _wide(table: pd.DataFrame, roles: dict[str, str], others: list[str]) -> pd.DataFrame:
    if others[1:] and all(_is_score(name) and not _fold_names(others) for name in others[1:]):
        raise UserError("its first row holds scores. Put a row of model names above it.")
    if "model" not in roles and "corpus" not in roles:
        first = table[others[0]]
        if not first.map(_is_score).any():
            role = _role_by_content(list(first), others[1:])
            roles[role] = others.pop(0)
        elif "fold" not in roles:
            raise UserError("no column names the corpora. Add one, with the header corpus.")
    if unnamed := [header for header in others if UNNAMED.fullmatch(header)]:
        raise UserError(f"{unnamed[0]} has no header. Name it, or remove it.")
    if twice := [h for h in others if h.endswith(" (2)") and h.removesuffix(" (2)") in others]:
        raise UserError(f"two columns are named {twice[0].removesuffix(' (2)')}. Rename one.")
    if "model" in roles:
        roles.pop("domain", None)  # beside models, it is not a corpus's
    across = "corpus" if "model" in roles else "model"
    if folds := _fold_names(others):
        if "model" not in roles:
            raise UserError("its columns are folds, and none names the models. Add one: model.")
        across, others = "fold", folds
    rows = _stacked(table, roles, others, across)
    return rows.assign(corpus=rows.get("corpus", ONLY_CORPUS))


def _fold_names(names: list[str]) -> list[str]:
    folds = [
        name for name in names if FOLD_HEADER.fullmatch(re.sub(r"[\s_-]", "", name.casefold()))
    ]
    counts_up = [re.sub(r"\D", "", name) for name in folds[:2]] in (["0", "1"], ["1", "2"])
    return folds if counts_up or sum(not name.isdigit() for name in folds) > 1 else []


def _role_by_content(names: list[str], headers: list[str]) -> str:
    """What a wide table's first column holds, when its header does not say."""
    if _fold_names(names):
        return "fold"
    if _fold_names(headers):
        return "model"
    down, across = (any("bert" in _bare(name) for name in side) for side in (names, headers))
    return "model" if down and not across else "corpus"


def _stacked(
    table: pd.DataFrame, roles: dict[str, str], scores: list[str] | None = None, kind: str = ""
) -> pd.DataFrame:
    """Rename columns for their roles, and stack those in `scores`, whose headers are of `kind`."""
    scores = scores or [roles["score"]]
    is_note = ((table != "").sum(axis=1) == 1) & (table[scores] == "").all(axis=1)
    rows = pd.DataFrame({role: table[header] for role, header in roles.items()})
    for role in {"corpus", "model"} & set(roles):  # a merged cell stands for those below it
        rows[role] = rows[role].mask(rows[role] == "").ffill()
    rows = rows[~is_note | (len(scores) > 1)]
    for role in {"corpus", "model", "fold"} & set(roles):
        if len(blank := rows.index[(rows[role].fillna("") == "") & ~is_note[rows.index]]):
            raise UserError(f"line {blank[0]} does not name its {role}. Fill that cell in.")
    if kind:
        rows = pd.concat(rows.assign(header=header, score=table[header]) for header in scores)
        rows[kind] = rows["header"]
    return rows.dropna().sort_index(kind="stable").reset_index()


def _bare(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


def _roles(table: pd.DataFrame) -> dict[str, str]:
    headers = {_bare(header): header for header in table}
    found = {role: [headers[n] for n in names if n in headers] for role, names in HEADERS.items()}
    if len(found["score"]) > 1 and _bare(found["score"][0]) != "f1":
        raise UserError(f"{' and '.join(found['score'])} could each be the score. Name one f1.")
    return {role: matches[0] for role, matches in found.items() if matches}


def _measure(header: str) -> str:
    return "F1" if _bare(header) in ("f1", "f1score", "score", "value") else header


def _is_score(cell: str) -> bool:
    return parse_number(cell.removesuffix("%")) is not None


def _lowest_header(table: pd.DataFrame) -> pd.DataFrame:
    """Under a row that groups the columns, as in a paper, the row with their own names."""
    while len(table) > 1 and any(map(UNNAMED.fullmatch, table.columns[1:])):
        below = table.iloc[0]
        if any(cell[:1].isdigit() for cell in below) or not any(below.iloc[1:]):
            break
        headers = [cell or header for header, cell in below.items()]
        if len(set(headers)) < len(headers):
            break
        table = table.iloc[1:].set_axis(headers, axis="columns")
    return table


def _without_row_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """As pandas and R write them, in a first column with no header."""
    is_numbering = UNNAMED.fullmatch(table.columns[0]) and table.iloc[:, 0].str.isdigit().all()
    return table.iloc[:, 1:] if is_numbering else table
