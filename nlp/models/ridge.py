"""Kernel ridge regression in closed form, which also gives every leave-one-out score for the price of one fit."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

_PENALTY = 0.1
_JITTER = 1e-4
_STEP = 1000


def solve_ridge(
    likeness: Callable[[np.ndarray], np.ndarray], stored: np.ndarray, labels: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weights from likeness to class scores, and each row's scores had it been left out."""
    steps = np.array_split(np.arange(len(labels)), len(labels) // _STEP + 1)
    targets = np.eye(classes)
    normal = _PENALTY * likeness(stored).astype(np.float64) + _JITTER * np.eye(len(stored))
    moments = np.zeros((len(stored), classes))
    for rows in steps:
        features = likeness(rows).astype(np.float64)
        normal += features.T @ features
        moments += features.T @ targets[labels[rows]]
    factor = cholesky(normal, lower=True)
    weights = cho_solve((factor, True), moments)
    scores = np.empty((len(labels), classes), np.float32)
    for rows in steps:
        features = likeness(rows).astype(np.float64)
        leverage = (solve_triangular(factor, features.T, lower=True) ** 2).sum(axis=0)[:, None]
        scores[rows] = (features @ weights - leverage * targets[labels[rows]]) / (1 - leverage)
    return weights, scores
