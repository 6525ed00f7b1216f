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
    holders: np.ndarray
    """How many of the texts have each n-gram."""
    places: np.ndarray
    """For a common n-gram, its row in `table`. For any other, where its entries begin in `rows` and `weights`."""
    table: np.ndarray
    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        found, counts = zip(*map(ngrams, texts), strict=True)
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(hashes) for hashes in found])
        hashes, columns, holders = np.unique(np.concatenate(found), return_inverse=True, return_counts=True)
        weights = np.concatenate(counts) * _rarity(holders, len(texts))[columns]
        weights = (weights / np.sqrt(np.bincount(rows, weights**2))[rows]).astype(np.float32)

        common = _is_common(holders, len(texts))
        listed = holders * ~common
        places = np.where(common, common.cumsum() - 1, listed.cumsum() - listed)
        table, tabled = np.zeros((common.sum(), len(texts)), np.float32), common[columns]
        table[places[columns[tabled]], rows[tabled]] = weights[tabled]
        order = np.argsort(columns, kind="stable")
        order = order[~tabled[order]]
        return cls(hashes, holders, places, table, rows[order], weights[order])

    def cosines(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, indexed texts]. N-grams that the index has never seen lower all of a text's cosines."""
        size = self.table.shape[1]
        cosines = np.empty((len(texts), size), np.float32)
        for row, text in enumerate(texts):
            hashes, weights = ngrams(text)
            columns = np.minimum(self.hashes.searchsorted(hashes), len(self.hashes) - 1)
            holders, places = self.holders[columns] * (self.hashes[columns] == hashes), self.places[columns]
            weights = unit(weights * _rarity(holders, size)).astype(np.float32)
            common = _is_common(holders, size)
            listed = holders * ~common
            ends = listed.cumsum()
            entries = np.arange(ends[-1]) + (places - ends + listed).repeat(listed)
            cosines[row] = np.bincount(self.rows[entries], self.weights[entries] * weights.repeat(listed), size)
            # Not `@`, for which the BLAS library would wake its threads.
            cosines[row] += np.einsum("i,ij->j", weights[common], self.table[places[common]])
        return cosines


def _is_common(holders: np.ndarray, size: int) -> np.ndarray:
    """A few n-grams are in so many texts that a full row is quicker to add up than their list."""
    return np.asarray(holders > 1 + size // 12)


def _rarity(holders: np.ndarray, size: int) -> np.ndarray:
    return np.asarray(1 + np.log((1 + size) / (1 + holders)))
