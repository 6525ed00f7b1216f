"""Joins two FAQs, or two entries with one tag, and loses no pattern or response."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from nlp.faq.entities import Entity
from nlp.faq.intents import Faq, Intent

T = TypeVar("T")


def merge(*faqs: Faq) -> Faq:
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
    return {tag: _merged(group) if group[1:] else group[0] for tag, group in groups.items()}


def _merged(group: list[Intent]) -> Intent:
    return replace(
        group[0],
        patterns=tuple(dict.fromkeys(pattern for intent in group for pattern in intent.patterns)),
        responses=_joined([intent.responses for intent in group]),
        title=_earliest([intent.title for intent in group]),
        context_set=next((intent.context_set for intent in group if intent.context_set is not None), None),
        context_filter=next((intent.context_filter for intent in group if intent.context_filter), ""),
        slots=_earliest([intent.slots for intent in group]),
        action=next((intent.action for intent in group if intent.action), ""),
        extra=_earliest([intent.extra for intent in group]),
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
