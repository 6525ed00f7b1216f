"""Cutting a long reply into messages that fit, where a reader would pause."""

import re
from collections.abc import Iterator, Sequence

from adapters.markup import MARKUP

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


def split_markdown(markdown: str, limit: int) -> list[str]:
    """Parts that are each valid Markdown: a code block that fits no message is closed and opened again."""
    if len(markdown) <= limit:
        return [markdown] if markdown.strip() else []

    def refence(match: re.Match[str]) -> str:
        if not match["pre"] or len(match[0]) <= limit:
            return match[0]
        code, opening = match["pre"], f"```{match['language'] or ''}\n"
        blocks = (code[a:b].removesuffix("\n") for a, b in stretches(code, limit - len(opening) - len("\n```")))
        return "\n".join(f"{opening}{block}\n```" for block in blocks)

    markdown = MARKUP.sub(refence, markdown)
    whole = [match.span() for pattern in (MARKUP, re.compile(r"\\.")) for match in pattern.finditer(markdown)]
    return [markdown[a:b] for a, b in stretches(markdown, limit, whole)]


def shorten(text: str, limit: int) -> str:
    """For a label or a passing line, which cannot go on in a second message."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
