"""Which column of a table plays which role: as the user says, else by its name or its content."""

import re
from itertools import pairwise
from statistics import mean

from bioshift.corpora.files import File
from bioshift.corpora.tables import SAMPLE, Sheet, parse_integer, read_sheets
from bioshift.errors import UserError

# role: (what it holds, the usual names of its column with the likeliest first)
ROLES = {
    "id": ("Document id", "(doc|document|note|tweet|post|text|report|article)id pmid id doc "
           "document file filename (sentence|sent)id"),
    "text": ("Text", "text (doc|document|note|tweet|post|full|sentence|report)text sentence "
             "tweet note example abstract post body content context document passage review"),
    "start": ("Mention start", "(mention|entity|span|char|offset)?(start|begin)"
              "(offset|char|index|idx|pos|position)? from offset"),
    "end": ("Mention end", "(mention|entity|span|char|offset)?(end|stop)"
            "(offset|char|index|idx|pos|position)? to"),
    "mention": ("Mention text", "(mention|entity|span|covered)text mention span extraction term "
                "phrase surface entity text"),
    "label": ("Mention type", "(entity|mention|span)(type|label) label type category class tag "
              "kind entity"),
    "concept": ("Concept id", "conceptid cui mesh meshid"),
    "spans": ("List of spans", "spans entities labels annotations"),
    **{
        f"{end}{role}": (f"{title} mention {holds}", f"({prefixes})({names})")
        for end, title, prefixes in (
            ("head", "First", "head|e1|entity1|arg1|subject|subj"),
            ("tail", "Second", "tail|child|e2|entity2|arg2|object|obj"),
        )
        for role, holds, names in (
            ("_start", "start", "start|begin"),
            ("_end", "end", "end"),
            ("", "text", "|text|mention"),
            ("_label", "type", "type|label"),
        )
    },
    "relation": ("Relation", "relation(type|label)? rel related gold"),
    "split": ("Split", "split set subset partition"),
    "group": ("Group", "group(id)? patient(id)? mrn"),
}  # fmt: skip
CONSTANT = "="  # `label==Drug` gives every row the same value
Mapping = dict[str, str]


def sheets_of(file: File, chosen: Mapping) -> list[Sheet]:
    """The file's tables. Their first row is a header unless it looks like data."""
    wanted = {_plain(column) for column in chosen.values()}
    sheets = []
    for sheet in read_sheets(file):
        names = [_plain(name) for name in sheet.header if not re.fullmatch(r"column \d+", name)]
        is_known = any(name in wanted or _is_usual(name) for name in names)
        above_numbers = any(map(_is_number, sheet.rows[0][1])) if sheet.rows else False
        if any(map(_is_number, sheet.header)) or not (is_known or above_numbers or _short(sheet)):
            sheet = next(bare for bare in read_sheets(file, False) if bare.name == sheet.name)
        sheets.append(sheet)
    return sheets


def chosen_for(file: File, chosen: Mapping) -> Mapping:
    """A role written `FILE:ROLE` holds for that file alone."""
    scoped = [(*key.rpartition(":")[::2], column) for key, column in chosen.items()]
    return {role: column for name, role, column in sorted(scoped) if name in ("", file.path.name)}


def map_columns(sheet: Sheet, chosen: Mapping) -> Mapping:
    """Role -> column. The user's choices come first, and an empty one turns a guess off."""
    if unknown := sorted(chosen.keys() - ROLES.keys()):
        raise UserError(f"A column cannot be {unknown[0]!r}. The roles are: {', '.join(ROLES)}.")
    mapping = {role: found for role, name in chosen.items() if (found := resolve(sheet, name))}
    sample = {
        name: [cells[index] for _, cells in sheet.rows[:SAMPLE]]
        for index, name in enumerate(sheet.header)
    }
    free = {name: cells for name, cells in sample.items() if name not in mapping.values()}
    headless = all(name.startswith("column ") for name in sheet.header)
    guessed = _by_content(sample) if headless else _by_name(free, set(mapping))
    kept = {role: name for role, name in guessed.items() if name in free and chosen.get(role) != ""}
    return kept | mapping


def resolve(sheet: Sheet, name: str) -> str | None:
    """The column that a user means by a name in any case, or by a number from 1."""
    if name.startswith(CONSTANT) or name in sheet.header:
        return name
    if found := [column for column in sheet.header if name and _plain(column) == _plain(name)]:
        return found[0]
    if name.isdecimal() and 0 < int(name) <= len(sheet.header):
        return sheet.header[int(name) - 1]
    return None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def _is_usual(name: str) -> bool:
    return any(re.fullmatch(names.replace(" ", "|"), name) for _, names in ROLES.values())


def _is_number(cell: str) -> bool:
    return parse_integer(cell) is not None


def _short(sheet: Sheet) -> bool:
    return all(len(name.split()) <= 2 and not re.search(r"\d", name) for name in sheet.header)


def _length(cells: list[str]) -> float:
    return mean([len(cell) for cell in cells if cell.strip()] or [0])


def _by_name(sample: dict[str, list[str]], settled: set[str]) -> Mapping:
    def named(role: str) -> list[str]:
        return [
            name
            for pattern in ROLES[role][1].split()
            for name in sample
            if re.fullmatch(pattern, _plain(name)) and name not in mapping.values()
        ]

    mapping: Mapping = {}
    for role in ("start", "end", "text", *ROLES):
        found = [] if role in settled or role in mapping else named(role)
        quotes = [name for name in found if _quotes(sample, mapping, name)]
        if role == "text":  # "text" may also be the mention's, and "document" an id
            found = [name for name in found if name not in quotes or len(found) > 1]
            found = [
                name for name in found if _plain(name) != "document" or " " in "".join(sample[name])
            ]
            found.sort(key=lambda name: -_length(sample[name]))
        elif role == "mention" and "start" in mapping:  # and "entity" a type
            found = [name for name in found if name in quotes or _plain(name) != "entity"]
        elif role == "spans":
            found = [name for name in found if "[" in "".join(sample[name])]
        if found:
            mapping[role] = found[0]
    return mapping


def _quotes(sample: dict[str, list[str]], mapping: Mapping, name: str) -> bool:
    """Whether the column's cells are about as long as the spans."""
    if not {"start", "end"} <= mapping.keys():
        return False
    rows = zip(sample[mapping["start"]], sample[mapping["end"]], sample[name], strict=True)
    excess = [
        last - first - len(cell.strip())
        for start, end, cell in rows
        if (first := parse_integer(start)) is not None and (last := parse_integer(end)) is not None
    ]
    return sum(extra in (0, -1) for extra in excess) > len(excess) / 2


def _by_content(sample: dict[str, list[str]]) -> Mapping:
    """For a table with no header: an id first, then two offsets side by side, a quote, a type."""
    rest = list(sample)[1:]
    mapping = {"id": next(iter(sample))} if rest else {}
    numbers = {name: [parse_integer(cell) for cell in sample[name]] for name in rest}
    for start, end in pairwise(rest):
        spans = [
            pair for pair in zip(numbers[start], numbers[end], strict=True) if None not in pair
        ]
        if spans and all(0 <= (last or 0) - (first or 0) < 1000 for first, last in spans):
            mapping |= {"start": start, "end": end}
            break
    words = [name for name in rest if not any(numbers[name]) and name not in mapping.values()]
    if quotes := [name for name in words if _quotes(sample, mapping, name)]:
        mapping["mention"] = max(quotes, key=lambda name: len(set(sample[name])))
        words.remove(mapping["mention"])
    furthest = mean([end for end in numbers.get(mapping.get("end", ""), []) if end] or [0])
    if (
        words
        and _length(sample[longest := max(words, key=lambda n: _length(sample[n]))]) >= furthest
    ):
        mapping["text"] = longest
        words.remove(longest)
    if words and "start" in mapping:
        mapping["label"] = min(words, key=lambda name: len(set(sample[name])))
    return mapping
