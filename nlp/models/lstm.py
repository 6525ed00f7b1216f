"""An LSTM that reads a message word by word."""

from typing import Any

from nlp.models import Fitted, Job
from nlp.models.scratch import fit_layers
from nlp.models.scratch import reader as reader
from nlp.settings import ModelSettings


def fit(job: Job) -> Fitted:
    return fit_layers(job, _layers, learning_rate=0.005)


def _layers(words: Any, vocabulary: int, settings: ModelSettings) -> Any:
    from nlp.models.backend import keras

    vectors = keras.layers.Embedding(vocabulary, settings.embedding_size or 64, mask_zero=True)(words)
    lstm = keras.layers.LSTM(settings.units or 256, use_cudnn=False)  # ONNX has no counterpart to cuDNN's kernel.
    lstm.supports_masking = True  # It does obey the mask, but Keras 3.16 warns that it does not.
    return keras.layers.Dropout(0.3)(lstm(keras.layers.Dropout(0.3)(vectors)))
