"""Cutting a long reply into messages that fit, where a reader would pause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from adapters.markup import Mark

_PAUSES = [re.compile(pause) for pause in (r"\n\s*\n", r"\n", r"[.!?]\s|[。！？]", r"\s|[，、]")]


def stretches(text: str, limit: int, whole: Sequence[tuple[int, int]] = ()) -> Iterator[tuple[int, int]]:
    """The start and end of each part that is not blank. A stretch in `whole` is cut only if it fits no message."""
    start = 0
    while start < len(text):
        end = len(text) if len(text) - start <= limit else _cut(text, start, limit, whole)
        if text[start:end].strip():
            yield start, end
        start = end


def _cut(text: str, start: int, limit: int, whole: Sequence[tuple[int, int]]) -> int:
    end = start + limit
    kept = [(a, b) for a, b in whole if start <= a < end and b - a <= limit]
    for pause in _PAUSES:
        for match in reversed(list(pause.finditer(text, start + limit // 2, end))):
            if not any(a < match.end() < b for a, b in kept):
                return match.end()
    return min((a for a, b in kept if b > end), default=end)


def marks_within(marks: Sequence[Mark], start: int, end: int) -> list[Mark]:
    """The marks of one part, counted from its start."""
    return [
        replace(mark, start=max(mark.start, start) - start, end=min(mark.end, end) - start)
        for mark in marks
        if mark.start < end and mark.end > start
    ]


def shorten(text: str, limit: int) -> str:
    """For a label or a passing line, which cannot go on in a second message."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
