"""Slots: the blanks in a pattern, filled with samples for training and from a message for an answer."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from nlp.faq.entities import TEXT, UNSPACED, Mention, entity_named, fold, standardise
from nlp.language import in_language, languages

if TYPE_CHECKING:
    from nlp.faq.intents import Faq, Intent

PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
EXAMPLES_PER_PATTERN = 20
EXAMPLES_PER_INTENT = 200
_MENTIONS_PER_MESSAGE = 50

# A Korean particle has one form after a vowel and another after a consonant.
_AFTER_CONSONANT = {"가": "이", "는": "은", "를": "을", "와": "과", "로": "으로", "랑": "이랑"}
_AFTER_VOWEL = {consonant: vowel for vowel, consonant in _AFTER_CONSONANT.items()}
_PARTICLE = "|".join(sorted((*_AFTER_CONSONANT, *_AFTER_VOWEL), key=len, reverse=True))
_BLANK = re.compile(rf"{PLACEHOLDER.pattern}(?:({_PARTICLE})(?!\w))?")
_TOKEN = re.compile(rf"으로|이랑|[^\W{UNSPACED}]+|\w|[$€£¥₩#%]")
_PUNCTUATION = " ?!.。\"'“”"


@dataclass(frozen=True)
class Slot:
    entity: str
    required: bool = False
    prompt: Mapping[str, str] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)

    def prompt_in(self, languages: Sequence[str]) -> str:
        return in_language(self.prompt, languages) or ""


def fill(pattern: str, values: Mapping[str, str]) -> str:
    """The pattern with these values in its slots. Other braces stay."""

    def filled(blank: re.Match[str]) -> str:
        return _with_particle(values[blank[1]], blank[2] or "") if blank[1] in values else blank[0]

    return _BLANK.sub(filled, pattern)


def expand(faq: Faq, intent: Intent) -> Sequence[str]:
    """The intent's patterns as training texts: at least one each, and the same ones every time."""
    if not intent.slots:
        return intent.patterns
    blanks = {pattern: _slots_in(pattern, intent) for pattern in intent.patterns}
    share = EXAMPLES_PER_INTENT // max(1, sum(map(bool, blanks.values())))
    count = max(1, min(EXAMPLES_PER_PATTERN, share))
    samples = {
        name: _by_language(entity_named(slot.entity, faq.entities).samples) for name, slot in intent.slots.items()
    }
    texts: list[str] = []
    for pattern, names in blanks.items():
        language = languages(pattern)[:1]
        choices = [samples[name].get(language) or samples[name][()] for name in names]
        for values in _combinations(choices, count, first=len(texts)):
            texts.append(" ".join(fill(pattern, dict(zip(names, values, strict=True))).split()) if names else pattern)
    return tuple(dict.fromkeys(filter(None, texts)))


def extract(faq: Faq, intent: Intent, text: str, asked: str = "") -> dict[str, str]:
    """The slot values that a message gives. `asked` is the slot that the bot has just asked for."""
    if not intent.slots:
        return {}
    text = standardise(text)
    if asked in intent.slots and _is_free_text(faq, intent.slots[asked]):
        return {asked: text} if text else {}
    folded = fold(text)
    surroundings = _surroundings(intent.patterns, tuple(intent.slots))
    candidates = [
        (_fit(folded, mention, surroundings[name]), name, mention)
        for entity, mention in _mentions(faq, intent, text)
        for name, slot in intent.slots.items()
        if slot.entity == entity
    ]
    values: dict[str, str] = {}
    taken: set[int] = set()
    for _, name, mention in sorted(candidates, key=lambda found: (-found[0], found[1] != asked)):
        if name not in values and mention.start not in taken:
            values[name] = mention.value
            taken.add(mention.start)
    for name, slot in intent.slots.items():
        if _is_free_text(faq, slot) and (value := _between(text, surroundings[name])):
            values[name] = value
    return values


def _slots_in(pattern: str, intent: Intent) -> list[str]:
    return [name for name in dict.fromkeys(PLACEHOLDER.findall(pattern)) if name in intent.slots]


def _is_free_text(faq: Faq, slot: Slot) -> bool:
    return slot.entity == TEXT and TEXT not in faq.entities


def _with_particle(word: str, particle: str) -> str:
    if not particle or not "가" <= word[-1:] <= "힣":
        return word + particle
    particle = _AFTER_VOWEL.get(particle, particle)
    final = (ord(word[-1]) - ord("가")) % 28
    like_a_vowel = final == 0 or (final == 8 and particle == "로")  # 8 is ㄹ, as in 서울로
    return word + (particle if like_a_vowel else _AFTER_CONSONANT[particle])


@lru_cache(maxsize=64)
def _by_language(samples: tuple[str, ...]) -> dict[tuple[str, ...], list[str]]:
    """Samples by their language, so that a Korean pattern gets Korean ones, and all of them under `()`."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for sample in samples:
        groups.setdefault(languages(sample)[:1], []).append(sample)
    return groups | {(): list(samples) or [""]}


def _combinations(choices: list[list[str]], count: int, first: int) -> Iterator[Sequence[str]]:
    """All of them if they are few. Else each slot takes its values in turn, going on where the last pattern ended."""
    if math.prod(map(len, choices)) <= count:
        yield from itertools.product(*choices)
        return
    for turn in range(first, first + count):
        yield [values[(turn + place * (turn // len(values) + 1)) % len(values)] for place, values in enumerate(choices)]


def _mentions(faq: Faq, intent: Intent, text: str) -> list[tuple[str, Mention]]:
    """In the message's order. Of two that overlap, the longer stays: New York is not York."""
    found = [
        (entity, mention)
        for entity in dict.fromkeys(slot.entity for slot in intent.slots.values())
        for mention in itertools.islice(entity_named(entity, faq.entities).find(text), _MENTIONS_PER_MESSAGE)
    ]
    kept: list[tuple[str, Mention]] = []
    for entity, new in sorted(found, key=lambda pair: pair[1].start - pair[1].end):
        if all(new[:2] == old[:2] or new.end <= old.start or old.end <= new.start for _, old in kept):
            kept.append((entity, new))
    return sorted(kept, key=lambda pair: pair[1].start)


@lru_cache(maxsize=256)
def _surroundings(patterns: tuple[str, ...], names: tuple[str, ...]) -> dict[str, list[tuple[str, str]]]:
    """For each slot, the texts that stand before and after it in the patterns."""
    around: dict[str, list[tuple[str, str]]] = {name: [] for name in names}
    slot = re.compile(rf"\{{({'|'.join(map(re.escape, names))})\}}")
    for pattern in patterns:
        parts = slot.split(pattern)
        for before, name, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            around[name].append((fold(before), fold(after)))
    return {name: list(dict.fromkeys(pairs))[:EXAMPLES_PER_INTENT] for name, pairs in around.items()}


@lru_cache(maxsize=4096)
def _neighbours(before: str, after: str) -> tuple[list[str], list[str]]:
    """The two nearest words on each side, nearest first."""
    following = [_AFTER_VOWEL.get(token, token) for token in _TOKEN.findall(after)[:2]]
    return _TOKEN.findall(before)[:-3:-1], following


def _fit(text: str, mention: Mention, surroundings: list[tuple[str, str]]) -> int:
    """How many of a mention's neighbours are those that the slot has in some pattern."""
    seen = _neighbours(text[max(0, mention.start - 40) : mention.start], text[mention.end : mention.end + 40])
    return sum(
        max((_shared(seen[side], _neighbours(*pair)[side]) for pair in surroundings), default=0) for side in (0, 1)
    )


def _shared(these: list[str], those: list[str]) -> int:
    return sum(these[:count] == those[:count] for count in range(1, min(len(these), len(those)) + 1))


def _between(text: str, surroundings: list[tuple[str, str]]) -> str:
    """What stands in a free-text slot's place, when the message is worded like one of the patterns."""
    folded = fold(text)
    for before, after in sorted(surroundings, key=lambda pair: -len(pair[0] + pair[1])):
        after = after.rstrip(_PUNCTUATION)
        if (before or after) and (place := folded.find(before)) >= 0:
            start = place + len(before)
            end = folded.rfind(after, start)
            if end > start and _TOKEN.findall(folded[:start])[-1:] == _TOKEN.findall(before)[-1:]:
                return text[start:end].strip(_PUNCTUATION)
    return ""
