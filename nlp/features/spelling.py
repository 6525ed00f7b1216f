"""Mends a message toward the words of the examples, since a typo or a missing space makes it strange to the encoder."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

_MAX_WORDS = 10_000
# Alphabets only: in Korean or Chinese, one changed character makes another word.
_SPELLED = "[a-zß-ɏα-ωа-џ]"
_WORD = re.compile(rf"\b(?:{_SPELLED}{{3,24}}|[가-힣]{{2,8}})\b")
_MENDABLE = re.compile(rf"\b{_SPELLED}{{4,24}}\b")
_SYLLABLE = re.compile("[\u3040-\u9fff가-힣]")
_UNSPACED = re.compile("[가-힣]{6,}")


def common_words(texts: Iterable[str]) -> list[str]:
    """Most frequent first."""
    counts = Counter(word for text in texts for word in _WORD.findall(text))
    return sorted(counts, key=lambda word: (-counts[word], word))[:_MAX_WORDS]


def strangeness(text: str, pieces: int) -> float:
    """Into how many pieces an encoder breaks a text, per letter: a third for prose, nearly one for gibberish."""
    letters = sum(map(str.isalpha, text)) + len(_SYLLABLE.findall(text))
    return pieces / letters if letters else 1.0


class Speller:
    def __init__(self, words: Sequence[str], count_pieces: Callable[[str], int]) -> None:
        """`count_pieces` is the encoder's view of a word: it breaks a misspelling into more pieces than a real one."""
        self._ranks = {word: rank for rank, word in enumerate(words)}
        self._count_pieces = count_pieces
        self._by_gap = {gap: word for word in reversed(words) if _MENDABLE.match(word) for gap in _gaps(word)}

    def mend(self, text: str) -> str:
        """Takes a normalised text."""
        return _UNSPACED.sub(self._space_out, _MENDABLE.sub(self._correct, text))

    def _correct(self, match: re.Match[str]) -> str:
        """To a word one slip away. The first letter is seldom the wrong one."""
        word = match[0]
        if word in self._ranks:
            return word
        cuts = [(word[:place], word[place:]) for place in range(1, len(word) + 1)]
        near = [
            *(start + end[1:] for start, end in cuts),
            *(start + end[:2][::-1] + end[2:] for start, end in cuts),
            *(self._by_gap.get(f"{start}_{end}", "") for start, end in cuts),
            *(self._by_gap.get(gap, "") for gap in _gaps(word)),
        ]
        known = sorted(self._ranks.keys() & near, key=self._ranks.__getitem__)
        return next((other for other in known if self._count_pieces(other) < self._count_pieces(word)), word)

    def _space_out(self, match: re.Match[str]) -> str:
        """Sets known words apart in a run of Hangul, the longest first."""
        run, parts = match[0], []
        while run:
            size = next((size for size in range(8, 1, -1) if run[:size] in self._ranks), 1)
            parts.append(f" {run[:size]} " if size > 1 else run[0])
            run = run[size:]
        return " ".join("".join(parts).split())


def _gaps(word: str) -> Iterator[str]:
    return (f"{word[:place]}_{word[place + 1 :]}" for place in range(1, len(word)))
