"""Character n-grams, which see through typos and missing spaces and know words that the encoder does not."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from nlp.text import normalise
from nlp.vectors import unit

_LONGEST = 4
_SKETCH_WIDTH = 512
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def ngrams(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The text's distinct n-grams as sorted hashes, and the weight of each."""
    # NFKD splits Hangul into letters, so that a word matches itself with another ending.
    letters = unicodedata.normalize("NFKD", f" {normalise(text)} ")
    codes = np.frombuffer(letters.encode("utf-32-le"), np.uint32).astype(np.uint64)
    sizes = [codes * _MIXER]
    for size in range(1, _LONGEST):
        sizes.append((sizes[-1][:-1] + codes[size:]) * _MIXER)
    sizes[0] = sizes[0][codes != ord(" ")]
    hashes, counts = np.unique(np.concatenate(sizes), return_counts=True)
    return hashes, 1 + np.log(counts, dtype=np.float32)


def sketch(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors whose dot products approximate the texts' shared n-grams: embeddings without an encoder."""
    vectors = np.empty((len(texts), _SKETCH_WIDTH), np.float32)
    for row, text in enumerate(texts):
        hashes, weights = ngrams(text)
        slots, negative = np.divmod((hashes >> 32).astype(np.intp) % (2 * _SKETCH_WIDTH), 2)
        vectors[row] = np.bincount(slots, np.where(negative, -weights, weights), _SKETCH_WIDTH)
    return unit(vectors)


class NgramIndex(NamedTuple):
    """An inverted index of some texts, for TF-IDF cosines to all of them at once."""

    hashes: np.ndarray
    starts: np.ndarray
    """Where the entries of each hash begin in `rows` and `weights`."""
    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        found, counts = zip(*map(ngrams, texts), strict=True)
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(hashes) for hashes in found])
        hashes, columns, holders = np.unique(np.concatenate(found), return_inverse=True, return_counts=True)
        weights = np.concatenate(counts) * _rarity(holders, len(texts))[columns]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        order = np.argsort(columns, kind="stable")
        return cls(hashes, np.append(0, np.cumsum(holders)), rows[order], weights[order].astype(np.float32))

    def compare(self, texts: Sequence[str], size: int) -> tuple[np.ndarray, np.ndarray]:
        """With an index of `size` texts: the cosines [texts, size], and the share of each text that is new to it."""
        cosines, novelty = np.empty((len(texts), size), np.float32), np.empty(len(texts))
        for row, text in enumerate(texts):
            hashes, weights = ngrams(text)
            columns = np.minimum(self.hashes.searchsorted(hashes), len(self.hashes) - 1)
            starts = self.starts[columns]
            holders = (self.starts[columns + 1] - starts) * (self.hashes[columns] == hashes)
            weights = unit(weights * _rarity(holders, size))
            ends = holders.cumsum()
            entries = np.arange(ends[-1]) + (starts - ends + holders).repeat(holders)
            cosines[row] = np.bincount(self.rows[entries], self.weights[entries] * weights.repeat(holders), size)
            novelty[row] = weights**2 @ (holders == 0)
        return cosines, novelty

    def own_novelty(self, size: int) -> np.ndarray:
        """The share of each indexed text that none of the others has."""
        entries = self.starts[:-1][np.diff(self.starts) == 1]
        return np.bincount(self.rows[entries], self.weights[entries] ** 2, size)


def _rarity(holders: np.ndarray, size: int) -> np.ndarray:
    return np.asarray(1 + np.log((1 + size) / (1 + holders)))
