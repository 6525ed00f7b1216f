"""Which encoder reads a text.

An English FAQ is read by an English encoder, which is twice as fast as the multilingual one and more accurate.
A question in another language is then read by the multilingual encoder and crosses a bridge: a linear map to the
English encoder's vectors, fitted on the FAQ's own examples.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nlp.encoder.caching import Encodings
from nlp.encoder.files import converted, identity
from nlp.encoder.sentences import Encoder, load_encoder
from nlp.encoder.specs import ENGLISH
from nlp.errors import InputError
from nlp.language import languages
from nlp.models import Job
from nlp.settings import DEFAULT_ENCODER, NO_ENCODER, ModelSettings
from nlp.vectors import unit

_ENGLISH_EMPHASIS = (0.5, 1.0, 2.0)
_BRIDGE_TEXTS = 1500
_BRIDGE_PENALTY = 1.5


class Encoded(NamedTuple):
    layers: np.ndarray
    """[texts, layers, width]; without an encoder there are no layers."""
    emphasis: tuple[float, ...]
    """The weight of each layer, where spelling has a weight of one."""
    pipeline: dict[str, Any]
    arrays: dict[str, np.ndarray]


class Bridge(NamedTuple):
    from_centre: np.ndarray
    crossing: np.ndarray
    to_centre: np.ndarray

    def cross(self, layers: np.ndarray) -> np.ndarray:
        moved = _directions(layers, self.from_centre) @ self.crossing
        return np.asarray(self.to_centre + moved.reshape(len(layers), *self.to_centre.shape))


def encode(texts: Sequence[str], job: Job) -> Encoded:
    """Afterwards the job's cache holds what this needed, and nothing else."""
    encodings = Encodings(job.cache, job.progress)
    if job.settings.encoder == NO_ENCODER:
        encoded = Encoded(np.empty((len(texts), 0, 0), np.float16), (), {}, {})
    else:
        encoder = load_encoder(job.settings.encoder, job.progress)
        pipeline = {"encoder": job.settings.encoder, "identity": encoder.identity}
        if english := _english_encoder(job):
            layers, bridge = _encode_in_english(texts, english, encoder, encodings)
            encoded = Encoded(layers, _ENGLISH_EMPHASIS, pipeline | {"english": english.identity}, bridge._asdict())
        else:
            encoded = Encoded(encodings.layers(encoder, texts), (1.0,) * encoder.shape[0], pipeline, {})
    encodings.drop_unused()
    return encoded


class Meanings:
    """Reads messages as `encode` read the examples."""

    def __init__(self, pipeline: dict[str, Any], arrays: Mapping[str, np.ndarray], settings: ModelSettings) -> None:
        # A folder may have moved since training, to where the settings now say.
        self._name = _present(pipeline["identity"], settings.encoder, pipeline["encoder"])
        self._bridge = Bridge(*(arrays[name] for name in Bridge._fields)) if "english" in pipeline else None
        self.encoder = load_encoder(_present(pipeline["english"], ENGLISH.name) if self._bridge else self._name)
        converted(self._name, lambda _: None)  # It may be loaded late, but no member should wait for a download.

    def encoder_for(self, text: str) -> Encoder:
        return load_encoder(self._name) if self._bridge and _is_not_english(text, self.encoder) else self.encoder

    def layers(self, texts: Sequence[str], encoders: Sequence[Encoder]) -> np.ndarray:
        layers = np.empty((len(texts), *self.encoder.shape), np.float32)
        for encoder in set(encoders):
            rows = [row for row, reader in enumerate(encoders) if reader is encoder]
            found = encoder.layers([texts[row] for row in rows])
            layers[rows] = self._bridge.cross(found) if self._bridge and encoder is not self.encoder else found
        return layers


def language_of(text: str) -> str:
    """Nothing where the text gives no sign: any Latin letters might be English, a name or a slip of the hand."""
    return next(iter(languages(text, "?")), "?").strip("?")


def _present(wanted: str, *names: str) -> str:
    for name in names:
        if identity(name) == wanted:
            return name
    raise InputError(f"The encoder {names[-1]} has changed or gone since training. Run `myna train --force`.")


def _english_encoder(job: Job) -> Encoder | None:
    sample = job.texts[:: len(job.texts) // _BRIDGE_TEXTS + 1]
    # A few English words turn up in any language, so the English encoder must also know most of the others.
    if job.settings.encoder != DEFAULT_ENCODER or np.mean([language_of(text) == "en" for text in sample]) < 0.25:
        return None
    if np.mean([language_of(text) not in ("", "en") for text in sample]) > 0.1:
        return None
    english = load_encoder(ENGLISH.name, job.progress)
    words = [word for text in sample for word in text.split() if word.isalpha()]
    return english if sum(english.count_pieces(word) > 1 for word in words) <= 0.15 * len(words) else None


def _is_not_english(text: str, english: Encoder) -> bool:
    language = language_of(text)
    return language != "en" if language else english.count_pieces(text) >= 2 * len(text.split()) > 0


def _encode_in_english(
    texts: Sequence[str], english: Encoder, multilingual: Encoder, encodings: Encodings
) -> tuple[np.ndarray, Bridge]:
    layers = encodings.layers(english, texts)
    foreign = np.array([_is_not_english(text, english) for text in texts])
    # Chosen by their words, so that a new example seldom changes the choice and the cache goes on serving.
    native = sorted(np.flatnonzero(~foreign).tolist(), key=lambda row: zlib.crc32(texts[row].encode()))[:_BRIDGE_TEXTS]
    rows = [*native, *np.flatnonzero(foreign).tolist()]
    sources, others = np.split(encodings.layers(multilingual, [texts[row] for row in rows]), [len(native)])
    from_centre, to_centre = sources.mean(axis=0, dtype=np.float32), layers[native].mean(axis=0, dtype=np.float32)
    known = _directions(sources, from_centre)
    normal = known.T @ known + _BRIDGE_PENALTY * np.eye(known.shape[1], dtype=np.float32)
    bridge = Bridge(from_centre, np.linalg.solve(normal, known.T @ _directions(layers[native], to_centre)), to_centre)
    layers[foreign] = bridge.cross(others)
    return layers, bridge


def _directions(layers: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return unit(layers - centre).reshape(len(layers), centre.size)
