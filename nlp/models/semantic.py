"""The default kind: a message's likeness to stored examples, in meaning and in spelling, and a learned read-out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nlp.encoder.caching import cached_layers
from nlp.encoder.sentences import Encoder, load_encoder
from nlp.errors import InputError
from nlp.models import Fitted, Job, Reader
from nlp.ngrams import NgramIndex
from nlp.settings import NO_ENCODER, ModelSettings
from nlp.vectors import unit

MAX_STORED = 3000
_SHARPNESS = 1.5


def fit(job: Job) -> Fitted:
    encoder = None if job.settings.encoder == NO_ENCODER else load_encoder(job.settings.encoder, job.progress)
    layers = cached_layers(encoder, job.texts, job.cache, job.progress) if encoder else None
    if not encoder:
        job.cache.clear()
    job.progress(f"Training on {len(job.texts):,} examples")

    from nlp.models.backend import keras
    from nlp.models.ridge import solve_ridge

    stored = _choose_stored(job.labels)
    index = NgramIndex.of([job.texts[row] for row in stored])
    inputs = {"spelling": keras.Input((len(stored),), name="spelling")}
    cosine = inputs["spelling"]
    if layers is not None:
        centre = layers.mean(axis=0, dtype=np.float32) * len(layers) / (len(layers) + 10)
        inputs["meaning"] = keras.Input(layers.shape[1:], name="meaning")
        centred = keras.layers.Rescaling(1.0, (-centre).tolist())(inputs["meaning"])
        examples = keras.layers.Dense(len(stored), use_bias=False, kernel_initializer="zeros", name="stored_examples")
        meaning = examples(keras.layers.Flatten()(keras.layers.UnitNormalization()(centred)))
        examples.set_weights([unit(layers[stored] - centre).reshape(len(stored), -1).T])
        cosine = keras.layers.Rescaling(1 / (1 + layers.shape[1]))(keras.layers.Add()([cosine, meaning]))
    raised = keras.layers.Activation("exponential")(keras.layers.Rescaling(_SHARPNESS)(cosine))
    scale = float(1 / np.expm1(_SHARPNESS))
    likeness = keras.layers.Rescaling(scale, -scale, name="likeness")(raised)
    compare = keras.Model(inputs, likeness)

    def likeness_of(rows: np.ndarray) -> np.ndarray:
        batch = {"spelling": index.cosines([job.texts[row] for row in rows], len(stored))}
        return np.asarray(compare(batch if layers is None else batch | {"meaning": layers[rows].astype(np.float32)}))

    weights, held_out_scores = solve_ridge(likeness_of, stored, job.labels, job.classes)
    read_out = keras.layers.Dense(job.classes, use_bias=False, kernel_initializer="zeros", name="read_out")
    network = keras.Model(inputs, read_out(likeness), name="semantic")
    read_out.set_weights([weights])
    pipeline = {"encoder": job.settings.encoder, "identity": encoder and encoder.identity, "stored": len(stored)}
    return Fitted(network, pipeline, np.arange(len(job.texts)), held_out_scores, index._asdict())


def reader(pipeline: dict[str, Any], arrays: Mapping[str, np.ndarray], settings: ModelSettings) -> Reader:
    encoder = encoder_of(pipeline, settings)
    index = NgramIndex(*(arrays[name] for name in NgramIndex._fields))

    def read(texts: Sequence[str]) -> dict[str, np.ndarray]:
        inputs = {"spelling": index.cosines(texts, pipeline["stored"])}
        return inputs | {"meaning": encoder.layers(texts)} if encoder else inputs

    return read


def encoder_of(pipeline: dict[str, Any], settings: ModelSettings) -> Encoder | None:
    """The encoder that a model was trained with. Its folder may since have moved to where the settings say."""
    from nlp.encoder.files import identity

    if not pipeline.get("identity"):
        return None
    for name in (settings.encoder, pipeline["encoder"]):
        if identity(name) == pipeline["identity"]:
            return load_encoder(name)
    raise InputError(f"The encoder {pipeline['encoder']} has changed or gone since training. Run `myna train --force`.")


def _choose_stored(labels: np.ndarray) -> np.ndarray:
    """At most `MAX_STORED` rows, taken from each class in turn so that small classes keep all of theirs."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    grouped = shuffled[np.argsort(labels[shuffled], kind="stable")]
    turns = np.arange(len(labels)) - np.searchsorted(labels[grouped], labels[grouped])
    return np.sort(grouped[np.argsort(turns, kind="stable")[:MAX_STORED]])
