"""The numbers behind the page's charts. Positions run from 0 to 1, and the templates give them a size."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

_TICKS = 5
_BARS = 30

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """From zero to a round number."""

    step: float
    end: float

    def ticks(self) -> list[tuple[float, str]]:
        values = (self.step * place for place in range(round(self.end / self.step) + 1))
        return [(value / self.end, f"{value:,g}") for value in values]


@dataclass(frozen=True)
class Bar:
    left: float
    width: float
    height: float
    meaning: str


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    lines: Mapping[str, list[Point]] = field(default_factory=dict)
    bars: Sequence[Bar] = ()


def curves(history: Mapping[str, list[float]]) -> dict[str, Chart]:
    """Accuracy and loss by epoch, each on the training examples and, where there were any, the held-out ones."""
    charts = {}
    for measure in ("accuracy", "loss"):
        keys = {"training": measure, "validation": f"val_{measure}"}
        series = {name: history[key] for name, key in keys.items() if key in history}
        x = _axis(len(history[measure]), whole=True)
        y = _axis(1 if measure == "accuracy" else max(map(max, series.values())))
        lines = {
            name: [(epoch / x.end, value / y.end) for epoch, value in enumerate(values, 1)]
            for name, values in series.items()
        }
        charts[measure] = Chart(x, y, lines)
    return charts


def histogram(lengths: Sequence[int]) -> Chart:
    """The last bar takes the longest hundredth, so that one pasted essay does not squeeze all others into one bar."""
    x = _axis(float(np.quantile(lengths or [0], 0.99, method="higher")) + 1, whole=True)
    width = math.ceil(x.end / _BARS)
    last = int(x.end) // width - 1
    counts = np.bincount(np.minimum(np.array(lengths, int) // width, last), minlength=last + 1).tolist()
    y = _axis(max(counts), whole=True)

    def bar(place: int, count: int) -> Bar:
        start = place * width
        span = f"{start} or more" if place == last else f"{start} to {start + width - 1}" if width > 1 else start
        return Bar(start / x.end, width / x.end, count / y.end, f"{span} characters: {count:,}")

    return Chart(x, y, bars=[bar(place, count) for place, count in enumerate(counts) if count])


def _axis(highest: float, *, whole: bool = False) -> Axis:
    rough = max(highest / _TICKS, 1 if whole else 1e-6)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return Axis(step, step * max(math.ceil(highest / step), 1))
