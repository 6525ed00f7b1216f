"""Serves a trained model with ONNX Runtime."""

import hashlib
import math
from collections.abc import Collection, Sequence

import numpy as np

from nlp.archive import DAMAGED, Archive
from nlp.calibration import evidence
from nlp.errors import InputError
from nlp.features.ngrams import sketch
from nlp.features.tidying import tidy
from nlp.guess import Guess
from nlp.models import load_kind
from nlp.models.semantic.encoders import Meanings
from nlp.ranking import Rankings
from nlp.runtime import open_session
from nlp.settings import ModelSettings
from nlp.text import normalise
from nlp.vectors import unit

_BATCH = 128


class Classifier:
    """Thread-safe."""

    def __init__(self, archive: bytes, settings: ModelSettings) -> None:
        contents = Archive.unpack(archive)
        self.manifest = contents.manifest
        self.tags = self.manifest.tags
        self._columns = {tag: column for column, tag in enumerate(self.tags)}
        self._arrays = contents.arrays
        self._caution = settings.caution
        pipeline = self.manifest.pipeline
        self._meanings = Meanings(pipeline, contents.arrays, settings) if "encoder" in pipeline else None
        self._read = load_kind(self.manifest.kind).reader(pipeline, contents.arrays, settings)
        try:
            self._session = open_session(contents.onnx)
        except Exception as error:  # ONNX Runtime's errors have no narrower common base.
            raise InputError(DAMAGED) from error

    def classify(self, texts: Sequence[str], blocked: Sequence[Collection[str]] | None = None) -> list[Guess]:
        """`blocked[i]` are the tags that may not be guessed for `texts[i]`."""
        guesses: list[Guess] = []
        for start in range(0, len(texts), _BATCH):
            scores = self.scores(texts[start : start + _BATCH])
            for row, tags in enumerate(blocked[start : start + _BATCH] if blocked else ()):
                scores[row, [self._columns[tag] for tag in tags if tag in self._columns]] = -math.inf
            guesses += map(self._guess, *Rankings.of(scores))
        return guesses

    def classify_unseen(self, texts: Sequence[str]) -> list[Guess | None]:
        """As if the model had not learned from the text in question; None where training did not measure that."""
        known: dict[int, int | None] = dict.fromkeys(self._arrays["learned_keys"].tolist())
        known |= {key: row for row, key in enumerate(self._arrays["held_out_keys"].tolist())}
        keys = [text_key(tidy(text)) for text in texts]
        fresh = iter(self.classify([text for text, key in zip(texts, keys, strict=True) if key not in known]))

        def held_out(row: int | None) -> Guess | None:
            classes, scores = self._arrays["held_out_classes"], self._arrays["held_out_scores"]
            return None if row is None else self._guess(classes[row], scores[row])

        return [held_out(known[key]) if key in known else next(fresh) for key in keys]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, near each other for texts that mean the same."""
        tidied = [tidy(text) for text in texts]
        if not self._meanings:
            return sketch(tidied)
        layers = unit(self._meanings.layers(tidied, [self._meanings.encoder_for(text) for text in tidied]))
        return unit(layers.reshape(len(texts), math.prod(layers.shape[1:])))

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """The network's output: a column for each tag, and a last one for off-topic."""
        return np.asarray(self._session.run(None, self._read([tidy(text) for text in texts]))[0])

    def _guess(self, classes: np.ndarray, scores: np.ndarray) -> Guess:
        ranked = [pair for pair in zip(classes.tolist(), scores.tolist(), strict=True) if pair[1] > -math.inf]
        if not ranked:
            return Guess("", 0.0, "unknown", False, (), 0.0)
        strength = evidence(ranked[0][1], ranked[1][1] if ranked[1:] else 0.0)
        decision, certain = self.manifest.calibration.decide(strength, ranked[0][1], self._caution)
        ranking = tuple((self.tags[column], min(max(score, 0.0), 1.0)) for column, score in ranked)
        margin = ranking[0][1] - (ranking[1][1] if ranking[1:] else 0.0)
        return Guess(ranking[0][0], self.manifest.calibration.confidence(strength), decision, certain, ranking, margin)


def text_key(text: str) -> int:
    """Tells tidied texts apart without keeping their words."""
    return int.from_bytes(hashlib.sha256((normalise(text) or text).encode()).digest()[:8], signed=True)
