"""Serves a trained model with ONNX Runtime."""

import hashlib
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from nlp import InputError
from nlp.archive import DAMAGED, Archive
from nlp.calibration import NO_RESEMBLANCE, PLACES, Guess, is_contested, score_clues
from nlp.faq.intents import OFF_TOPIC
from nlp.features.ngrams import sketch
from nlp.features.posts import post_likeness, questions, views, width
from nlp.features.tidying import is_asking, tidy
from nlp.lookup import LookUp, explained, supported
from nlp.models import Reading, load_kind
from nlp.models.semantic.encoders import Encoders
from nlp.runtime import open_session
from nlp.settings import ModelSettings
from nlp.text import normalise
from nlp.vectors import Frozen, unit

_BATCH = 128
_EVEN = 0.5
_SPELLING = "spelling"
_LONGEST_REMARK = 200
"""A longer text reads like a remark for all the story that it tells."""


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
        self._encoders = Encoders(pipeline, contents.arrays, settings) if "encoder" in pipeline else None
        self.centres = (self._encoders and self._encoders.centres) or {_SPELLING: np.zeros_like(sketch([""]))}
        """The middle of the FAQ in each space that `frozen` may give. Without an encoder, spelling stands in."""
        self._read = load_kind(self.manifest.kind).reader(pipeline, contents.arrays, settings)
        try:
            self._session = open_session(contents.onnx)
        except Exception as error:  # ONNX Runtime's errors have no narrower common base.
            raise InputError(DAMAGED) from error

    def classify(
        self, texts: Sequence[str], blocked: Sequence[Collection[str]] | None = None, look_up: LookUp | None = None
    ) -> list[Guess]:
        """`blocked[i]` are the tags that may not be guessed for `texts[i]`. `look_up` brings in labels."""
        parts = [(views(text), questions(text)) for text in texts]
        guesses = self._guesses(
            (
                (part, tags)
                for (seen, asked), tags in zip(parts, blocked or [()] * len(texts), strict=True)
                for part in (*seen, *(views(question)[0] for question in asked))
            ),
            look_up,
        )
        return [_combined(list(islice(guesses, len(seen))), list(islice(guesses, len(asked)))) for seen, asked in parts]

    def classify_unseen(self, texts: Sequence[str]) -> list[Guess | None]:
        """As if the model had not learned from the text in question; None where training did not measure that."""
        known: dict[int, int | None] = dict.fromkeys(self._arrays["learned_keys"].tolist())
        known |= {key: row for row, key in enumerate(self._arrays["held_out_keys"].tolist())}
        keys = [text_key(tidy(views(text)[0])) for text in texts]
        fresh = iter(self.classify([text for text, key in zip(texts, keys, strict=True) if key not in known]))

        def held_out(text: str, row: int | None) -> Guess | None:
            classes, scores = self._arrays["held_out_classes"], self._arrays["held_out_scores"]
            return None if row is None else self._guess(text, classes[row], scores[row], 0.0, {})

        return [
            held_out(text, known[key]) if key in known else next(fresh) for text, key in zip(texts, keys, strict=True)
        ]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, near each other for texts that mean the same."""
        tidied = [tidy(views(text)[0]) for text in texts]
        if not self._encoders:
            return sketch(tidied)
        layers = unit(self._encoders.encode(tidied, [self._encoders.encoder_for(text) for text in tidied])[0])
        return unit(layers.reshape(len(texts), math.prod(layers.shape[1:])))

    def frozen(self, texts: Sequence[str]) -> Sequence[Frozen]:
        """The texts' gists as `classify` hands them to `look_up`."""
        tidied = [tidy(views(text)[0]) for text in texts]
        return self._frozen(tidied, self._read(tidied))

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """The network's output: a column for each tag, and a last one for off-topic."""
        return np.asarray(self._session.run(None, self._read([tidy(text) for text in texts]).inputs)[0])

    def _guesses(self, parts: Iterator[tuple[str, Collection[str]]], look_up: LookUp | None) -> Iterator[Guess]:
        """For each text, with the tags that are blocked for it."""
        while batch := list(islice(parts, _BATCH)):
            texts = [tidy(text) for text, _ in batch]
            reading = self._read(texts)
            scores = self._session.run(None, reading.inputs)[0]
            frozen = self._frozen(texts, reading) if look_up else ()
            for row, (text, (_, tags)) in enumerate(zip(texts, batch, strict=True)):
                scores[row, [self._columns[tag] for tag in tags if tag in self._columns]] = -math.inf
                guess = self._weighed(text, reading, row, scores[row], {})
                if look_up and (support := look_up(text, frozen[row], guess, partial(self._may_guess, tags))):
                    guess = self._weighed(text, reading, row, supported(scores[row], support, self._columns), support)
                yield guess

    def _may_guess(self, blocked: Collection[str], tag: str) -> bool:
        return tag == OFF_TOPIC or (tag in self._columns and tag not in blocked)

    def _frozen(self, texts: Sequence[str], reading: Reading) -> Sequence[Frozen]:
        return [Frozen(_SPELLING, row[None]) for row in sketch(texts)] if _SPELLING in self.centres else reading.frozen

    def _weighed(self, text: str, reading: Reading, row: int, scores: np.ndarray, support: dict[str, float]) -> Guess:
        """The guess for one row of a reading. `support` is that of the labels, which the scores include."""
        classes = np.argsort(-scores[:-1])[:PLACES]
        clues, labelled = reading.clues(row, classes[0]), explained(support.get(self.tags[classes[0]], 0))
        if clues:
            clues["unexplained"] *= 1 - labelled
        guess = self._guess(text, classes, scores[classes], scores[-1], clues)
        if guess.decision == "answer":
            stance = self.manifest.stances.get(guess.tag)
            stated = width(text) <= _LONGEST_REMARK and not is_asking(text) and labelled < _EVEN
            if (stance and stance.contradicts(text)) or (stated and reading.is_remark(row, classes[0])):
                return replace(guess, confidence=_EVEN, decision="suggest", certain=False, doubted=True)
        elif explained(support.get(OFF_TOPIC, 0)) >= _EVEN:
            return replace(guess, doubted=True)
        return guess

    def _guess(
        self, text: str, classes: np.ndarray, scores: np.ndarray, off_topic: float, word_clues: dict[str, float]
    ) -> Guess:
        ranked = {self.tags[column]: score for column, score in zip(classes, scores.tolist()) if score > -math.inf}  # noqa: B905
        if not ranked:
            return Guess("", 0.0, "unknown", False, (), 0.0)
        calibration = (self.manifest.word_calibration if word_clues else None) or self.manifest.calibration
        clues = score_clues(*ranked.values()) | word_clues | {"post": post_likeness(text)}
        strength, contested = calibration.strength(clues), is_contested(clues, off_topic)
        decision, certain = calibration.decide(strength, contested, self._caution)
        ranking = tuple((tag, min(max(score, 0.0), 1.0)) for tag, score in ranked.items())
        margin = ranking[0][1] - (ranking[1][1] if ranking[1:] else 0.0)
        confidence = min(calibration.confidence(strength), _EVEN if contested else 1.0)
        if clues["best"] < NO_RESEMBLANCE:
            decision, certain = "unknown", False
        return Guess(ranking[0][0], confidence, decision, certain, ranking, margin, clues=clues)


def _combined(seen: Sequence[Guess], asked: Sequence[Guess]) -> Guess:
    """One guess from those for a message's views, the first of which is its gist, and those for its questions."""
    gist = seen[0]
    clear = {guess.tag: guess for guess in asked if guess.decision == "answer"}
    if len(clear) > 1:
        first, second, *_ = clear.values()
        return replace(first, also=(second.tag,))
    if gist.decision == "answer" or gist.doubted:
        return gist
    return max(seen, key=lambda guess: guess.confidence)


def text_key(text: str) -> int:
    """Tells tidied texts apart without keeping their words."""
    return int.from_bytes(hashlib.sha256((normalise(text) or text).encode()).digest()[:8], signed=True)
