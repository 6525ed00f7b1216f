"""The Keras network of the semantic kind. Its layers are all built in, so plain Keras can load it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nlp.models.backend import keras
from nlp.ngrams import NgramIndex
from nlp.vectors import unit

_SHARPNESS = 1.75


class Likeness:
    """Compares texts with the `stored` ones among them: 1 for the same text, about 0 for an unrelated one."""

    def __init__(self, texts: Sequence[str], layers: np.ndarray | None, stored: np.ndarray) -> None:
        self.stored = stored
        self.index = NgramIndex.of([texts[row] for row in stored])
        self._texts, self._layers = texts, layers
        self._inputs = {"spelling": keras.Input((len(stored),), name="spelling")}
        cosine = self._inputs["spelling"]
        if layers is not None:
            self._inputs["meaning"] = keras.Input(layers.shape[1:], name="meaning")
            centre = layers[stored].mean(axis=0, dtype=np.float32)
            centred = keras.layers.Rescaling(1.0, (-centre).tolist(), name="centre")(self._inputs["meaning"])
            directions = keras.layers.Flatten()(keras.layers.UnitNormalization()(centred))
            meaning = _dense(directions, unit(layers[stored] - centre).reshape(len(stored), -1).T, "stored_examples")
            cosine = keras.layers.Rescaling(1 / (1 + layers.shape[1]), name="mean_cosine")(cosine + meaning)
        raised = keras.layers.Activation("exponential")(keras.layers.Rescaling(_SHARPNESS, name="sharpen")(cosine))
        scale = float(1 / np.expm1(_SHARPNESS))
        self._output = keras.layers.Rescaling(scale, -scale, name="likeness")(raised)
        self._model = keras.Model(self._inputs, self._output)

    def of(self, rows: np.ndarray) -> np.ndarray:
        """[rows, stored]"""
        batch = {"spelling": self.index.cosines([self._texts[row] for row in rows], len(self.stored))}
        if self._layers is not None:
            batch["meaning"] = self._layers[rows].astype(np.float32)
        return np.asarray(self._model(batch))

    def cosines(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(np.log1p(self.of(rows) * np.expm1(_SHARPNESS)) / _SHARPNESS)

    def network(self, read_out: np.ndarray) -> Any:
        return keras.Model(self._inputs, _dense(self._output, read_out, "read_out"), name="semantic")


def _dense(inputs: Any, weights: np.ndarray, name: str) -> Any:
    layer = keras.layers.Dense(weights.shape[1], use_bias=False, kernel_initializer="zeros", name=name)
    outputs = layer(inputs)
    layer.set_weights([weights])
    return outputs
