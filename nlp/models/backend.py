"""Keras on TensorFlow, imported without its log noise, and the way out to ONNX. Serving never imports this."""

import logging
import math
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# With oneDNN on, TensorFlow announces it before it has read the log level.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import keras as keras
import onnx

_LARGE = 200_000

for _name in ("tensorflow", "tf2onnx", "absl"):
    logging.getLogger(_name).setLevel(logging.ERROR)


def to_keras(network: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.keras")
        network.save(path)
        return path.read_bytes()


def to_onnx(network: Any) -> bytes:
    """The graph's inputs have the names of the network's."""
    # Exporting takes thirty times the weights' size in memory, so large matrices pass as inputs and are put in after.
    dense = [layer for layer in network.layers if isinstance(layer, keras.layers.Dense)]
    large = {f"{layer.name}_kernel": layer.kernel for layer in dense if math.prod(layer.kernel.shape) > _LARGE}
    specs = [
        keras.tree.map_structure(lambda tensor: _spec(tensor, tensor.name), network.input),
        *(_spec(kernel, name) for name, kernel in large.items()),
    ]
    hollow = _Hollow(network, list(large.values())) if large else network
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.onnx")
        hollow.export(str(path), format="onnx", input_signature=specs, verbose=False)
        exported = onnx.load(path)
    for entry in [entry for entry in exported.graph.input if entry.name in large]:
        exported.graph.initializer.append(onnx.numpy_helper.from_array(large[entry.name].numpy(), entry.name))
        exported.graph.input.remove(entry)
    return bytes(exported.SerializeToString())


def _spec(tensor: Any, name: str) -> Any:
    return keras.InputSpec(shape=tuple(tensor.shape), dtype=tensor.dtype, name=name)


class _Hollow(keras.Model):
    """A network that takes some of its weights as further inputs."""

    def __init__(self, network: Any, kernels: list[Any]) -> None:
        super().__init__(name=network.name)
        self.network, self._kernels = network, tuple(kernels)
        self.built = True

    def call(self, inputs: Any, *values: Any) -> Any:
        with keras.StatelessScope(list(zip(self._kernels, values, strict=True))):
            return self.network(inputs)


def summary(network: Any) -> str:
    lines: list[str] = []
    # Keras crops its table to the width of whatever terminal the training happens to run in.
    with mock.patch.dict(os.environ, COLUMNS="100"):
        network.summary(line_length=100, print_fn=lambda text, **_: lines.append(text))
    return "\n".join(lines)
