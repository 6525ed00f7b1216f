"""Keras on TensorFlow, imported without its log noise, and the way out to ONNX. Serving never imports this."""

import logging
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

for _name in ("tensorflow", "tf2onnx", "absl"):
    logging.getLogger(_name).setLevel(logging.ERROR)


def to_keras(network: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.keras")
        network.save(path)
        return path.read_bytes()


def to_onnx(network: Any) -> bytes:
    """The graph's inputs have the names of the network's."""
    specs = keras.tree.map_structure(
        lambda tensor: keras.InputSpec(shape=tensor.shape, dtype=tensor.dtype, name=tensor.name), network.input
    )
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "model.onnx")
        network.export(str(path), format="onnx", input_signature=[specs], verbose=False)
        return path.read_bytes()


def summary(network: Any) -> str:
    lines: list[str] = []
    # Keras crops its table to the width of whatever terminal the training happens to run in.
    with mock.patch.dict(os.environ, COLUMNS="100"):
        network.summary(line_length=100, print_fn=lambda text, **_: lines.append(text))
    return "\n".join(lines)
