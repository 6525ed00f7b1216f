"""Convolutions of several widths side by side, each finding its phrases anywhere in a message."""

from typing import Any

from nlp.models import Fitted, Job
from nlp.models.scratch import fit_layers
from nlp.models.scratch import reader as reader
from nlp.settings import ModelSettings
from nlp.words.vocabulary import PADDING


def fit(job: Job) -> Fitted:
    return fit_layers(job, _layers, learning_rate=0.003)


def _layers(words: Any, vocabulary: int, settings: ModelSettings) -> Any:
    from nlp.models.backend import keras

    # Convolutions take no mask. Zeroed before them, padding looks like the text's edge; after them, it wins no maximum.
    present = keras.ops.expand_dims(keras.ops.cast(keras.ops.not_equal(words, PADDING), "float32"), -1)
    vectors = keras.layers.Embedding(vocabulary, settings.embedding_size or 64)(words) * present
    found = [
        keras.layers.Conv1D(settings.units or 128, width, padding="same", activation="relu")(vectors)
        for width in settings.kernel_sizes
    ]
    features = keras.layers.GlobalMaxPooling1D()(keras.layers.Concatenate()(found) * present)
    return keras.layers.Dropout(0.5)(features)
