"""Serves a trained model with ONNX Runtime."""

import hashlib
from collections.abc import Collection, Sequence

import numpy as np

from nlp.archive import DAMAGED, Archive
from nlp.errors import InputError
from nlp.guess import Guess
from nlp.models import load_kind
from nlp.models.semantic import encoder_of
from nlp.ngrams import sketch
from nlp.runtime import open_session
from nlp.settings import ModelSettings
from nlp.text import normalise
from nlp.tidying import tidy

_BATCH = 64
_NOTHING = Guess("", 0.0, "unknown", False, (), 0.0)


class Classifier:
    """Thread-safe."""

    def __init__(self, archive: bytes, settings: ModelSettings) -> None:
        contents = Archive.unpack(archive)
        self.manifest = contents.manifest
        self.tags = self.manifest.tags
        self._columns = {tag: column for column, tag in enumerate(self.tags)}
        self._arrays = contents.arrays
        self._caution = {"low": -0.15, "normal": 0.0, "high": 0.15}[settings.caution]
        self._encoder = encoder_of(self.manifest.pipeline, settings) if self.manifest.kind == "semantic" else None
        self._read = load_kind(self.manifest.kind).reader(self.manifest.pipeline, contents.arrays, settings)
        try:
            self._session = open_session(contents.onnx)
        except Exception as error:  # ONNX Runtime's errors have no narrower common base.
            raise InputError(DAMAGED) from error

    def classify(self, texts: Sequence[str], blocked: Sequence[Collection[str]] | None = None) -> list[Guess]:
        """`blocked[i]` are the tags that may not be guessed for `texts[i]`."""
        guesses: list[Guess] = []
        for start in range(0, len(texts), _BATCH):
            scores = self._session.run(None, self._read([tidy(text) for text in texts[start : start + _BATCH]]))[0]
            guesses += [self._guess(row, blocked[i] if blocked else ()) for i, row in enumerate(scores, start)]
        return guesses

    def classify_unseen(self, texts: Sequence[str]) -> list[Guess | None]:
        """As if the model had not learned from the text in question; None where training did not measure that."""
        rows = {key: row for row, key in enumerate(self._arrays["held_out_keys"].tolist())}
        learned = set(self._arrays["learned_keys"].tolist())
        keys = [text_key(tidy(text)) for text in texts]
        fresh = iter(self.classify([text for text, key in zip(texts, keys, strict=True) if key not in learned]))
        scores = self._arrays["held_out_scores"]
        return [
            self._guess(scores[rows[key]].astype(np.float32), ())
            if key in rows
            else None
            if key in learned
            else next(fresh)
            for key in keys
        ]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, near each other for texts that mean the same."""
        tidied = [tidy(text) for text in texts]
        return self._encoder.embed(tidied) if self._encoder else sketch(tidied)

    def _guess(self, scores: np.ndarray, blocked: Collection[str]) -> Guess:
        order = [c for c in np.argsort(-scores[:-1])[: 5 + len(blocked)].tolist() if self.tags[c] not in blocked][:5]
        if not order:
            return _NOTHING
        calibration = self.manifest.calibration
        confidence = float(calibration.confidence(scores[order[0]], scores[[*order[1:2], -1]].max()))
        ranking = tuple((self.tags[column], min(max(float(scores[column]), 0.0), 1.0)) for column in order)
        margin = ranking[0][1] - (ranking[1][1] if len(ranking) > 1 else 0)
        sure = confidence - self._caution
        if sure >= calibration.answer:
            return Guess(ranking[0][0], confidence, "answer", confidence >= calibration.certain, ranking, margin)
        decision = "suggest" if confidence >= calibration.suggest else "unknown"
        return Guess(ranking[0][0], confidence, decision, False, ranking, margin)  # type: ignore[arg-type]


def text_key(text: str) -> int:
    """Tells texts apart without keeping their words."""
    return int.from_bytes(hashlib.sha256((normalise(text) or text).encode()).digest()[:8], signed=True)
