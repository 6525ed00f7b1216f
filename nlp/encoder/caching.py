"""Encodes only what an earlier training has not."""

import hashlib
from collections.abc import Callable, MutableMapping, Sequence

import numpy as np

from nlp.encoder.sentences import Encoder

_STEP = 2000


class Encodings:
    """The sentence vectors of one training, kept in a cache that outlives it."""

    def __init__(self, cache: MutableMapping[str, bytes], progress: Callable[[str], None]) -> None:
        self._cache, self._progress = cache, progress
        self._unused = set(cache)

    def layers(self, encoder: Encoder, texts: Sequence[str]) -> np.ndarray:
        """`Encoder.layers` as float16, the same whether or not they were cached."""
        keys = [hashlib.sha256(f"{encoder.identity} {text}".encode()).hexdigest()[:32] for text in texts]
        self._unused.difference_update(keys)
        layers = np.empty((len(texts), *encoder.shape), "<f2")
        new = [row for row, key in enumerate(keys) if len(self._cache.get(key, b"")) != layers[row].nbytes]
        for start in range(0, len(new), _STEP):
            rows = new[start : start + _STEP]
            self._progress(f"Encoding new texts: {start + len(rows):,} of {len(new):,}")
            for row, vectors in zip(rows, encoder.layers([texts[row] for row in rows]), strict=True):
                self._cache[keys[row]] = vectors.astype(layers.dtype).tobytes()
        for row, key in enumerate(keys):
            layers[row] = np.frombuffer(self._cache[key], layers.dtype).reshape(encoder.shape)
        return layers

    def drop_unused(self) -> None:
        for key in self._unused:
            del self._cache[key]
