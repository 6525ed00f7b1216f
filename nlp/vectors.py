"""Arithmetic on rows of vectors."""

from typing import NamedTuple

import numpy as np

PACKED_LENGTH = 256


class Frozen(NamedTuple):
    """A text as the encoder reads it, whatever the model has learned."""

    space: str
    """Names the encoder. Only vectors of one space are compared."""
    layers: np.ndarray
    foreign: bool = False
    """It is in a language that the FAQ is not in."""


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length one along the last axis. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def packed(vectors: np.ndarray) -> np.ndarray:
    """The vectors' directions in a byte a number, with a length of about `PACKED_LENGTH`."""
    return np.asarray(np.round(unit(vectors) * PACKED_LENGTH).clip(-127, 127), np.int8)
