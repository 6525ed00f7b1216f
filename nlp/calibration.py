"""From a network's scores to a `Guess`, with its confidence and its decision."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from nlp.settings import Caution

Decision = Literal["answer", "suggest", "unknown"]

PLACES = 5

_STEP = 2000
_LEAST_SCORE = 0.02
NO_RESEMBLANCE = 0.08
"""Below this score, how the intents rank is noise, however the clues add up."""
_FAINT = 0.13
_TIE = 0.75
_CLEARLY_OFF_TOPIC = 0.7
_CAUTION: dict[Caution, float] = {"low": -0.6, "normal": 0.0, "high": 0.8}
"""How far each setting moves the threshold, in log odds."""


@dataclass(frozen=True)
class Guess:
    """What the classifier says about one message."""

    tag: str
    """The best real intent, however unlikely. Never the off-topic tag."""
    confidence: float
    """From 0 to 1."""
    decision: Decision
    certain: bool
    """Sure enough to answer a message that was only overheard."""
    ranking: tuple[tuple[str, float], ...]
    """Up to five intents with scores from 0 to 1, best first."""
    margin: float
    """The best score's lead over the second."""
    also: tuple[str, ...] = ()
    """With an answer: the intent of a second question that the message clearly asks."""
    doubted: bool = False
    """The message has the intent's words, but only remarks on it or seems to ask for something else."""
    clues: Mapping[str, float] = field(default_factory=dict, compare=False)
    """What the confidence was computed from."""


class Rankings(NamedTuple):
    """For each of some texts, up to five classes and their scores, best first."""

    classes: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray) -> Self:
        """The last column of `scores` is off-topic, and is not ranked."""
        classes = np.empty((len(scores), min(PLACES, scores.shape[1] - 1)), np.int16)
        for start in range(0, len(scores), _STEP):
            classes[start : start + _STEP] = np.argsort(-scores[start : start + _STEP, :-1])[:, :PLACES]
        return cls(classes, np.take_along_axis(scores, classes, axis=1).astype(np.float32))


def score_clues(best: float, second: float = 0.0, third: float = 0.0, *_: float) -> dict[str, float]:
    """What the best scores say about whether the first is right."""
    second, floored = max(second, 0.0), max(best, _LEAST_SCORE)
    return {
        "best": best,
        "log_best": math.log(floored),
        "second": second / floored,
        "third": max(third, 0.0) / floored,
        # The one clue of a softmax, and of every model in format 1.
        "lead": min(best - 0.4 * second, best - second + 0.17 - max(second - 0.3, 0)),
    }


def is_contested(clues: Mapping[str, float], off_topic: float) -> bool:
    """The intent fits faintly, another nearly as well, or an off-topic example closely. No clue outweighs it."""
    return clues["best"] < _FAINT or clues["second"] > _TIE or off_topic > _CLEARLY_OFF_TOPIC


class Calibration(BaseModel, frozen=True):
    """A guess's strength is a weighted sum of clues. Thresholds and a logistic curve turn it into a decision."""

    weights: dict[str, float] = {"lead": 1.0}
    baseline: dict[str, float] = {}
    """Clues about the FAQ itself, which are the same for every message."""
    suggest: float
    answer: float
    certain: float
    """For a message that was only overheard."""
    slope: float = 1.0
    middle: float

    def strength(self, clues: Mapping[str, float]) -> float:
        known = {**self.baseline, **clues}
        return sum(weight * known[name] for name, weight in self.weights.items())

    def confidence(self, strength: float) -> float:
        return (1 + math.tanh(self.slope * (strength - self.middle) / 2)) / 2

    def decide(self, strength: float, contested: bool, caution: Caution) -> tuple[Decision, bool]:
        """The decision, and whether it is sure enough for a message that was only overheard."""
        shift = _CAUTION[caution] / self.slope
        if strength >= self.answer + shift and not contested:
            return "answer", strength >= self.certain + max(shift, 0)
        return "suggest" if strength >= self.suggest else "unknown", False
