"""How sure the semantic kind is: a logistic regression on a few clues, which is the same for every FAQ.

An FAQ with one question an entry has no examples to spare for finding thresholds of its own. The weights come from
`python -m benchmarks DATA --only confidence`, which fits them on validation data for many shapes of FAQ at once.
"""

import math
from typing import Literal

import numpy as np

from nlp.calibration import Calibration, Rankings

Basis = Literal["english_tokens", "english", "multilingual", "spelling"]
"""Which encoder read the FAQ. A held-out example or a bridged question has scores, but no tokens to compare."""

WEIGHTS: dict[Basis, dict[str, float]] = {
    "english_tokens": {
        "bias": 1.88,
        "best": 9.14,
        "second": -2.66,
        "third": -0.72,
        "unexplained": -11.13,
        "longer": 0.76,
        "usual": -3.55,
        "strangers": -8.42,
        "size": 0.88,
    },
    "english": {
        "bias": 8.11,
        "log_best": 2.93,
        "second": -2.8,
        "third": -0.82,
        "usual": -3.77,
        "strangers": -7.18,
        "size": 0.85,
    },
    "multilingual": {"bias": 6.02, "log_best": 1.94, "second": -2.75, "third": -1.48, "usual": -4.68, "size": 0.86},
    "spelling": {
        "bias": 6.39,
        "log_best": 2.01,
        "second": -2.51,
        "third": -0.6,
        "usual": -3.02,
        "strangers": -8.18,
        "size": 0.6,
    },
}
"""The sum is the log odds that an answer helps rather than harms, were half of all messages off-topic."""

_SMALL, _LARGE = 300, 1000
"""In examples. The more an FAQ has been taught, the fewer of the questions that it gets are not covered."""
_SUGGEST, _ANSWER, _CERTAIN = -2.9, 0.1, 2.5
_EVEN_ODDS = -1.0
"""Where a guess is as likely right as not, since most messages are on topic."""


def calibration(basis: Basis, baseline: dict[str, float]) -> Calibration:
    return Calibration(
        weights=WEIGHTS[basis], baseline=baseline, suggest=_SUGGEST, answer=_ANSWER, certain=_CERTAIN, middle=_EVEN_ODDS
    )


def faq_clues(held_out: np.ndarray, strangers: np.ndarray, *, examples: int) -> dict[str, float]:
    """From the scores of examples that were left out, and of strangers: those whose whole intent was."""
    return {
        "bias": 1.0,
        "usual": _median_best(held_out),
        "strangers": _median_best(strangers),
        "size": math.log(min(max(examples, _SMALL), _LARGE) / _SMALL),
    }


def _median_best(scores: np.ndarray) -> float:
    return float(np.median(Rankings.of(scores).scores[:, 0])) if len(scores) else 0.0
