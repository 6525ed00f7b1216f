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
        "bias": 1.38,
        "best": 8.38,
        "second": -2.3,
        "third": -0.96,
        "unexplained": -11.93,
        "longer": 0.53,
        "post": 0.61,
        "usual": -2.23,
        "strangers": -8.79,
        "near_misses": -3.05,
        "depth": 0.92,
        "size": 0.48,
    },
    "english": {
        "bias": 7.53,
        "log_best": 2.91,
        "second": -2.47,
        "third": -0.46,
        "usual": -3.27,
        "strangers": -7.58,
        "near_misses": -3.82,
        "depth": 1.22,
        "size": 0.3,
    },
    "multilingual": {
        "bias": 4.8,
        "log_best": 1.83,
        "second": -2.57,
        "third": -1.99,
        "usual": -2.74,
        "near_misses": -1.8,
        "depth": 0.64,
        "post": 1.11,
    },
    "spelling": {
        "bias": 5.23,
        "log_best": 1.86,
        "second": -1.98,
        "third": -0.72,
        "usual": -0.39,
        "strangers": -9.89,
        "near_misses": -0.05,
        "depth": 0.42,
        "size": 0.32,
    },
}
"""The sum is the log odds that an answer helps rather than harms, were half of all messages off-topic."""

_DEPTHS, _SIZES = (4, 8), (300, 1000)
"""In examples an intent, and in all. The more an FAQ was taught, the fewer of its questions are not covered."""
_SUGGEST, _ANSWER, _CERTAIN = -3.0, -0.1, 2.7
_EVEN_ODDS = -1.0
"""Where a guess is as likely right as not, since most messages are on topic."""


def calibration(basis: Basis, baseline: dict[str, float]) -> Calibration:
    return Calibration(
        weights=WEIGHTS[basis], baseline=baseline, suggest=_SUGGEST, answer=_ANSWER, certain=_CERTAIN, middle=_EVEN_ODDS
    )


def faq_clues(
    usual: np.ndarray, strangers: np.ndarray, near_misses: np.ndarray, labels: np.ndarray
) -> dict[str, float]:
    """From the scores of texts that were left out, and the intents of the team's examples.

    `usual` are texts of an intent, `strangers` those whose whole intent was left out, and `near_misses` the team's
    off-topic examples, which show how close this community's other questions come.
    """
    return {
        "bias": 1.0,
        "usual": _median_best(usual),
        "strangers": _median_best(strangers),
        "near_misses": _median_best(near_misses),
        "depth": _growth(len(labels) / len(set(labels.tolist())), *_DEPTHS),
        "size": _growth(len(labels), *_SIZES),
    }


def _growth(value: float, least: int, most: int) -> float:
    return math.log(min(max(value, least), most) / least)


def _median_best(scores: np.ndarray) -> float:
    return float(np.median(Rankings.of(scores).scores[:, 0])) if len(scores) else 0.0
