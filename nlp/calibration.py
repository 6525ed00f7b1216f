"""From a network's scores to a confidence and a decision, by thresholds that training finds in the owner's data."""

import math

import numpy as np
from pydantic import BaseModel

from nlp.guess import Decision
from nlp.settings import Caution

_MOST_WRONG = 0.05
"""The share of on-topic messages that may get another intent's answer."""
_LEEWAY = 0.18
"""How far the data may raise a threshold above its kind's floor, so that a muddled FAQ still gets answers."""
_STRICTER = 0.19
_SUGGESTING = 0.44
_PLENTY = 400
_CAUTION: dict[Caution, float] = {"low": -0.05, "normal": 0.0, "high": 0.07}


def evidence(best: float, second: float) -> float:
    """High when a message is much like one intent's examples, and clearly more like those than any other's."""
    second = max(second, 0.0)
    # A high second score means that both intents have an example much like it, and a small lead proves nothing.
    return min(best - 0.4 * second, best - second + 0.17 - max(second - 0.3, 0))


class Calibration(BaseModel, frozen=True):
    """Thresholds of evidence, and the logistic curve from evidence to the chance that the guess is right."""

    suggest: float
    answer: float
    certain: float
    slope: float
    middle: float

    def confidence(self, strength: float) -> float:
        return (1 + math.tanh(self.slope * (strength - self.middle) / 2)) / 2

    def decide(self, strength: float, best: float, caution: Caution) -> tuple[Decision, bool]:
        """The decision, and whether it is sure enough for a message that was only overheard."""
        shift = _CAUTION[caution]
        if strength >= self.answer + shift:
            return "answer", strength >= self.certain + max(shift, 0)
        return "suggest" if strength >= self.suggest or best >= self.answer else "unknown", False


def calibrate(
    held_out: np.ndarray, right: np.ndarray, strangers: np.ndarray, intents: int, floor: float
) -> Calibration:
    """From the evidence for held-out examples, whether each guess was right, and the evidence for strangers.

    A stranger is an example whose whole intent was hidden from the model. That is the hardest kind of off-topic
    message, and it becomes rarer the more questions an FAQ covers, so a large FAQ may let more of them through.
    """
    breadth = min(intents / 100, 1)
    passing, spread = 0.07 + 0.19 * breadth, floor * (0.58 - 0.3 * breadth)
    mistakes = np.where(right, 0, held_out)

    def threshold(strictness: float, lift: float) -> float:
        careful = _passed_by(mistakes, _MOST_WRONG / strictness)
        # A few odd examples can set a tail in a small file, so the median of the strangers has an equal say.
        tail = max(_passed_by(strangers, passing / strictness), careful)
        found = (tail + _passed_by(strangers, 0.5) + spread + lift) / 2
        return min(max(found, careful if len(mistakes) >= _PLENTY else 0, floor + lift), floor + lift + _LEEWAY)

    answer = threshold(1, 0)
    slope, middle = _curve(held_out, right, strangers, answer)
    certain = max(threshold(5, _STRICTER), answer + _STRICTER)
    return Calibration(suggest=answer * _SUGGESTING, answer=answer, certain=certain, slope=slope, middle=middle)


def _passed_by(strengths: np.ndarray, share: float) -> float:
    """The threshold that this share reaches."""
    return float(np.quantile(strengths, 1 - share, method="lower")) if len(strengths) else 0.0


def _curve(held_out: np.ndarray, right: np.ndarray, strangers: np.ndarray, answer: float) -> tuple[float, float]:
    """Fitted as if a tenth of all messages were strangers. Some imagined cases steady it when real ones are few."""
    from sklearn.linear_model import LogisticRegression

    imagined = answer + np.array([-0.3, -0.15, 0.0, -0.1, 0.05, 0.3])
    weights = [np.full(6, 2.0), np.ones(len(right)), np.full(len(strangers), len(right) / 9 / max(len(strangers), 1))]
    curve = LogisticRegression(C=1e3).fit(
        np.concatenate([imagined, held_out, strangers])[:, None],
        np.concatenate([np.arange(6) >= 3, right, np.zeros(len(strangers), bool)]),
        sample_weight=np.concatenate(weights),
    )
    # Contradictory examples could turn the curve over, or have an answer come with less than even odds.
    slope = max(float(curve.coef_[0, 0]), 8.0)
    return slope, min(max(-float(curve.intercept_[0]) / slope, answer / 2), answer)
