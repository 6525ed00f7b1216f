"""The Keras network of the semantic kind. Its layers are all built in, so plain Keras can load it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nlp.features.ngrams import NgramIndex
from nlp.models.backend import keras
from nlp.vectors import unit

MAX_STORED = 3000

_SHARPNESS = 1.75
_RELATED = 0.33
"""The likeness of texts whose mean cosine is 0.54."""
_CANDIDATES = 300


class Likeness:
    """Compares texts with the stored ones among them: 1 for the same text, about 0 for an unrelated one."""

    def __init__(
        self,
        texts: Sequence[str],
        layers: np.ndarray,
        emphasis: Sequence[float],
        centre: np.ndarray,
        labels: np.ndarray,
    ) -> None:
        """`layers` are the encoder's vectors for each text, seen from `centre`, and `emphasis` weighs each layer."""
        self.stored = _choose_stored(layers, labels)
        self.index = NgramIndex.of([texts[row] for row in self.stored])
        self._texts, self._layers, self._labels = texts, layers, labels
        self._inputs = {"spelling": keras.Input((len(self.stored),), name="spelling")}
        cosines = self._inputs["spelling"]
        if layers.size:
            cosines += self._meaning(emphasis, centre)
        sharpened = keras.layers.Rescaling(_SHARPNESS / (1 + sum(emphasis)), name="sharpen")(cosines)
        scale = float(1 / np.expm1(_SHARPNESS))
        raised = keras.layers.Activation("exponential", name="exponential")(sharpened)
        self._output = keras.layers.Rescaling(scale, -scale, name="likeness")(raised)
        self._model = keras.Model(self._inputs, self._output)

    def of(self, rows: np.ndarray) -> np.ndarray:
        """[rows, stored]. The read-out asks for each row three times, so they are kept where they all fit."""
        return np.asarray(self._all[rows]) if len(self.stored) == len(self._texts) else self._compare(rows)

    @cached_property
    def _all(self) -> np.ndarray:
        return self._compare(self.stored)

    def _compare(self, rows: np.ndarray) -> np.ndarray:
        batch = {"spelling": self.index.cosines([self._texts[row] for row in rows])}
        if self._layers.size:
            batch["meaning"] = self._layers[rows].astype(np.float32)
        return np.asarray(self._model(batch))

    def related(self, rows: np.ndarray, intents: int) -> np.ndarray:
        """Those of the rows that are much like an example of one of the intents."""
        return np.asarray(rows[self._compare(rows)[:, self._labels[self.stored] < intents].max(axis=1) >= _RELATED])

    def network(self, read_out: np.ndarray) -> Any:
        inputs, scores = dict(self._inputs), _dense(self._output, read_out, "read_out")
        if self._layers.size:
            inputs["boost"] = keras.Input((1,), name="boost")
            scores *= inputs["boost"]
        return keras.Model(inputs, scores, name="semantic")

    def _meaning(self, emphasis: Sequence[float], centre: np.ndarray) -> Any:
        """The cosines to the stored examples, summed over the encoder's layers."""
        _, depth, width = self._layers.shape
        vectors = self._inputs["meaning"] = keras.Input((depth, width), name="meaning")
        examples = self._layers[self.stored].astype(np.float32)
        centred = keras.layers.Rescaling(1.0, (-centre).tolist(), name="centre")(vectors)
        directions = keras.layers.UnitNormalization()(centred)
        stored = (unit(examples - centre) * np.array(emphasis, np.float32)[:, None]).reshape(len(examples), -1).T
        return _dense(keras.layers.Flatten()(directions), stored, "stored_examples")


def _dense(inputs: Any, weights: np.ndarray, name: str) -> Any:
    layer = keras.layers.Dense(weights.shape[1], use_bias=False, kernel_initializer="zeros", name=name)
    outputs = layer(inputs)
    layer.set_weights([weights])
    return outputs


def _choose_stored(layers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """At most `MAX_STORED` rows, taken from each class in turn so that small classes keep all of theirs."""
    if len(labels) <= MAX_STORED:
        return np.arange(len(labels))
    shuffled = np.random.default_rng(0).permutation(len(labels))
    grouped = shuffled[np.argsort(labels[shuffled], kind="stable")]
    turns = np.arange(len(labels)) - np.searchsorted(labels[grouped], labels[grouped])
    taken = np.argsort(turns, kind="stable")[:MAX_STORED]
    if layers.size:
        for rows in np.split(grouped, np.flatnonzero(turns == 0)[1:]):
            _move_typical_forward(rows[:_CANDIDATES], layers, turns[taken[-1]] + 1)
    return np.sort(grouped[taken])


def _move_typical_forward(rows: np.ndarray, layers: np.ndarray, count: int) -> None:
    """Reorders a class's rows so that each of the rest is near one of the first `count`."""
    vectors = unit(layers[rows, -1].astype(np.float32))
    cosines = vectors @ vectors.T
    nearest, turns = np.full(len(rows), -1, np.float32), np.full(len(rows), count)
    for turn in range(min(count, len(rows))):
        best = np.where(turns == count, np.maximum(cosines, nearest).sum(axis=1), -np.inf).argmax()
        turns[best], nearest = turn, np.maximum(nearest, cosines[best])
    rows[:] = rows[np.argsort(turns, kind="stable")]
