"""Writes an FAQ as an intents file."""

import json
from collections.abc import Mapping
from typing import Any

from nlp.faq.entities import Entity
from nlp.faq.intents import ANY_LANGUAGE, Faq, Intent, is_small_talk
from nlp.faq.reading import ANY_LANGUAGE_KEY
from nlp.faq.slots import Slot


def dump_faq(faq: Faq) -> str:
    """JSON that `parse_faq` reads back as the same FAQ, unknown keys included."""
    return json.dumps(faq_as_json(faq), ensure_ascii=False, indent=2) + "\n"


def faq_as_json(faq: Faq) -> dict[str, Any]:
    document = dict(faq.extra) | _given(entities={name: _entity(entity) for name, entity in faq.entities.items()})
    return document | {"intents": [intent_as_json(intent) for intent in faq.intents.values()]}


def intent_as_json(intent: Intent) -> dict[str, Any]:
    entry = {"tag": intent.tag, **_given(title=_by_language(intent.title)), "patterns": intent.patterns}
    entry["responses"] = _by_language(intent.responses) or []
    if intent.small_talk != is_small_talk(intent.tag):
        entry["small_talk"] = intent.small_talk
    if intent.context_set is not None:
        entry["context_set"] = intent.context_set
    slots = {name: _slot(slot) for name, slot in intent.slots.items()}
    entry |= _given(context_filter=intent.context_filter, slots=slots, action=intent.action)
    entry |= _given(only_in=intent.only_in, until=intent.until)
    return entry | {key: value for key, value in intent.extra.items() if not entry.get(key)}


def _slot(slot: Slot) -> dict[str, Any]:
    return {**slot.extra, **_given(entity=slot.entity, required=slot.required, prompt=_by_language(slot.prompt))}


def _entity(entity: Entity) -> dict[str, Any]:
    values = dict(entity.values) if any(entity.values.values()) else list(entity.values)
    entry = {**entity.extra, **_given(values=values, regex=entity.regex, examples=entity.examples)}
    return entry if "regex" in entry else {"values": [], **entry}


def _by_language(versions: Mapping[str, Any]) -> Any:
    if versions.keys() == {ANY_LANGUAGE}:
        return versions[ANY_LANGUAGE]
    return {language or ANY_LANGUAGE_KEY: version for language, version in versions.items()}


def _given(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}
