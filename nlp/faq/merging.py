"""Putting FAQs together: a join, which only adds, and a three-way merge, which carries over what someone changed.

Both walk the fields of an intent whatever they are, so a new key needs nothing here.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from nlp.faq.entities import Entity
from nlp.faq.intents import Faq, Intent

T = TypeVar("T")

_ABSENT: Any = object()
_BLANK = Intent("")


@dataclass(frozen=True)
class Version:
    """An FAQ at one moment, with each intent under its lasting id."""

    intents: Mapping[int, Intent] = field(default_factory=dict)
    shared: Faq = field(default_factory=lambda: Faq({}))
    """What belongs to no one intent, such as the entities."""
    attached: Mapping[tuple[int, str], tuple[str, ...]] = field(default_factory=dict)
    """Texts that are kept with an intent but in no file, by its id and their kind."""

    @cached_property
    def faq(self) -> Faq:
        return replace(self.shared, intents={intent.tag: intent for intent in self.intents.values()})

    @cached_property
    def ids(self) -> dict[str, int]:
        return {intent.tag: key for key, intent in self.intents.items()}

    @staticmethod
    def of(faq: Faq, ids: Mapping[str, int]) -> "Version":
        return Version({ids[tag]: intent for tag, intent in faq.intents.items()}, replace(faq, intents={}, warnings=()))


class Merged(NamedTuple):
    version: Version
    overruled: frozenset[int]
    """The intents in which `theirs` replaces something that `ours` had changed too."""


def three_way(base: Version, ours: Version, theirs: Version, heirs: Mapping[int, int]) -> Merged:
    """Changes `ours` as `theirs` differs from `base`. Where both changed the same thing, `theirs` wins.

    `heirs` leads from each intent that `ours` has merged into another to that one.
    """
    intents, overruled = dict(ours.intents), set()
    for key in {**base.intents, **theirs.intents}:
        old, new = base.intents.get(key), theirs.intents.get(key)
        if old == new:
            continue
        if old and new and heirs.get(key) in intents:
            key, new = heirs[key], replace(new, tag=old.tag)
        mine = intents.get(key)
        if mine and new:
            intents[key], lost = merge_intent(old or Intent(new.tag, small_talk=mine.small_talk), mine, new)
        elif new:
            intents[key], lost = new, old is not None
        else:
            lost = intents.pop(key, old) != old
        if lost:
            overruled.add(key)
    if _reordered(base, theirs) or list(ours.intents) == list(base.intents):
        intents = {key: intents[key] for key in theirs.intents if key in intents} | intents
    rest = _Merge()
    shared = rest.value(base.shared, ours.shared, theirs.shared)
    attached = rest.value(base.attached, ours.attached, theirs.attached)
    return Merged(Version(intents, shared, attached), frozenset(overruled))


def merge_intent(base: Intent, ours: Intent, theirs: Intent) -> tuple[Intent, bool]:
    """The merged intent, and whether something that `ours` had changed was overruled."""
    merge = _Merge()
    merged = merge.value(base, ours, theirs)
    # Each side took away the other's last place. No places would mean everywhere, which neither of them asked for.
    if ours.only_in and theirs.only_in and not merged.only_in:
        return replace(merged, only_in=theirs.only_in), True
    return merged, merge.overruled


def _reordered(base: Version, theirs: Version) -> bool:
    both = base.intents.keys() & theirs.intents.keys()
    return [key for key in base.intents if key in both] != [key for key in theirs.intents if key in both]


class _Merge:
    overruled = False

    def value(self, *sides: Any, rivals: bool = False) -> Any:
        """`rivals` is for responses: two rewrites of one cannot both stay, as the bot would give them in turn."""
        base, ours, theirs = sides
        if theirs in (base, ours):
            return ours
        if ours == base:
            return theirs
        if all(is_dataclass(side) for side in sides):
            parts = {part.name: [getattr(side, part.name) for side in sides] for part in fields(ours)}
            merged = {name: self.value(*part, rivals=name == "responses") for name, part in parts.items()}
            return replace(ours, **merged)
        if all(isinstance(side, Mapping) for side in sides):
            parts = {key: [side.get(key, _ABSENT) for side in sides] for key in {**ours, **theirs}}
            merged = {key: self.value(*part, rivals=rivals) for key, part in parts.items()}
            return {key: value for key, value in merged.items() if value is not _ABSENT}
        if all(side is _ABSENT or isinstance(side, tuple) for side in sides):
            texts = self._texts(*(() if side is _ABSENT else side for side in sides), rivals=rivals)
            return texts or (_ABSENT if rivals or _ABSENT in sides else ())
        self.overruled = True
        return theirs

    def _texts(self, *sides: Sequence[T], rivals: bool) -> tuple[T, ...]:
        base, ours, theirs = sides
        old, new = set(base), set(theirs)
        dropped, added = old - new, [text for text in theirs if text not in old]
        if rivals:
            taken_away = old - set(ours)
            beaten = {text for was, now in _rewrites(base, ours) if dropped & was for text in now} - new
            beaten |= set() if base else set(ours) - new
            revived = any(taken_away & was and now - set(ours) for was, now in _rewrites(base, theirs))
            self.overruled |= bool(beaten) or revived
            dropped |= beaten
        merged: list[T] = []
        for text in ours:  # What is added takes the place of the first text that goes.
            merged += [text] if text not in dropped else added
            added = added if text not in dropped else []
        return tuple(dict.fromkeys([*merged, *added]))


def _rewrites(before: Sequence[T], after: Sequence[T]) -> Iterator[tuple[set[T], set[T]]]:
    """Texts that went, each time with those that took their place."""
    only_before, only_after = set(before) - set(after), set(after) - set(before)
    for kind, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        was = [text for text in before[start:end] if text in only_before]
        now = [text for text in after[first:last] if text in only_after]
        if kind == "replace" and len(was) == len(now):
            yield from (({old}, {new}) for old, new in zip(was, now, strict=True))
        elif was and now:
            yield set(was), set(now)


def join(*faqs: Faq) -> Faq:
    """Lists are joined. Where only one value can stand, such as a title, the earliest stays."""
    entities: dict[str, Entity] = {}
    for name, entity in (pair for faq in faqs for pair in faq.entities.items()):
        old = entities.get(name, entity)
        examples = tuple(dict.fromkeys(old.examples + entity.examples))
        entities[name] = replace(old, values=_joined([old.values, entity.values]), examples=examples)
    intents = by_tag([intent for faq in faqs for intent in faq.intents.values()])
    return Faq(intents, (), entities, _earliest([faq.extra for faq in faqs]))


def by_tag(intents: list[Intent]) -> dict[str, Intent]:
    groups: dict[str, list[Intent]] = {}
    for intent in intents:
        groups.setdefault(intent.tag, []).append(intent)
    return {tag: _join_intents(group) if group[1:] else group[0] for tag, group in groups.items()}


def _join_intents(group: list[Intent]) -> Intent:
    def earliest(name: str) -> Any:
        values, unset = [getattr(intent, name) for intent in group], getattr(_BLANK, name)
        return _earliest(values) if isinstance(unset, Mapping) else next((one for one in values if one != unset), unset)

    return replace(
        Intent(**{part.name: earliest(part.name) for part in fields(Intent)}),
        patterns=tuple(dict.fromkeys(pattern for intent in group for pattern in intent.patterns)),
        responses=_joined([intent.responses for intent in group]),
        small_talk=group[0].small_talk,
    )


def _joined(mappings: list[Mapping[str, tuple[str, ...]]]) -> dict[str, tuple[str, ...]]:
    joined: dict[str, dict[str, None]] = {}
    for key, texts in (pair for mapping in mappings for pair in mapping.items()):
        joined.setdefault(key, {}).update(dict.fromkeys(texts))
    return {key: tuple(texts) for key, texts in joined.items()}


def _earliest(mappings: list[Mapping[str, T]]) -> dict[str, T]:
    earliest: dict[str, T] = {}
    for key, value in (pair for mapping in mappings for pair in mapping.items()):
        earliest.setdefault(key, value)
    return earliest
