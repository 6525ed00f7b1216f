"""A trained generator at work, on ONNX Runtime alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nlp import InputError
from nlp.generator.archive import TRAIN_AGAIN, Archive
from nlp.generator.pieces import Pieces, as_line
from nlp.generator.recall import Neighbours, encoder_named, features
from nlp.generator.search import search
from nlp.generator.sources import NEIGHBOURS, source_of
from nlp.runtime import open_session

_TRUST_IN_CHANCE = 4
_TRUST_IN_COSINE = 15


class Generator:
    """Thread-safe."""

    def __init__(self, archive: Archive, encoder_name: str) -> None:
        self._sentences = encoder_named(encoder_name) if archive.sentence_encoder else None
        if archive.sentence_encoder != (self._sentences.identity if self._sentences else ""):
            raise InputError(f"The reply generator was trained with another model.encoder. {TRAIN_AGAIN}")
        self.pairs = archive.pairs
        self._recall = archive.recall
        self._pieces = Pieces(archive.pieces)
        self._encoder, self._decoder = open_session(archive.encoder), open_session(archive.decoder)

    def reply(self, prompt: str) -> str:
        """One line of plain text."""
        meaning, (rows, cosines) = self._recalled(prompt)
        recalled = [self.pairs[row][1] for row in rows]
        encode = self._pieces.encode
        source = source_of(encode(as_line(prompt)), [encode(reply) for reply in recalled], cosines)
        candidates = search(self._encoder, self._decoder, source, meaning)
        texts = [self._pieces.decode(candidate.pieces) for candidate in candidates]
        chances = np.array([candidate.log_chance / (len(candidate.pieces) + 1) for candidate in candidates])
        weights = np.append(_shares(_TRUST_IN_CHANCE * chances), _shares(_TRUST_IN_COSINE * cosines))
        # The likeliest candidate is mostly the shortest and dullest, so take the one that the others bear out best.
        return texts[int(np.argmax(_agreement(texts, [*texts, *recalled]) @ weights))]

    def nearest_reply(self, prompt: str) -> str:
        """What a lookup alone would say."""
        _, neighbours = self._recalled(prompt)
        return self.pairs[int(neighbours.rows[0])][1]

    def _recalled(self, prompt: str) -> tuple[np.ndarray, Neighbours]:
        [meaning] = self._recall.place(features(self._sentences, [as_line(prompt)]))
        return meaning, self._recall.nearest(meaning, NEIGHBOURS)


def _shares(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max())
    return np.asarray(powers / powers.sum())


def _agreement(candidates: Sequence[str], others: Sequence[str]) -> np.ndarray:
    """The F2 score of each candidate's character n-grams against each other text's."""
    grams = {text: _ngrams(text) for text in {*candidates, *others}}
    ours, theirs = [grams[text] for text in candidates], [grams[text] for text in others]
    return np.array([[5 * len(one & other) / (len(one) + 4 * len(other)) for other in theirs] for one in ours])


def _ngrams(text: str) -> set[tuple[str, int]]:
    """Repeats are numbered, and case and punctuation count: a candidate that lacks its full stop must lose."""
    counts = Counter(text[start : start + size] for size in range(1, 5) for start in range(len(text) - size + 1))
    return {(gram, repeat) for gram, count in counts.items() for repeat in range(count)}
