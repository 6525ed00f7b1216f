"""Encodes only what an earlier training has not."""

import hashlib
from collections.abc import Callable, MutableMapping, Sequence

import numpy as np

from nlp.encoder.sentences import Encoder

_STEP = 2000


def cached_layers(
    encoder: Encoder, texts: Sequence[str], cache: MutableMapping[str, bytes], progress: Callable[[str], None]
) -> np.ndarray:
    """`Encoder.layers` as float16. Afterwards the cache holds these texts and no others."""
    keys = [hashlib.sha256(f"{encoder.identity} {text}".encode()).hexdigest()[:32] for text in texts]
    for unused in set(cache) - set(keys):
        del cache[unused]
    layers = np.empty((len(texts), *encoder.shape), np.float16)
    new = [row for row, key in enumerate(keys) if len(cache.get(key, b"")) != layers[row].nbytes]
    for start in range(0, len(new), _STEP):
        rows = new[start : start + _STEP]
        progress(f"Reading new examples: {start + len(rows):,} of {len(new):,}")
        for row, vectors in zip(rows, encoder.layers([texts[row] for row in rows]), strict=True):
            cache[keys[row]] = vectors.astype("<f2").tobytes()
    for row, key in enumerate(keys):
        layers[row] = np.frombuffer(cache[key], "<f2").reshape(encoder.shape)
    return layers
