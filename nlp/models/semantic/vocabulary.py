"""How much of a message an intent's own words account for.

A post's one vector says what it is mostly about, and a question that the FAQ does not cover is often mostly about the
same. It shows in the tokens: some of them are like none of the intent's.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from nlp.vectors import PACKED_LENGTH, unit

_ALIKE = 0.4
"""The cosine from which two tokens say the same."""
_WORDS_IN_ALL = 40_000
_WORDS_AN_INTENT = (100, 1000)


class Vocabulary(NamedTuple):
    token_vectors: np.ndarray
    """[tokens, width], as `packed` gives them, intent by intent."""
    token_bounds: np.ndarray
    """Where each intent's tokens begin, and the last one's end."""

    @classmethod
    def of(cls, tokens: Sequence[np.ndarray], labels: np.ndarray, intents: int) -> Self:
        """From the packed tokens of some texts, and each text's intent."""
        sizes = np.bincount(labels, [len(vectors) for vectors in tokens], intents)
        ordered = [tokens[row] for row in np.argsort(labels, kind="stable")]
        return cls(np.concatenate(ordered), np.append(0, sizes.cumsum()).astype(np.int64))

    def clues(self, tokens: np.ndarray, intent: int) -> dict[str, float]:
        """How far a message's tokens are from the intent's, and by how much they outnumber them, which excuses it."""
        known = self.token_vectors[self.token_bounds[intent] : self.token_bounds[intent + 1]]
        nearest = (unit(tokens) @ known.astype(np.float32).T).max(axis=1, initial=0) / PACKED_LENGTH
        return {
            "unexplained": float(np.maximum(_ALIKE - nearest, 0).mean()) if len(nearest) else _ALIKE,
            "longer": max(math.log((len(tokens) + 1) / (len(known) + 1)), 0.0),
        }


def described_by(texts: Sequence[str], labels: np.ndarray, intents: int) -> np.ndarray:
    """The rows whose tokens are kept. Where an intent has too many, its first and latest texts take turns."""
    share = np.clip(_WORDS_IN_ALL // intents, *_WORDS_AN_INTENT)
    chosen = []
    for intent in range(intents):
        rows = np.flatnonzero(labels == intent)
        turns = rows[np.argsort(np.minimum(np.arange(len(rows)), np.arange(len(rows))[::-1]), kind="stable")][:share]
        words = np.array([len(texts[row].split()) for row in turns])
        chosen.append(turns[words.cumsum() - words < share])
    return np.concatenate(chosen)
