"""Finding the training prompts that are most like a new one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from nlp.encoder.sentences import Encoder, load_encoder
from nlp.encoder.specs import SMALL_TALK
from nlp.features.ngrams import sketch
from nlp.settings import DEFAULT_ENCODER, NO_ENCODER
from nlp.vectors import unit

_WIDTH = 512
_NGRAM_WEIGHT = 1.5
_BLOCK = 1000
"""Rows at a time, so that a large file's features are never copied whole."""


def encoder_named(name: str, progress: Callable[[str], None] = lambda _: None) -> Encoder | None:
    return None if name == NO_ENCODER else load_encoder(SMALL_TALK.name if name == DEFAULT_ENCODER else name, progress)


def features(
    encoder: Encoder | None, texts: Sequence[str], progress: Callable[[str], None] = lambda _: None
) -> np.ndarray:
    """The sentence encoder's layers, for meaning, beside character n-grams, for wording."""
    found = np.zeros(0)
    for start in range(0, len(texts), _BLOCK):
        block = texts[start : start + _BLOCK]
        progress(f"Reading prompts: {start + len(block):,} of {len(texts):,}")
        layers = [unit(encoder.layers(block)).reshape(len(block), -1)] if encoder else []
        rows = np.hstack([*layers, _NGRAM_WEIGHT * sketch(block)])
        if not start:
            found = np.empty((len(texts), rows.shape[1]), np.float32)
        found[start : start + _BLOCK] = rows
    return found


class Neighbours(NamedTuple):
    """Training pairs, nearest first."""

    rows: np.ndarray
    cosines: np.ndarray


class Recall(NamedTuple):
    """The training prompts, whitened so that what they all share counts for little."""

    mean: np.ndarray
    projection: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(cls, prompts: np.ndarray) -> Self:
        mean = prompts.mean(axis=0)
        blocks = np.split(prompts, range(_BLOCK, len(prompts), _BLOCK))
        spreads, axes = np.linalg.eigh(sum((centred := block - mean).T @ centred for block in blocks))
        width = min(_WIDTH, len(prompts))
        # Few prompts say little about their weakest directions, which must not be blown up.
        floor = 2 * spreads.sum() / len(prompts) + 1e-3
        projection = axes[:, -width:] / np.sqrt(spreads[-width:] + floor)
        return cls(mean, projection, np.vstack([unit((block - mean) @ projection) for block in blocks]))

    def place(self, prompts: np.ndarray) -> np.ndarray:
        """From `features` to unit vectors."""
        return unit((prompts - self.mean) @ self.projection)

    def nearest(self, vector: np.ndarray, count: int) -> Neighbours:
        return _best(self.vectors @ vector, count)

    def nearest_others(self, groups: np.ndarray, count: int) -> list[Neighbours]:
        """Each training prompt's neighbours outside its own group, as if it were new."""
        found = []
        for start in range(0, len(groups), _BLOCK):
            block = slice(start, start + _BLOCK)
            cosines = self.vectors[block] @ self.vectors.T
            cosines[groups[block, None] == groups] = -np.inf
            found += [_best(row, count) for row in cosines]
        return found


def _best(cosines: np.ndarray, count: int) -> Neighbours:
    rows = np.argpartition(cosines, -min(count, len(cosines)))[-count:]
    rows = rows[np.isfinite(cosines[rows])]
    rows = rows[np.lexsort((rows, -cosines[rows]))]
    return Neighbours(rows, cosines[rows])
