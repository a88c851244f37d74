"""A finding, and how its sentences spell scores."""

import math
from typing import NamedTuple


class Finding(NamedTuple):
    sentence: str
    detail: str = ""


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
    """Of a difference; "" if there is none."""
    return "" if math.isnan(low) else f"95% interval {signed(100 * low)} to {signed(100 * high)}"


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
