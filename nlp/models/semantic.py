"""The default kind: a message's likeness to stored examples, in meaning and in spelling, and a learned read-out."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any

import numpy as np

from nlp.encoder.caching import cached_layers
from nlp.encoder.files import identity
from nlp.encoder.sentences import Encoder, load_encoder
from nlp.errors import InputError
from nlp.models import Fitted, Job, Reader
from nlp.ngrams import NgramIndex
from nlp.off_topic import off_topic_texts
from nlp.settings import NO_ENCODER, ModelSettings
from nlp.text import normalise
from nlp.tidying import tidy

MAX_STORED = 3000

_FLOOR = 0.27
_FLOOR_FOR_SPELLING_ALONE = 0.2
_RELATED = 0.45
"""A built-in off-topic text whose cosine to one of the owner's examples reaches this may be on topic here."""
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d]{3}|[\u3040-\ud7a3]{2}")


def fit(job: Job) -> Fitted:
    names = _tag_names(job)
    background = off_topic_texts()
    texts = [*job.texts, *names.values(), *background]
    labels = np.array([*job.labels, *names, *[len(job.tags)] * len(background)])
    own = len(texts) - len(background)
    # Importing TensorFlow takes as long as encoding a large FAQ, so the two share the time.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "nlp.models.backend")
        encoder = None if job.settings.encoder == NO_ENCODER else load_encoder(job.settings.encoder, job.progress)
        layers = cached_layers(encoder, [_plain(text) for text in texts], job.cache, job.progress) if encoder else None
        if not encoder:
            job.cache.clear()
        job.progress(f"Training on {len(job.texts):,} examples")

    from nlp.models.likeness import Likeness
    from nlp.models.ridge import fit_read_out

    likeness = Likeness(texts, layers, _choose_stored(labels))
    on_topic = labels[likeness.stored] < len(job.tags)
    related = likeness.cosines(np.arange(own, len(texts)))[:, on_topic].max(axis=1) >= _RELATED
    kept = np.flatnonzero(np.append(np.ones(own, bool), ~related))
    likeness = Likeness(
        [texts[row] for row in kept], None if layers is None else layers[kept], _choose_stored(labels[kept])
    )
    read_out = fit_read_out(likeness.of, likeness.stored, labels[kept], job.classes)
    return Fitted(
        likeness.network(read_out.weights),
        {"encoder": job.settings.encoder, "identity": encoder and encoder.identity, "stored": len(likeness.stored)},
        np.arange(len(job.texts)),
        read_out.held_out[: len(job.texts)],
        likeness.index._asdict(),
        floor=_FLOOR if encoder else _FLOOR_FOR_SPELLING_ALONE,
        strangers=read_out.strangers[read_out.stranger_rows < len(job.texts)],
    )


def reader(pipeline: dict[str, Any], arrays: Mapping[str, np.ndarray], settings: ModelSettings) -> Reader:
    encoder = encoder_of(pipeline, settings)
    index = NgramIndex(*(arrays[name] for name in NgramIndex._fields))

    def read(texts: Sequence[str]) -> dict[str, np.ndarray]:
        inputs = {"spelling": index.cosines(texts, pipeline["stored"])}
        return inputs | {"meaning": encoder.layers([_plain(text) for text in texts])} if encoder else inputs

    return read


def encoder_of(pipeline: dict[str, Any], settings: ModelSettings) -> Encoder | None:
    """The encoder that a model was trained with. Its folder may since have moved to where the settings say."""
    if not pipeline.get("identity"):
        return None
    for name in (settings.encoder, pipeline["encoder"]):
        if identity(name) == pipeline["identity"]:
            return load_encoder(name)
    raise InputError(f"The encoder {pipeline['encoder']} has changed or gone since training. Run `myna train --force`.")


def _plain(text: str) -> str:
    """Patterns have punctuation and chat often has none, which should make no difference."""
    return normalise(text) or text


def _tag_names(job: Job) -> dict[int, str]:
    """A tag such as `opening_hours` is one more example of its intent, and often the most general one."""
    names = {label: normalise(tidy(_CAMEL_HUMP.sub(" ", tag))) for label, tag in enumerate(job.tags)}
    taken = {normalise(text) for text in job.texts}
    # "faq 1" and "faq 2" say nothing, and would only make their intents look alike.
    stems = [re.sub(r"[\d\s]", "", name) for name in names.values()]
    distinct = {stem for stem, count in zip(*np.unique(stems, return_counts=True), strict=True) if count == 1}
    return {
        label: name
        for label, name in names.items()
        if _WORD.search(name) and stems[label] in distinct and name not in taken
    }


def _choose_stored(labels: np.ndarray) -> np.ndarray:
    """At most `MAX_STORED` rows, taken from each class in turn so that small classes keep all of theirs."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    grouped = shuffled[np.argsort(labels[shuffled], kind="stable")]
    turns = np.arange(len(labels)) - np.searchsorted(labels[grouped], labels[grouped])
    return np.sort(grouped[np.argsort(turns, kind="stable")[:MAX_STORED]])
