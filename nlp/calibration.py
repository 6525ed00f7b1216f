"""From a network's scores to a confidence and a decision."""

import numpy as np
from pydantic import BaseModel


class Calibration(BaseModel, frozen=True):
    middle: float
    """The strength of evidence at which the confidence is one half."""
    answer: float = 0.5
    suggest: float = 0.2
    certain: float = 0.85

    def confidence(self, best: np.ndarray, rival: np.ndarray) -> np.ndarray:
        return np.asarray(1 / (1 + np.exp(-12 * np.clip(best - np.maximum(rival, 0) / 2 - self.middle, -2, 2))))


def calibrate(best: np.ndarray) -> Calibration:
    """From the best scores of held-out examples."""
    return Calibration(middle=float(np.clip(np.quantile(best, 0.2), 0.25, 0.5)) if len(best) else 0.5)
