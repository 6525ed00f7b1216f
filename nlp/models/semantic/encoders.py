"""Which encoder reads a text.

An English FAQ is read by an English encoder, which is several times as fast as the multilingual one and more accurate.
A question in another language is then read by the multilingual encoder and crosses a bridge: a linear map to the
English encoder's vectors, fitted on the FAQ's own texts.
"""

import logging
import threading
import time
import zlib
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from nlp import InputError
from nlp.encoder.caching import Encodings
from nlp.encoder.files import converted, folder_of, identity
from nlp.encoder.sentences import Encoder, load_encoder
from nlp.encoder.specs import ENGLISH
from nlp.language import languages
from nlp.models import Job
from nlp.models.semantic.vocabulary import Vocabulary, described_by
from nlp.settings import DEFAULT_ENCODER, NO_ENCODER, ModelSettings
from nlp.vectors import Frozen, unit

log = logging.getLogger(__name__)

_ENGLISH_EMPHASIS = (0.5, 1.0, 2.0)
_EMPHASIS = 3.0
"""Of another encoder's layers together."""
_SAMPLE = 1500
_BRIDGE_WORDS, _BRIDGE_WORDS_AN_INTENT, _MOST_BRIDGE_WORDS = 1000, 20, 6000
_OFF_TOPIC_WORDS = 2000
_ANCHOR_WORDS = 30
_REST_SECONDS = 300
_BRIDGE_PENALTY = 1.0


class Encoded(NamedTuple):
    layers: np.ndarray
    """[texts, layers, width]; without an encoder there are no layers."""
    emphasis: tuple[float, ...]
    """The weight of each layer, where spelling has a weight of one."""
    pipeline: dict[str, Any]
    arrays: dict[str, np.ndarray]


class Read(NamedTuple):
    layers: np.ndarray
    tokens: dict[int, np.ndarray]
    """By row, for the texts that did not have to cross the bridge."""
    frozen: list[Frozen]
    """The layers as they were before it."""


class Bridge(NamedTuple):
    from_centre: np.ndarray
    crossing: np.ndarray
    to_centre: np.ndarray

    def cross(self, layers: np.ndarray) -> np.ndarray:
        moved = _directions(layers, self.from_centre) @ self.crossing
        return np.asarray(self.to_centre + moved.reshape(len(layers), *self.to_centre.shape))


def english_encoder(job: Job) -> Encoder | None:
    """None unless the FAQ is in English and the choice is Myna's."""
    sample = job.texts[:: len(job.texts) // _SAMPLE + 1]
    spoken = [language_of(text) for text in sample]
    english, other = spoken.count("en"), len(spoken) - spoken.count("en") - spoken.count("")
    if job.settings.encoder != DEFAULT_ENCODER or not english or other > 0.1 * len(sample):
        return None
    # A few English words turn up in any language, so the English encoder must also know most of the others.
    encoder = load_encoder(ENGLISH.name, job.progress)
    words = [word for text in sample for word in text.split() if word.isalpha()]
    return encoder if sum(encoder.count_pieces(word) > 1 for word in words) <= 0.3 * len(words) else None


def encode(texts: Sequence[str], labels: np.ndarray, english: Encoder | None, job: Job) -> Encoded:
    """Afterwards the job's cache holds what this needed, and nothing else."""
    encodings = Encodings(job.cache, job.progress)
    if job.settings.encoder == NO_ENCODER:
        encoded = Encoded(np.empty((len(texts), 0, 0), np.float16), (), {}, {})
    else:
        encoder = load_encoder(job.settings.encoder, job.progress)
        pipeline, depth = {"encoder": job.settings.encoder, "identity": encoder.identity}, encoder.shape[0]
        if english:
            described = described_by(texts, labels, len(job.tags))
            layers, tokens = encodings.encode(english, texts, described.tolist())
            foreign = np.array([_is_not_english(text, english) for text in texts])
            bridge = _bridge(_anchors(texts, labels, ~foreign), english, encoder, encodings)
            layers[foreign] = bridge.cross(encodings.encode(encoder, list(compress(texts, foreign)))[0])
            arrays = bridge._asdict() | Vocabulary.of(tokens, labels[described], len(job.tags))._asdict()
            encoded = Encoded(layers, _ENGLISH_EMPHASIS, pipeline | {"english": english.identity}, arrays)
        else:
            encoded = Encoded(encodings.encode(encoder, texts)[0], (_EMPHASIS / depth,) * depth, pipeline, {})
    encodings.drop_unused()
    return encoded


class Encoders:
    """Reads messages as `encode` read the examples."""

    def __init__(self, pipeline: dict[str, Any], arrays: Mapping[str, np.ndarray], settings: ModelSettings) -> None:
        # A folder may have moved since training, to where the settings now say.
        self._name = _present(pipeline["identity"], settings.encoder, pipeline["encoder"])
        self._bridge = Bridge(*(arrays[name] for name in Bridge._fields)) if "english" in pipeline else None
        self.main = load_encoder(_present(pipeline["english"], ENGLISH.name) if self._bridge else self._name)
        converted(self._name, lambda _: None)  # It may be loaded late, but no member should wait for a download.
        self._main_space = pipeline.get("english", pipeline["identity"])
        self._bridged_space = f"{pipeline['identity']} beside {self._main_space}"
        self.centres: dict[str, np.ndarray] = {}
        """The middle of the FAQ in each space of `Read.frozen`. A model in format 1 has none."""
        if "faq_centre" in arrays:
            bridged = {self._bridged_space: self._bridge.from_centre} if self._bridge else {}
            self.centres = {self._main_space: arrays["faq_centre"]} | bridged
        self._multilingual: Encoder | None = None
        self._fetching = threading.Lock()

    def encoder_for(self, text: str) -> Encoder:
        if not (self._bridge and _is_not_english(text, self.main)):
            return self.main
        if not self._multilingual and folder_of(self._name).is_dir():
            self._multilingual = load_encoder(self._name)
        elif not self._multilingual and self._fetching.acquire(blocking=False):
            threading.Thread(target=self._fetch, daemon=True).start()
        return self._multilingual or self.main

    def _fetch(self) -> None:
        """The cache was deleted while the bot ran. Until the encoder is back, the English one reads everything."""
        try:
            converted(self._name, log.info)
        except InputError as error:
            log.error("%s", error)
            time.sleep(_REST_SECONDS)
        finally:
            self._fetching.release()

    def encode(self, texts: Sequence[str], encoders: Sequence[Encoder]) -> Read:
        frozen: dict[int, Frozen] = {}
        layers, tokens = np.empty((len(texts), *self.main.shape), np.float32), {}
        for encoder in set(encoders):
            rows = [row for row, reader in enumerate(encoders) if reader is encoder]
            for row, encoded in zip(rows, encoder.encode([texts[row] for row in rows]), strict=True):
                if self._bridge and encoder is not self.main:
                    [layers[row]] = self._bridge.cross(encoded.layers[None])
                    frozen[row] = Frozen(self._bridged_space, encoded.layers, foreign=True)
                else:
                    layers[row], tokens[row] = encoded
                    frozen[row] = Frozen(self._main_space, encoded.layers)
        return Read(layers, tokens, [frozen[row] for row in range(len(texts))])


def language_of(text: str) -> str:
    """Nothing where the text gives no sign: any Latin letters might be English, a name or a slip of the hand."""
    return next(iter(languages(text, "?")), "?").strip("?")


def _present(wanted: str, *names: str) -> str:
    for name in names:
        if identity(name) == wanted:
            return name
    raise InputError(f"The encoder {names[-1]} has changed or gone since training. Run `myna train --force`.")


def _is_not_english(text: str, english: Encoder) -> bool:
    language = language_of(text)
    return language != "en" if language else english.count_pieces(text) >= 2 * len(text.split()) > 0


def _anchors(texts: Sequence[str], labels: np.ndarray, native: np.ndarray) -> list[str]:
    """The texts that the bridge is fitted on. The multilingual encoder is slow, so the classes share a budget."""
    classes = labels.max() + 1
    left = np.full(classes, min(_BRIDGE_WORDS + _BRIDGE_WORDS_AN_INTENT * classes, _MOST_BRIDGE_WORDS) / classes)
    # A message lands among the anchors, so without enough off-topic ones every message would land in the FAQ.
    left[-1], anchors = _OFF_TOPIC_WORDS, []
    # Chosen by their words, so that a new example seldom changes the choice and the cache goes on serving.
    for row in sorted(
        native.nonzero()[0].tolist(), key=lambda row: (len(texts[row]) > 200, zlib.crc32(texts[row].encode()))
    ):
        if left[labels[row]] > 0:
            words = texts[row].split()[:_ANCHOR_WORDS]
            left[labels[row]] -= len(words) + 2
            anchors.append(" ".join(words))
    return anchors


def _bridge(anchors: Sequence[str], english: Encoder, multilingual: Encoder, encodings: Encodings) -> Bridge:
    sources, targets = (encodings.encode(encoder, anchors)[0] for encoder in (multilingual, english))
    from_centre, to_centre = sources.mean(axis=0, dtype=np.float32), targets.mean(axis=0, dtype=np.float32)
    known = _directions(sources, from_centre)
    gram = known @ known.T + _BRIDGE_PENALTY * np.eye(len(known), dtype=np.float32)
    moves = (targets - to_centre).reshape(len(known), -1)
    return Bridge(from_centre, known.T @ np.linalg.solve(gram, moves), to_centre)


def _directions(layers: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return unit(layers - centre).reshape(len(layers), centre.size)
