"""Trains a network with a validation split and early stopping, then lets it learn the held-out examples too."""

import math
from typing import Any

import numpy as np

from nlp.models import Fitted, Job
from nlp.models.backend import keras
from nlp.models.scratch import INPUT, Layers
from nlp.models.scratch.augmentation import EXAMPLES_PER_BATCH, Augmenter, validation_rows
from nlp.models.scratch.thresholds import calibrate
from nlp.words.pipeline import Pipeline

_FEWEST_STEPS = 20
"""An epoch goes round a small FAQ several times, or it would be a single step."""
_LEAST_GAIN = 0.005
_VALIDATION_BATCH = 256


def fit_network(job: Job, pipeline: Pipeline, layers: Layers, learning_rate: float) -> Fitted:
    settings = job.settings
    keras.utils.set_random_seed(0)
    words = keras.Input((None,), dtype="int32", name=INPUT)
    features = layers(words, len(pipeline.vocabulary), settings)
    scores = keras.layers.Dense(job.classes, activation="softmax", name="intent")(features)
    network = keras.Model(words, scores, name=settings.kind)
    # The optimiser's state would triple the archive, so it belongs to a twin with the same layers.
    learner = keras.Model(words, scores)
    learner.compile(keras.optimizers.Adam(learning_rate), "sparse_categorical_crossentropy", metrics=["accuracy"])

    rows = [pipeline.encode(text) for text in job.texts]
    held_out = validation_rows(job.texts, job.labels, settings.validation_split)
    learned = np.setdiff1d(np.arange(len(rows)), held_out)
    validation = (pipeline.batch([rows[row] for row in held_out]), job.labels[held_out]) if len(held_out) else None

    def practise(chosen: np.ndarray, epochs: int, **options: Any) -> dict[str, list[float]]:
        augmenter = Augmenter(pipeline, [rows[row] for row in chosen], job.labels[chosen], len(job.tags))
        steps = max(math.ceil(len(chosen) / EXAMPLES_PER_BATCH), _FEWEST_STEPS)
        run = learner.fit(
            _dataset(augmenter), epochs=epochs, steps_per_epoch=steps, shuffle=False, verbose=0, **options
        )
        return dict(run.history)

    def announce(epoch: int, logs: dict[str, float]) -> None:
        tested = f", {logs['val_accuracy']:.0%} on held-out examples" if validation else ""
        job.progress(f"Epoch {epoch + 1}: accuracy {logs['accuracy']:.0%}{tested}")

    job.progress(f"Training on {len(rows):,} examples")
    callbacks = [keras.callbacks.LambdaCallback(on_epoch_end=announce)]
    if settings.patience:
        callbacks.append(
            keras.callbacks.EarlyStopping("val_loss" if validation else "loss", _LEAST_GAIN, settings.patience)
        )
    history = practise(
        learned,
        settings.epochs,
        callbacks=callbacks,
        validation_data=validation,
        validation_batch_size=_VALIDATION_BATCH,
    )
    held_out_scores = np.empty((0, job.classes), np.float32)
    if validation:
        held_out_scores = network.predict(validation[0], _VALIDATION_BATCH, verbose=0)
    # A moderator's correction must count even if it fell in the validation split. Smaller steps settle the weights.
    learner.optimizer.learning_rate = learning_rate / 3
    practise(np.arange(len(rows)), math.ceil(len(history["loss"]) / 3))
    calibration = calibrate(held_out_scores, job.labels[held_out])
    return Fitted(network, pipeline.model_dump(mode="json"), held_out, held_out_scores, calibration, history=history)


def _dataset(augmenter: Augmenter) -> Any:
    """Says that batches differ in length, which Keras cannot tell from a plain generator."""
    import tensorflow as tf

    shapes = (tf.TensorSpec((None, None), "int32"), tf.TensorSpec((None,), "int64"))
    return tf.data.Dataset.from_generator(augmenter.batches, output_signature=shapes)
