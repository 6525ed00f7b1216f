"""Encodes only what an earlier training has not."""

import hashlib
from collections.abc import Callable, Collection, MutableMapping, Sequence

import numpy as np

from nlp.encoder.sentences import Encoder
from nlp.vectors import packed

_STEP = 2000


class Encodings:
    """The sentence vectors of one training, kept in a cache that outlives it."""

    def __init__(self, cache: MutableMapping[str, bytes], progress: Callable[[str], None]) -> None:
        self._cache, self._progress = cache, progress
        self._unused = set(cache)

    def encode(
        self, encoder: Encoder, texts: Sequence[str], detailed: Collection[int] = ()
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Every text's layers as float16, and the packed tokens of the `detailed` rows, cached or not."""
        with_tokens = set(detailed)
        keys = [_key(encoder, text, row in with_tokens) for row, text in enumerate(texts)]
        self._unused.difference_update(keys)
        layers = np.empty((len(texts), *encoder.shape), "<f2")
        size = layers[:1].nbytes
        new = [row for row, key in enumerate(keys) if len(self._cache.get(key, b"")) < size]
        for start in range(0, len(new), _STEP):
            rows = new[start : start + _STEP]
            self._progress(f"Encoding new texts: {start + len(rows):,} of {len(new):,}")
            for row, encoded in zip(rows, encoder.encode([texts[row] for row in rows]), strict=True):
                tokens = packed(encoded.tokens).tobytes() if row in with_tokens else b""
                self._cache[keys[row]] = encoded.layers.astype(layers.dtype).tobytes() + tokens
        for row, key in enumerate(keys):
            layers[row] = np.frombuffer(self._cache[key][:size], layers.dtype).reshape(encoder.shape)
        width = encoder.shape[1]
        return layers, [np.frombuffer(self._cache[keys[row]][size:], np.int8).reshape(-1, width) for row in detailed]

    def drop_unused(self) -> None:
        for key in self._unused:
            del self._cache[key]


def _key(encoder: Encoder, text: str, with_tokens: bool) -> str:
    return hashlib.sha256(f"{encoder.identity}{'+' * with_tokens} {text}".encode()).hexdigest()[:32]
