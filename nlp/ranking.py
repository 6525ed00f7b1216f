"""The leading intents in a network's scores."""

from typing import NamedTuple, Self

import numpy as np

from nlp.calibration import evidence

PLACES = 5
_STEP = 2000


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

    def strengths(self) -> np.ndarray:
        return np.array([evidence(*[*row, 0.0][:2]) for row in self.scores.tolist()])
