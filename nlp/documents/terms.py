"""Search by words (BM25), in any script and with no dictionary."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.6
_STEM = 5
# Scripts without spaces between words, and Korean, whose words carry their particles.
_SYLLABLES = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Python counts the vowel signs of India's scripts as no part of a word.
_RUN = re.compile(rf"([{_SYLLABLES}]+)|([{_LETTERS}]+)|((?:[^\W{_SYLLABLES}{_LETTERS}]|[\u0900-\u0963\u0966-\u0dff])+)")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def terms_of(text: str) -> np.ndarray:
    """Each as its checksum, so that no vocabulary has to be kept."""
    return np.array([crc32(term.encode()) for term in _terms(unicodedata.normalize("NFKC", text))], "<u4")


def _terms(text: str) -> Iterator[str]:
    for syllables, letters, word in _RUN.findall(text):
        if not word:
            run = syllables or letters
            for length in (1, 2) if syllables else (3,):
                yield from (run[start : start + length] for start in range(len(run) - length + 1))
        elif not word.isascii():
            yield from _forms(_ACCENTS.sub("", unicodedata.normalize("NFD", word)))
        else:
            yield from _forms(word)
            if not (word.isalpha() and word[1:].islower()) and len(parts := _PART.findall(word)) > 1:
                yield from (form for part in parts for form in _forms(part))


def _forms(word: str) -> tuple[str, str]:
    """The word, and its beginning, which most languages leave alone when they inflect it."""
    word = word.casefold()
    return word, f"{word.removesuffix('s')[:_STEM]}-"


class WordIndex:
    def __init__(self, passages: Sequence[np.ndarray]) -> None:
        """Takes the terms of each passage."""
        self._count = len(passages)
        lengths = np.array([len(terms) for terms in passages])
        counted = [np.unique(terms, return_counts=True) for terms in passages]
        dampings = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / max(lengths.mean(), 1))
        terms = np.concatenate([terms for terms, _ in counted])
        order = np.argsort(terms, kind="stable")
        self._terms = terms[order]
        self._rows = np.repeat(np.arange(self._count, dtype=np.int32), [len(terms) for terms, _ in counted])[order]
        weights = [(n / (n + damping)).astype(np.float16) for (_, n), damping in zip(counted, dampings, strict=True)]
        self._weights = np.concatenate(weights)[order]

    def rarities(self, terms: np.ndarray) -> np.ndarray:
        having = np.searchsorted(self._terms, terms, "right") - np.searchsorted(self._terms, terms)
        return np.asarray(np.log1p((self._count - having + 0.5) / (having + 0.5)), np.float32)

    def scores(self, question: np.ndarray) -> np.ndarray:
        """For each passage, from 0 to 1: how much of the question it holds, with rare terms counting most."""
        terms = np.unique(question)
        starts, ends = np.searchsorted(self._terms, terms), np.searchsorted(self._terms, terms, "right")
        rarities = self.rarities(terms)
        scores = np.zeros(self._count, np.float32)
        for start, end, rarity in zip(starts, ends, rarities, strict=True):
            scores[self._rows[start:end]] += rarity * self._weights[start:end].astype(np.float32)
        return scores / max(float(rarities.sum()), 1e-9)
