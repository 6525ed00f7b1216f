"""Finds a softmax model's thresholds in the examples that it held out."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from nlp.calibration import Calibration, Rankings, score_clues

_FLOOR = 0.6
"""The least lead for an answer, whatever the data, since a softmax is sure of nearly anything."""
_LEEWAY = 0.18
"""How far the data may raise that, so that a muddled FAQ still gets answers."""
_MOST_WRONG = 0.05
"""The share of on-topic messages that may get another intent's answer."""
_MOST_OFF_TOPIC = 0.1
_STRICTER = 0.19
_SUGGESTING = 0.44


def calibrate(scores: np.ndarray, labels: np.ndarray) -> Calibration:
    """From held-out examples' scores and classes, the last of which is off-topic."""
    ranked = Rankings.of(scores)
    leads = np.array([score_clues(*row)["lead"] for row in ranked.scores.tolist()])
    right, off_topic = ranked.classes[:, 0] == labels, labels == scores.shape[1] - 1
    found = max(_passed_by((leads * ~right)[~off_topic], _MOST_WRONG), _passed_by(leads[off_topic], _MOST_OFF_TOPIC))
    answer = min(max(found, _FLOOR), _FLOOR + _LEEWAY)
    slope, middle = _curve(leads, right, answer)
    return Calibration(
        suggest=answer * _SUGGESTING, answer=answer, certain=answer + _STRICTER, slope=slope, middle=middle
    )


def _passed_by(leads: np.ndarray, share: float) -> float:
    """The threshold that this share reaches."""
    return float(np.quantile(leads, 1 - share, method="lower")) if len(leads) else 0.0


def _curve(leads: np.ndarray, right: np.ndarray, answer: float) -> tuple[float, float]:
    """The slope and middle of the chance of being right. Some imagined cases steady it when real ones are few."""
    imagined = answer + np.array([-0.3, -0.15, 0.0, -0.1, 0.05, 0.3])
    curve = LogisticRegression(C=1e3).fit(
        np.concatenate([imagined, leads])[:, None],
        np.concatenate([np.arange(6) >= 3, right]),
        sample_weight=np.concatenate([np.full(6, 2.0), np.ones(len(right))]),
    )
    # Contradictory examples could turn the curve over, or have an answer come with less than even odds.
    slope = max(float(curve.coef_[0, 0]), 8.0)
    return slope, min(max(-float(curve.intercept_[0]) / slope, answer / 2), answer)
