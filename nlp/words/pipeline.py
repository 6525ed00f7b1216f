"""The steps from text to numbers, fitted to the examples and kept in the model's manifest."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel

from nlp.settings import ModelSettings
from nlp.words.cleaning import clean
from nlp.words.segmenting import Language, languages_in, segment
from nlp.words.vocabulary import UNKNOWN, End, Vocabulary, pad

_SHORTEST, _LONGEST = 16, 256


class Pipeline(BaseModel, frozen=True):
    languages: tuple[Language, ...]
    stop_words: tuple[str, ...]
    known_words: tuple[str, ...]
    length: int
    padding: End
    truncating: End

    @classmethod
    def fit(cls, texts: Sequence[str], settings: ModelSettings) -> Self:
        cleaned = [clean(text) for text in texts]
        languages, stop_words = languages_in(cleaned), _stop_words(settings.stop_words)
        sentences = [_without(stop_words, segment(text, languages)) for text in cleaned]
        return cls(
            languages=languages,
            stop_words=tuple(sorted(stop_words)),
            known_words=Vocabulary.of(sentences, settings.vocabulary_size).words,
            length=settings.length or _length(sentences),
            padding=settings.padding,
            truncating=settings.truncating,
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.known_words)

    def words(self, text: str) -> list[str]:
        return _without(frozenset(self.stop_words), segment(clean(text), self.languages))

    def encode(self, text: str) -> list[int]:
        """A text without words counts as one unknown word, since a network cannot read nothing."""
        return self.vocabulary.encode(self.words(text)) or [UNKNOWN]

    def batch(self, rows: Sequence[Sequence[int]]) -> np.ndarray:
        """Padded no further than the longest row needs, which is quicker and changes no score."""
        return pad(rows, min(self.length, max(map(len, rows), default=1)), self.padding, self.truncating)

    def steps(self, text: str) -> dict[str, str | list[str] | list[int]]:
        """The text after each step, for showing."""
        padded = pad([self.encode(text)], self.length, self.padding, self.truncating)[0].tolist()
        return {
            "cleaned": clean(text),
            "words": segment(clean(text), self.languages),
            **({"kept": self.words(text)} if self.stop_words else {}),
            "numbers": self.encode(text),
            "padded": padded,
            "decoded": self.vocabulary.decode(padded),
        }


def _stop_words(setting: bool | Sequence[str]) -> frozenset[str]:
    if setting is True:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return frozenset(ENGLISH_STOP_WORDS)
    return frozenset(word for entry in setting or () for word in clean(entry).split())


def _without(stop_words: frozenset[str], words: list[str]) -> list[str]:
    """A text of nothing but stop words, such as "who are you", keeps them."""
    return [word for word in words if word not in stop_words] or words


def _length(sentences: Sequence[Sequence[str]]) -> int:
    """Twice what nearly all examples fit in, because members write at more length than patterns do."""
    usual = np.quantile([len(sentence) for sentence in sentences] or [0], 0.99, method="lower")
    return int(np.clip(2 * usual, _SHORTEST, _LONGEST))
