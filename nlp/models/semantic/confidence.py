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

WEIGHTS: dict[Basis, dict[str, float]] = {'english_tokens': {'bias': 1.29, 'best': 8.36, 'second': -2.28, 'third': -1.01, 'unexplained': -11.88, 'longer': 0.54, 'post': 0.62, 'usual': -2.12, 'strangers': -8.64, 'near_misses': -3.17, 'depth': 0.88, 'size': 0.49}, 'english': {'bias': 7.51, 'log_best': 2.92, 'second': -2.45, 'third': -0.44, 'usual': -3.25, 'strangers': -7.64, 'near_misses': -3.9, 'depth': 1.22, 'size': 0.29}, 'multilingual': {'bias': 5.13, 'log_best': 1.71, 'second': -2.88, 'third': -1.53, 'usual': -2.77, 'near_misses': -0.38, 'depth': 0.44}, 'spelling': {'bias': 5.29, 'log_best': 1.79, 'second': -2.03, 'third': -0.84, 'usual': -0.81, 'strangers': -9.08, 'near_misses': -1.07, 'depth': 0.53, 'size': 0.22},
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
