"""Arithmetic on rows of vectors."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length one along the last axis. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
