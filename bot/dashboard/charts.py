"""The geometry of the overview's charts, in percent of their width and height."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Bar(NamedTuple):
    series: str
    day: int
    top: float
    height: float


class Point(NamedTuple):
    day: int
    top: float


def ceiling(largest: int) -> int:
    """A round number, no smaller, whose half is whole too."""
    step: int = 10 ** (len(str(largest)) - 1)
    return next(size * step // 10 for size in (10, 12, 16, 20, 30, 40, 60, 80, 100) if _fits(size * step, largest))


def stacked(series: Mapping[str, Sequence[int]]) -> tuple[list[Bar], int]:
    """A bar for each day and series, and the count at the top of the chart."""
    days = list(zip(*series.values(), strict=True))
    top = ceiling(max(map(sum, days), default=0))
    bars = []
    for day, counts in enumerate(days):
        below = 0
        for name, count in zip(series, counts, strict=True):
            below += count
            bars += [Bar(name, day, 100 - 100 * below / top, 100 * count / top)] if count else []
    return bars, top


def shares(pairs: Sequence[tuple[int, int]]) -> list[Point]:
    """A point for each day's part and whole. A day with no whole has none."""
    return [Point(day, 100 - 100 * min(part / whole, 1)) for day, (part, whole) in enumerate(pairs) if whole]


def _fits(tenths: int, largest: int) -> bool:
    return tenths % 20 == 0 and tenths >= 10 * largest
