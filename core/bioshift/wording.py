"""Numbers and names as a comparison's sentences and tables spell them."""

import math
from collections.abc import Sequence

NOTHING = "–"
MOST_NAMED = 8


def counted(number: int, noun: str) -> str:
    plural = "corpora" if noun == "corpus" else f"{noun}s"
    return f"{number} {noun if number == 1 else plural}"


def listed(names: Sequence[str], last: str = "and") -> str:
    if len(names) > MOST_NAMED + 1:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def points(difference: float) -> str:
    """A difference of two fractions, in signed percentage points."""
    if math.isnan(difference):
        return NOTHING
    return f"{100 * difference:+.2f}".replace("-", "−") if difference else "0.00"


def interval_text(low: float, high: float, confidence: float) -> str:
    """An interval in points, with its confidence wherever that falls short of 95%."""
    if math.isnan(low):
        return NOTHING
    shortfall = f" ({confidence:.0%})" if confidence < 0.95 else ""
    return f"{points(low)} to {points(high)}{shortfall}"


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
