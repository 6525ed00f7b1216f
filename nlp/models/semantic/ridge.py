"""Kernel ridge regression in closed form. One fit also tells how it would score what it had not been shown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import dsyrk

from nlp.vectors import unit

_PENALTY = 0.08
_JITTER = 1e-4
_BLOCK = 1000
_STRANGERS = 3000


@dataclass(frozen=True)
class ReadOut:
    weights: np.ndarray
    """[stored, classes], from likeness to scores."""
    held_out: np.ndarray
    """[rows, classes]: each row's scores, had that row been left out."""
    strangers: np.ndarray
    """[some, classes]: scores of rows, had their whole intent been left out."""
    stranger_rows: np.ndarray


def fit_read_out(
    likeness: Callable[[np.ndarray], np.ndarray], stored: np.ndarray, labels: np.ndarray, classes: int
) -> ReadOut:
    """`likeness` compares the given rows with the `stored` ones. Memory does not grow with the square of the rows."""
    factor, weights = _solve(likeness, stored, labels, classes)
    held_out = np.empty((len(labels), classes), np.float16)
    sums = np.zeros((classes, classes))
    sizes = np.bincount(labels, minlength=classes)
    strangers, stranger_rows = [np.empty((0, classes))], [np.empty(0, int)]
    for rows in _blocks(labels):
        features = likeness(rows).astype(np.float64)
        targets = _one_hot(labels[rows], classes)
        errors = targets - features @ weights
        whitened = solve_triangular(factor, features.T, lower=True, overwrite_b=True, check_finite=False).T
        held_out[rows] = targets - errors / (1 - np.einsum("ij,ij->i", whitened, whitened))[:, None]
        for label in np.unique(labels[rows]):
            own = labels[rows] == label
            sums[label] += held_out[rows[own]].sum(axis=0, dtype=np.float64)
            if label < classes - 1 and own.sum() == sizes[label]:
                influence = whitened[own] @ whitened[own].T
                unseen = targets[own] - np.linalg.solve(np.eye(len(influence)) - influence, errors[own])
                sample = slice(None, None, len(labels) // _STRANGERS + 1)
                strangers.append(unseen[sample])
                stranger_rows.append(rows[own][sample])

    profiles = _Profiles(sums, sizes)
    for rows in _blocks(labels):
        held_out[rows] = profiles.match_held_out(held_out[rows].astype(np.float64), labels[rows])
    unseen, unseen_rows = np.concatenate(strangers) @ profiles.mixing, np.concatenate(stranger_rows)
    unseen[np.arange(len(unseen)), labels[unseen_rows]] = 0
    return ReadOut(weights @ profiles.mixing, held_out, unseen, unseen_rows)


class _Profiles:
    """Compares a text's scores with those that each intent's own examples get when they are left out.

    So an intent that is always confused with a neighbour is recognised by both scores together, and a broad intent,
    whose examples score low, is not drowned by narrow ones.
    """

    def __init__(self, sums: np.ndarray, sizes: np.ndarray) -> None:
        self._levelling = _levelling(sums, sizes)
        self._sums, self._sizes = (sums @ self._levelling)[:-1, :-1], sizes[:-1]
        self._usual = np.median(self._strength(self._sums.diagonal(), self._sizes))
        matching = np.eye(len(sums))
        matching[:-1, :-1] = self._profiles(self._sums, self._sizes, np.arange(len(self._sums))).T
        self.mixing = self._levelling @ matching

    def match_held_out(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Takes each row out of its own intent's profile too."""
        matched = scores @ self.mixing
        rows = np.flatnonzero(labels < len(self._sums))
        own, scores = labels[rows], (scores[rows] @ self._levelling)[:, :-1]
        matched[rows, own] = (scores * self._profiles(self._sums[own] - scores, self._sizes[own] - 1, own)).sum(axis=1)
        return np.asarray(matched)

    def _profiles(self, sums: np.ndarray, sizes: np.ndarray, labels: np.ndarray) -> np.ndarray:
        own = _one_hot(labels, sums.shape[1])
        boost = (self._usual / self._strength((sums * own).sum(axis=1), sizes)) ** 0.35
        # The fewer examples an intent has, the more its profile is just its own score.
        return np.asarray(unit(sums + own * (3 + sizes / 10)[:, None]) * boost[:, None])

    @staticmethod
    def _strength(own_sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return np.asarray((np.maximum(own_sums, 0) + 1) / (sizes + 2))


def _levelling(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """An intent with most of the examples scores high on any text, and this matrix takes that head start away."""
    means = sums[:-1, :-1] / sizes[:-1, None]
    elsewhere = (means.sum(axis=0) - means.diagonal()) / max(len(means) - 1, 1)
    head_start = np.clip(1.75 * (elsewhere - np.median(elsewhere) - 0.02), 0, 0.5)
    dominant = sizes[:-1] > 5 * np.median(sizes[:-1])
    # A text's scores add up to about one, so a share of each is as good as a constant.
    return np.asarray(np.eye(len(sums)) - np.append(head_start * dominant, 0))


def _solve(
    likeness: Callable[[np.ndarray], np.ndarray], stored: np.ndarray, labels: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """The Cholesky factor of the normal equations, and their solution."""
    normal = np.empty((len(stored), len(stored)), order="F")
    for start in range(0, len(stored), _BLOCK):
        normal[start : start + _BLOCK] = _PENALTY * likeness(stored[start : start + _BLOCK])
    normal[np.diag_indices_from(normal)] += _JITTER
    moments = np.zeros((len(stored), classes))
    for rows in _blocks(labels):
        features = likeness(rows).astype(np.float64)
        normal = dsyrk(1.0, features.T, 1.0, normal, lower=True, overwrite_c=True)
        moments += features.T @ _one_hot(labels[rows], classes)
    factor = cholesky(normal, lower=True, overwrite_a=True, check_finite=False)
    return factor, cho_solve((factor, True), moments, check_finite=False)


def _blocks(labels: np.ndarray) -> Iterator[np.ndarray]:
    """All rows, a block at a time. A class is split only where it is larger than a block."""
    order = np.argsort(labels, kind="stable")
    ends = np.cumsum(np.bincount(labels))
    start = 0
    while start < len(order):
        fitting = ends[(ends > start) & (ends <= start + _BLOCK)]
        end = fitting[-1] if len(fitting) else start + _BLOCK
        yield order[start:end]
        start = end


def _one_hot(labels: np.ndarray, classes: int) -> np.ndarray:
    return np.asarray(labels[:, None] == np.arange(classes), np.float64)
