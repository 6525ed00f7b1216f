"""What a network practises on: the examples with words hidden, mixed with texts that it must keep quiet on."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from nlp.off_topic import off_topic_texts
from nlp.words.pipeline import Pipeline
from nlp.words.vocabulary import UNKNOWN

EXAMPLES_PER_BATCH = 32

_OFF_TOPIC_PER_BATCH = 10
_BACKGROUND = 0.25
_JUMBLE_LENGTH = 8
_HIDDEN = 0.1
_ALWAYS_LEARNED = 2


def validation_rows(texts: Sequence[str], labels: np.ndarray, share: float) -> np.ndarray:
    """Spread over the intents, leaving each at least two examples. Hashes choose, so a retrain picks much the same."""
    order = np.lexsort((np.array([zlib.crc32(text.encode()) for text in texts]), labels))
    places = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    sizes = np.bincount(labels)[labels[order]]
    spare = places < sizes - _ALWAYS_LEARNED
    earliest = np.argsort((places[spare] + 0.5) / sizes[spare], kind="stable")
    return np.sort(order[spare][earliest[: round(share * len(texts))]])


class Augmenter:
    def __init__(self, pipeline: Pipeline, rows: Sequence[list[int]], labels: np.ndarray, off_topic: int) -> None:
        self._pipeline, self._rows, self._labels, self._off_topic = pipeline, rows, labels, off_topic
        self._random = np.random.default_rng(0)
        self._words = np.concatenate(rows)
        # A built-in text made only of the owner's words may be on topic here.
        self._background = [row for row in map(pipeline.encode, off_topic_texts()) if UNKNOWN in row]

    def __len__(self) -> int:
        return len(self._rows)

    def batches(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Without end, and different each time round."""
        order = self._shuffled()
        while True:
            chosen = [next(order) for _ in range(EXAMPLES_PER_BATCH)]
            rows = [self._blurred(self._rows[row]) for row in chosen]
            rows += [self._noise() for _ in range(_OFF_TOPIC_PER_BATCH)]
            yield self._pipeline.batch(rows), np.append(self._labels[chosen], [self._off_topic] * _OFF_TOPIC_PER_BATCH)

    def _shuffled(self) -> Iterator[int]:
        while True:
            yield from self._random.permutation(len(self._rows))

    def _blurred(self, row: list[int]) -> list[int]:
        """Real messages have words that no example has, so the examples get some too."""
        hidden = self._random.random(len(row)) < _HIDDEN
        blurred = row.copy() if hidden.all() else np.where(hidden, UNKNOWN, row).tolist()
        for _ in range(self._random.poisson(0.5)):
            blurred.insert(self._random.integers(len(blurred) + 1), UNKNOWN)
        return blurred

    def _noise(self) -> list[int]:
        """A built-in off-topic text, or a jumble of common, rare and unknown words."""
        random = self._random
        if random.random() < _BACKGROUND and self._background:
            return self._background[random.integers(len(self._background))]
        size = random.geometric(1 / _JUMBLE_LENGTH)
        if size <= 2:  # One or two known words are how many people ask.
            return [UNKNOWN] * size
        common = random.choice(self._words, size)
        rare = random.integers(UNKNOWN, len(self._pipeline.vocabulary), size)
        return list(np.choose(random.choice(3, size, p=(0.45, 0.15, 0.4)), (common, rare, np.full(size, UNKNOWN))))
