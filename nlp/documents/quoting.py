"""Chooses the few lines of a passage that a reply shows. They are always the page's own words, in their order."""

import re
import textwrap

import numpy as np

from nlp.documents.passages import lines_of, sentences_of, size, words_of
from nlp.documents.search import Index
from nlp.documents.terms import terms_of

SHORT = 600
"""Bytes of text. A sentence or a table's row is never cut to keep to it, nor is a block of code that fits `LONGEST`."""
LONGEST = 1400
"""Characters with the markup, so that a quote and its heading fit one message."""
_GAP = "…"
_CLOSENESS = 0.1


def excerpt(index: Index, question: str, text: str) -> str:
    """The part of `text` around the sentence that is most like the question."""
    parts = [part for line in lines_of(text) for part in [*sentences_of(line), "\n"]]
    parts = _with_line_ends(parts)
    if size(text) <= SHORT and len(text) <= LONGEST:
        return text
    first = last = _best(index, question, parts)

    def fits(start: int, end: int, most: int = SHORT) -> bool:
        joined = "".join(parts[start : end + 1])
        return start >= 0 and end < len(parts) and size(joined) <= most and len(joined) <= LONGEST

    # A command is what its reader came for, and is of no use without the words before it.
    if fits(first, last + 1, LONGEST) and "```" in parts[last + 1]:
        last += 1
    elif "```" in parts[first] and fits(first - 1, last, LONGEST):
        first -= 1
    is_row = " | " in parts[first] and "```" not in parts[first]
    if fits(0, last) and not is_row:
        first = 0
    while fits(first, last + 1):
        last += 1
    while fits(first - 1, last) and not is_row:
        first -= 1
    if last > first and parts[last].rstrip("*\n ").endswith((":", "：")):
        last -= 1
    chosen = _clipped(textwrap.dedent("".join(parts[first : last + 1])).strip())
    if is_row:
        header = next((part for part in parts[:first][::-1] if part.startswith("**") and " | " in part), "")
        chosen = header + chosen if len(header) < SHORT else chosen
    elif first:
        chosen = _GAP + ("\n" if re.match(r"```|- |\d+\. ", chosen) else " ") + chosen
    return chosen + ("\n" if chosen.endswith("```") else " ") + _GAP if last < len(parts) - 1 else chosen


def _with_line_ends(parts: list[str]) -> list[str]:
    joined: list[str] = []
    for part in parts:
        if part.strip() or not joined:
            joined.append(part)
        else:
            joined[-1] += part
    return joined


def _best(index: Index, question: str, parts: list[str]) -> int:
    """By the question's rare words. Where the passage has none of them, as in another language, by meaning."""
    asked = np.unique(terms_of(question))
    rarities = index.words.rarities(asked)
    shares = np.array([rarities[np.isin(asked, terms_of(words_of(part)))].sum() for part in parts])
    if shares.max() < _CLOSENESS * rarities.sum():
        vectors = index.encoder.embed([question, *map(words_of, parts)], 64)
        shares = vectors[1:] @ vectors[0]
    return int(shares.argmax())


def _clipped(text: str) -> str:
    """Only a long block of code or a long row comes to this."""
    if len(text) <= LONGEST:
        return text
    kept = text[:LONGEST]
    kept = kept.rpartition("\n" if "\n" in kept[LONGEST // 2 :] else " ")[0] or kept
    return "\n".join(lines_of(f"{kept}\n{_GAP}" if "```" in kept else f"{kept} {_GAP}"))
