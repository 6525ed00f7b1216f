"""Words as numbers, and rows of numbers as one array."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, Self

import numpy as np

PADDING = 0
UNKNOWN = 1
_RESERVED = ("<pad>", "<oov>")

End = Literal["pre", "post"]


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = tuple(words)
        self._by_number = (*_RESERVED, *words)
        self._numbers = {word: number for number, word in enumerate(words, len(_RESERVED))}

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]], size: int) -> Self:
        """The most frequent words first, and of equals the one seen first. `size` counts the two reserved numbers."""
        counts = Counter(word for sentence in sentences for word in sentence)
        return cls([word for word, _ in counts.most_common(size - len(_RESERVED))])

    def __len__(self) -> int:
        return len(self._by_number)

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Iterable[int]) -> list[str]:
        return [self._by_number[number] for number in numbers if number != PADDING]


def pad(rows: Sequence[Sequence[int]], length: int, padding: End = "post", truncating: End = "post") -> np.ndarray:
    """int32 [rows, length]. "pre" fills or cuts a row at its start, and "post" at its end."""
    padded = np.full((len(rows), length), PADDING, np.int32)
    for target, row in zip(padded, rows, strict=True):
        kept = row[-length:] if truncating == "pre" else row[:length]
        start = length - len(kept) if padding == "pre" else 0
        target[start : start + len(kept)] = kept
    return padded
