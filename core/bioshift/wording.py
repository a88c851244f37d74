"""Numbers and names as sentences and tables spell them."""

import math
from collections.abc import Iterable, Sequence

NOTHING = "–"
MOST_NAMED = 8


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 cell" or "1,200 cells"."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def plural(noun: str) -> str:
    return {"corpus": "corpora", "study": "studies"}.get(noun, f"{noun}s")


def sentences(*parts: object) -> str:
    """Joins those parts that are not empty, None or False."""
    return " ".join(str(part) for part in parts if part)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Iterable[str], last: str = "and") -> str:
    """Names as "a, b and c". A long list ends in the number of the rest."""
    names = list(names)
    if len(names) > MOST_NAMED + 1:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED} more"]
    return all_listed(names, last)


def all_listed(names: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def percent(fraction: float) -> str:
    return f"{100 * fraction + 1e-9:.1f}"  # so that 81.05 rounds up, as in print


def signed(value: float, decimals: int = 1) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def points(difference: float) -> str:
    """The size of a difference between two fractions."""
    return f"{percent(abs(difference))} points"


def versus(difference: float) -> str:
    return f"{points(difference)} {'below' if difference < 0 else 'above'}"


def interval(low: float, high: float) -> str:
    """The 95% interval of a difference between fractions, in points; "" if there is none."""
    return "" if math.isnan(low) else f"95% interval {signed(100 * low)} to {signed(100 * high)}"


def signed_points(difference: float) -> str:
    """A difference of two fractions, in signed percentage points."""
    if math.isnan(difference):
        return NOTHING
    return f"{100 * difference:+.2f}".replace("-", "−") if difference else "0.00"


def interval_text(low: float, high: float, confidence: float) -> str:
    """An interval in points, with its confidence wherever that falls short of 95%."""
    if math.isnan(low):
        return NOTHING
    shortfall = f" ({confidence:.0%})" if confidence < 0.95 else ""
    return f"{signed_points(low)} to {signed_points(high)}{shortfall}"


def margin_text(margin: float) -> str:
    size = f"{100 * margin:g}"
    return f"±{size} point{'' if size == '1' else 's'}"


def p_text(p: float) -> str:
    if math.isnan(p):
        return NOTHING
    return "< 0.0001" if p < 0.0001 else f"{p:.4f}"


def p_clause(p: float) -> str:
    text = p_text(p)
    return f"p {text}" if text.startswith("<") else f"p = {text.replace('1.0000', '1')}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.2g} s" if seconds >= 0.1 else "under 0.1 s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def abridged(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"


def task_name(name: str) -> str:
    return name.replace("-", " ").capitalize()
