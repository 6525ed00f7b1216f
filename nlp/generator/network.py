"""The Keras encoder and decoder. Only training imports this."""

from typing import Any, NamedTuple

from nlp.generator.pieces import PAD
from nlp.generator.sources import CLUES, RUN_KINDS
from nlp.models.backend import keras

_EMBEDDING = 64
_READER = 64
_WRITER = 192
_DROPOUT = 0.2


class Network(NamedTuple):
    encoder: Any
    decoder: Any
    """Takes whole replies in training, and one piece at a time in a search."""


def build(vocabulary: int, width: int) -> Network:
    embedding = keras.layers.Embedding(
        vocabulary, _EMBEDDING, embeddings_initializer=keras.initializers.RandomNormal(0, 0.3)
    )
    return Network(_encoder(embedding, width), _decoder(embedding, vocabulary))


def teacher_forced(network: Network) -> Any:
    """Gives the loss of each piece of known replies, be it written or copied. Padding has none."""
    ops = keras.ops
    source, clues, meaning = network.encoder.inputs
    written, runs = network.decoder.inputs[:2]
    targets = keras.Input((None,), dtype="int32", name="targets")
    own, copied, *_ = network.decoder([written, runs, *network.encoder([source, clues, meaning])])
    target = ops.expand_dims(targets, -1)
    places = ops.cast(ops.equal(target, ops.expand_dims(source, 1)), "float32")
    chance = ops.squeeze(ops.take_along_axis(own, target, axis=-1), -1) + ops.sum(copied * places, axis=-1)
    loss = -ops.log(chance + 1e-9) * ops.cast(ops.not_equal(targets, PAD), "float32")
    return keras.Model([source, clues, meaning, written, runs, targets], loss)


def _encoder(embedding: Any, width: int) -> Any:
    """Gives what attention looks at, a standing score for each place, and the decoder's first state."""
    layers, ops = keras.layers, keras.ops
    source = keras.Input((None,), dtype="int32", name="source")
    clues = keras.Input((None, CLUES), name="clues")
    meaning = keras.Input((width,), name="meaning")

    trust = layers.Dense(32, activation="relu")(clues)
    pieces = ops.concatenate([embedding(source), trust], axis=-1)
    # Padding comes last, so it cannot reach an earlier state, and only attention has to mask it.
    read = layers.LSTM(_READER, return_sequences=True)(pieces)
    memory = layers.Dense(_READER)(ops.concatenate([pieces, read], axis=-1))
    prior = ops.squeeze(layers.Dense(1)(trust), -1) - 1e4 * ops.cast(ops.equal(source, PAD), "float32")
    gist = layers.Dropout(0.5)(meaning * width**0.5)
    state = [layers.Dense(_WRITER, activation="tanh")(gist) for _ in range(2)]
    return keras.Model([source, clues, meaning], [memory, prior, *state], name="encoder")


def _decoder(embedding: Any, vocabulary: int) -> Any:
    """Gives the chance of writing each piece, the chance of copying from each place, and its next state."""
    layers, ops = keras.layers, keras.ops
    written = keras.Input((None,), dtype="int32", name="written")
    runs = keras.Input((None, None, RUN_KINDS), name="runs")
    memory = keras.Input((None, _READER), name="memory")
    prior = keras.Input((None,), name="prior")
    state = [keras.Input((_WRITER,), name=name) for name in ("hidden", "cell")]

    lstm = layers.LSTM(_WRITER, return_sequences=True, return_state=True)
    thought, *next_state = lstm(layers.Dropout(_DROPOUT)(embedding(written)), initial_state=state)
    thought = layers.Dropout(_DROPOUT)(thought)

    by_content = ops.matmul(layers.Dense(_READER)(thought), ops.transpose(memory, (0, 2, 1))) / _READER**0.5
    loyalty = layers.Dense(RUN_KINDS, kernel_initializer="zeros", bias_initializer=keras.initializers.Constant(2))
    by_run = ops.squeeze(ops.matmul(runs, ops.expand_dims(loyalty(thought), -1)), -1)
    attention = ops.softmax(by_content + by_run + ops.expand_dims(prior, 1))

    attended_runs = ops.squeeze(ops.matmul(ops.expand_dims(attention, 2), runs), 2)
    seen = ops.concatenate([thought, ops.matmul(attention, memory), attended_runs], axis=-1)
    copying = layers.Dense(1, activation="sigmoid")(layers.Dense(32, activation="relu")(seen))
    own = layers.Dense(vocabulary, activation="softmax")(layers.Dense(_EMBEDDING * 2, activation="tanh")(seen))
    outputs = [(1 - copying) * own, copying * attention, *next_state]
    return keras.Model([written, runs, memory, prior, *state], outputs, name="decoder")
