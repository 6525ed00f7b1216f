"""Arithmetic on rows of vectors."""

import numpy as np

PACKED_LENGTH = 256


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length one along the last axis. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def packed(vectors: np.ndarray) -> np.ndarray:
    """The vectors' directions in a byte a number, with a length of about `PACKED_LENGTH`."""
    return np.asarray(np.round(unit(vectors) * PACKED_LENGTH).clip(-127, 127), np.int8)
