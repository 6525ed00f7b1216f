"""The mean of a message's word vectors, through two dense layers. It ignores word order."""

from typing import Any

from nlp.models import Fitted, Job
from nlp.models.scratch import fit_layers
from nlp.models.scratch import reader as reader
from nlp.settings import ModelSettings


def fit(job: Job) -> Fitted:
    return fit_layers(job, _layers, learning_rate=0.01)


def _layers(words: Any, vocabulary: int, settings: ModelSettings) -> Any:
    from nlp.models.backend import keras

    vectors = keras.layers.Embedding(vocabulary, settings.embedding_size or 16, mask_zero=True)(words)
    features = keras.layers.GlobalAveragePooling1D()(vectors)
    for _ in range(2):
        features = keras.layers.Dense(settings.units or 16, activation="elu")(features)
    return features
