"""Kinds of value that a message can mention, and how to find them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from nlp.faq.numbers import find_numbers

NUMBER = "number"
TEXT = "text"
BUILT_IN = (NUMBER, TEXT)

# Thai, Japanese, Chinese and Korean: a word's neighbour may touch it.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff가-힣"
_INSIDE_A_WORD = re.compile(rf"(?<=[^\W{UNSPACED}])[^\W{UNSPACED}]")
_ONLY_PARTICLES = re.compile(
    r"(?:이랑|에서|에게|으로|까지|부터|하고|입니다|이에요|예요|[이가은는을를로와과랑의에도만요야]){0,3}(?![가-힣])"
)


class Mention(NamedTuple):
    start: int
    end: int
    value: str


@dataclass(frozen=True)
class Entity:
    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each value with its synonyms."""
    regex: str = ""
    examples: tuple[str, ...] = ()
    """Texts that the regular expression matches, to train on."""
    extra: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def samples(self) -> tuple[str, ...]:
        synonyms = (synonym for group in self.values.values() for synonym in group)
        return tuple(dict.fromkeys((*self.values, *self.examples, *synonyms)))

    def find(self, text: str) -> Iterator[Mention]:
        """Mentions in NFKC text. They may overlap."""
        if self.regex:
            found = compile_regex(self.regex).finditer(text)
            yield from (Mention(match.start(), match.end(), match[0]) for match in found if match[0])
        text = fold(text)
        for start, letter in enumerate(text):
            for length in self._lengths.get(letter, ()):
                end = start + length
                if end <= len(text) and text[start:end] in self._canonical and _stands_alone(text, start, end):
                    yield Mention(start, end, self._canonical[text[start:end]])

    @cached_property
    def _canonical(self) -> dict[str, str]:
        synonyms = {fold(synonym): value for value, group in self.values.items() for synonym in group}
        return synonyms | {fold(value): value for value in self.values}

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        """The lengths of the spellings that start with each letter, so that a long list costs no more to search."""
        lengths: dict[str, set[int]] = {}
        for spelling in self._canonical:
            lengths.setdefault(spelling[:1], set()).add(len(spelling))
        return lengths


class _Numbers(Entity):
    def find(self, text: str) -> Iterator[Mention]:
        return map(Mention._make, find_numbers(fold(text)))


def entity_named(name: str, declared: Mapping[str, Entity]) -> Entity:
    return declared.get(name) or (_Numbers(examples=("2", "10", "35", "500")) if name == NUMBER else Entity())


def standardise(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text.encode(errors="ignore").decode()).split())


def fold(text: str) -> str:
    """Lower case, with each letter of a standardised text staying in its place."""
    return standardise(text).replace("İ", "i").lower()


@lru_cache(maxsize=256)
def compile_regex(regex: str) -> Any:
    """RE2 matches in linear time, so no expression can hang the bot. Raises ValueError for a faulty one."""
    import re2

    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    try:
        return re2.compile(regex, options)
    except re2.error as error:
        cause = error.args[0]
        raise ValueError(cause.decode(errors="replace") if isinstance(cause, bytes) else cause) from None


def _stands_alone(text: str, start: int, end: int) -> bool:
    if end - start == 1 and "가" <= text[start] <= "힣":
        # One Korean syllable is part of many longer words: 배 is in 배가, but not in 배송 or 택배.
        return not "가" <= text[start - 1 : start] <= "힣" and _ONLY_PARTICLES.match(text, end) is not None
    return not _INSIDE_A_WORD.match(text, start) and not _INSIDE_A_WORD.match(text, end)
