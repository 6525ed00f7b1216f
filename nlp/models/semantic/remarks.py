"""Tells "just upgraded, works great" from "just upgraded, won't start", by a linear probe on the encoder's vectors."""

from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np

from nlp.vectors import unit

_PENALTY = 0.5
_CLEAR = 0.28
"""On a scale from -1 for a request to 1 for a remark."""
_BEYOND_ITS_EXAMPLES = 0.4


def remarks_and_requests() -> dict[str, bool]:
    """Built-in lines, and whether each is a remark."""
    lines = files(__package__).joinpath("remarks.txt").read_text("utf-8").splitlines()
    return {line[2:]: line[0] == "!" for line in lines if not line.startswith("#")}


class RemarkProbe(NamedTuple):
    remark_centre: np.ndarray
    remark_direction: np.ndarray
    remark_limits: np.ndarray
    """For each intent. It is high where the examples are remarks themselves, as those of thanks are."""

    @classmethod
    def fit(
        cls, lines: np.ndarray, remarks: np.ndarray, examples: np.ndarray, labels: np.ndarray, classes: int
    ) -> Self:
        """From the layers of the built-in lines, and those of the examples."""
        centre = lines.mean(axis=0, dtype=np.float32)
        known = unit(lines - centre).reshape(len(lines), -1)
        gram = known @ known.T + _PENALTY * len(centre) * np.eye(len(known))
        direction = known.T @ np.linalg.solve(gram, np.where(remarks, 1, -1))
        probe = cls(centre, direction.astype(np.float32), np.full(classes, _CLEAR))
        scores = np.array([probe._score(layers) for layers in examples])
        for label in np.unique(labels):
            probe.remark_limits[label] = max(_CLEAR, np.median(scores[labels == label]) + _BEYOND_ITS_EXAMPLES)
        return probe

    def is_remark(self, layers: np.ndarray, intent: int) -> bool:
        return bool(self._score(layers) > self.remark_limits[intent])

    def _score(self, layers: np.ndarray) -> float:
        return float(unit(layers - self.remark_centre).ravel() @ self.remark_direction)
