"""Teacher forcing, with a checkpoint to resume from. Only training imports this."""

import math
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nlp.formats.files import replacing
from nlp.generator.network import Network, teacher_forced
from nlp.generator.pieces import PAD
from nlp.generator.sources import Source, extend_runs, run_kinds
from nlp.models.backend import keras

_BATCH = 32
_USUAL_EPOCHS = 4
_FEWEST_STEPS, _MOST_STEPS = 200, 2400
_LEARNING_RATE = 4e-3
_SAVE_SECONDS = 10


class Lesson(NamedTuple):
    source: Source
    meaning: np.ndarray
    reply: Sequence[int]


class Checkpoint(NamedTuple):
    path: Path
    job: str
    """Only a training of the same job resumes from it."""

    def save(self, variables: Sequence[Any]) -> None:
        with replacing(self.path) as file:
            np.savez(file, *(variable.numpy() for variable in variables), job=self.job)

    def restore(self, variables: Sequence[Any]) -> bool:
        try:
            with self.path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
                if saved["job"] != self.job:
                    return False
                values = [saved[f"arr_{place}"] for place in range(len(variables))]
        except (FileNotFoundError, zipfile.BadZipFile, EOFError, KeyError, ValueError):
            return False
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
        return True


def usual_epochs(lessons: int) -> int:
    """More for a small file, which has few steps in each, and fewer for a large one."""
    per_epoch = math.ceil(lessons / _BATCH)
    return max(1, _FEWEST_STEPS // per_epoch, min(_USUAL_EPOCHS, _MOST_STEPS // per_epoch))


def fit(
    network: Network, lessons: Sequence[Lesson], epochs: int, checkpoint: Checkpoint, progress: Callable[[str], None]
) -> None:
    steps = epochs * math.ceil(len(lessons) / _BATCH)
    model = teacher_forced(network)
    optimizer = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(_LEARNING_RATE, steps), global_clipnorm=1)
    optimizer.build(model.trainable_variables)
    variables = [*model.trainable_variables, *optimizer.variables]
    resumed = checkpoint.restore(variables)
    done = int(optimizer.iterations.numpy())
    if resumed:
        progress(f"Resuming from the checkpoint at {done / steps:.0%}.")

    learn, losses, saved = _step(model, optimizer), [], time.monotonic()
    for step, rows in enumerate(islice(_order(lessons, epochs), done, None), done + 1):
        losses.append(float(learn(batch([lessons[row] for row in rows]))))
        if step == steps or time.monotonic() - saved >= _SAVE_SECONDS:
            checkpoint.save(variables)
            epoch = math.ceil(epochs * step / steps)
            progress(f"Epoch {epoch} of {epochs}, {step / steps:.0%} done, loss {np.mean(losses):.2f}")
            losses, saved = [], time.monotonic()


def batch(lessons: Sequence[Lesson]) -> list[np.ndarray]:
    """The inputs of `teacher_forced`."""
    source = _padded([lesson.source.pieces for lesson in lessons])
    replies = _padded([np.array(lesson.reply, np.int32) for lesson in lessons])
    runs = [np.zeros(source.shape, np.int16)]
    for written in replies.T[:-1]:
        runs.append(extend_runs(runs[-1], source, written))
    clues = _padded([lesson.source.clues for lesson in lessons])
    meanings = np.stack([lesson.meaning for lesson in lessons])
    return [source, clues, meanings, replies[:, :-1], run_kinds(np.stack(runs[1:], axis=1)), replies[:, 1:]]


def _padded(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return np.asarray(keras.utils.pad_sequences(arrays, dtype=arrays[0].dtype, padding="post", value=PAD))


def _order(lessons: Sequence[Lesson], epochs: int) -> Iterator[np.ndarray]:
    """The same batches on every run. Each holds replies of like length, so that little of it is padding."""
    random = np.random.default_rng(0)
    lengths = np.array([len(lesson.reply) for lesson in lessons])
    for _ in range(epochs):
        rows = np.argsort(lengths * random.uniform(1, 1.5, len(lengths)))
        for start in random.permutation(range(0, len(rows), _BATCH)):
            yield rows[start : start + _BATCH]


def _step(model: Any, optimizer: Any) -> Any:
    """One graph for batches of every shape, where `model.fit` would trace several."""
    import tensorflow as tf

    def learn(inputs: list[Any]) -> Any:
        with tf.GradientTape() as tape:
            total = tf.reduce_sum(model(inputs, training=True))
        gradients = map(tf.convert_to_tensor, tape.gradient(total, model.trainable_variables))
        optimizer.apply(list(gradients), model.trainable_variables)
        return total / tf.math.count_nonzero(inputs[-1], dtype=tf.float32)

    signature = [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in model.inputs]
    return tf.function(learn, input_signature=[signature], autograph=False)
