"""Reads a Dialogflow ES export: intents, training phrases, text responses, contexts, parameters and entities."""

import re
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

from nlp.faq.decoding import load_json
from nlp.faq.entities import NUMBER, TEXT
from nlp.faq.intents import OFF_TOPIC, Faq
from nlp.faq.reading import ANY_LANGUAGE_KEY
from nlp.formats.builder import FaqBuilder, as_paragraphs, objects_in, text_at, texts_in

_COMPANION = re.compile(r"(?P<owner>.+)_(?:usersays|entries)_[\w-]+")
# $city, $city.original and #booking.city
_REFERENCE = re.compile(r"(?:\$|(?<![\w/])#[\w-]+\.)(?P<name>[A-Za-z_][A-Za-z0-9_-]*)(?:\.original)?")
_NUMBERS = ("sys.number", "sys.number-integer", "sys.cardinal")
_TEXT_MESSAGE = ("0", "message")

Json = dict[str, Any]


def is_export(files: dict[str, bytes]) -> bool:
    return any(PurePosixPath(path).match("intents/*.json") for path in files)


def read_export(files: dict[str, bytes], name: str) -> Faq:
    builder = FaqBuilder()
    builder.top["entities"] = {}
    for entity, entries in _definitions(files, "entities"):
        _add_entity(builder, entity, entries)
    intents = _definitions(files, "intents")
    awaited = {context.lower() for intent, _ in intents for context in texts_in(intent.get("contexts"))}
    for intent, phrases in intents:
        tag = intent["name"]
        if intent.get("priority") == -1:
            builder.note("Intents that are switched off are left out", tag)
        elif intent.get("fallbackIntent"):
            builder.note("Fallback responses are left out, as Myna has its own words for that", tag)
            for phrase in phrases:  # a fallback's phrases are what the agent must not answer
                builder.intent(OFF_TOPIC)["patterns"].append(_worded(phrase))
        else:
            _add_intent(builder, intent, phrases, awaited)
    return builder.finish(name)


def _definitions(files: dict[str, bytes], folder: str) -> list[tuple[Json, list[Json]]]:
    """Each intent or entity, with the phrases or entries that lie beside it in a file for each language."""
    definitions: dict[PurePosixPath, Json] = {}
    items: dict[PurePosixPath, list[Json]] = {}
    for name, data in files.items():
        path = PurePosixPath(name)
        if path.match(f"{folder}/*.json"):
            content = load_json(data, name)
            if isinstance(content, list) and (companion := _COMPANION.fullmatch(path.stem)):
                items.setdefault(path.with_name(f"{companion['owner']}.json"), []).extend(objects_in(content))
            elif isinstance(content, dict):
                definitions[path] = content | {"name": text_at(content, "name") or path.stem}
    return [
        (definition, items.get(path, []) + objects_in(definition.get("userSays") or definition.get("entries")))
        for path in definitions | items
        for definition in [definitions.get(path, {"name": path.stem})]
    ]


def _add_entity(builder: FaqBuilder, entity: Json, entries: list[Json]) -> None:
    values: dict[str, list[str]] = {}
    for entry in entries:
        value = text_at(entry, "value")
        values.setdefault(value, []).extend(text for text in texts_in(entry.get("synonyms")) if text != value)
    if entity.get("isRegexp"):
        builder.top["entities"][entity["name"]] = {"regex": "|".join(f"(?:{value})" for value in values)}
    elif any(re.search(r"(?<!\S)@[\w.-]", value) for value in values):
        builder.note("Entities made of other entities are left out", entity["name"])
    else:
        builder.top["entities"][entity["name"]] = {"values": values}


def _add_intent(builder: FaqBuilder, intent: Json, phrases: list[Json], awaited: set[str]) -> None:
    tag = intent["name"]
    entry = builder.intent(tag)
    result = (*objects_in(intent.get("responses")), {})[0]
    slots = _slots(builder, objects_in(result.get("parameters")))
    responses = _responses(builder, tag, objects_in(result.get("messages")))
    for texts in responses.values():
        texts[:] = [_with_placeholders(builder, tag, text, slots) for text in texts]
    everything = [text for texts in responses.values() for text in texts]
    for name, slot in slots.items():
        slot["required"] |= bool(everything) and all(f"{{{name}}}" in text for text in everything)
    entry["patterns"] += [*map(_worded, phrases), *_templates(phrases, slots)]
    entry |= {"responses": _unless_alone(responses), "slots": slots, **_contexts(builder, intent, result, awaited)}
    if intent.get("webhookUsed"):
        builder.note("Webhook calls are left out, so check the answers of", tag)
    if intent.get("events"):
        builder.note("Events are left out", tag)


def _worded(phrase: Json) -> str:
    return "".join(text_at(part, "text") for part in objects_in(phrase.get("data")))


def _templates(phrases: list[Json], slots: dict[str, Json]) -> list[str]:
    """Phrases with blanks, for the slots that only their place in a sentence gives away."""
    uses = Counter(slot["entity"] for slot in slots.values())
    blanks = {name for name, slot in slots.items() if slot["entity"] == TEXT or uses[slot["entity"]] > 1}
    templates = []
    for parts in (objects_in(phrase.get("data")) for phrase in phrases):
        marked = [alias for part in parts if (alias := text_at(part, "alias")) in blanks]
        # Free text reaches up to the words around it, and those must be the same in every message.
        has_free_text = any(slots[name]["entity"] == TEXT for name in marked)
        if marked and parts[1:] and not (has_free_text and sum("alias" in part for part in parts) > 1):
            words = (f"{{{part['alias']}}}" if text_at(part, "alias") in blanks else part.get("text") for part in parts)
            templates.append("".join(word for word in words if isinstance(word, str)))
    return templates


def _slots(builder: FaqBuilder, parameters: list[Json]) -> dict[str, Json]:
    slots = {}
    for parameter in parameters:
        name, kind = text_at(parameter, "name"), text_at(parameter, "dataType").removeprefix("@")
        if not name or not kind:
            continue
        entity = kind if kind in builder.top["entities"] else NUMBER if kind in _NUMBERS else TEXT
        if entity == TEXT and kind != "sys.any":
            builder.note("Values of these types are taken as the member writes them", f"@{kind}")
        prompts: dict[str, str] = {}
        for prompt in objects_in(parameter.get("prompts")):
            prompts.setdefault(text_at(prompt, "lang") or ANY_LANGUAGE_KEY, text_at(prompt, "value"))
        slots[name] = {"entity": entity, "required": bool(parameter.get("required")), "prompt": _unless_alone(prompts)}
    return slots


def _responses(builder: FaqBuilder, tag: str, messages: list[Json]) -> dict[str, list[str]]:
    steps: dict[str, dict[str, list[list[str]]]] = {}
    for message in messages:
        if str(message.get("type", 0)) not in _TEXT_MESSAGE or message.get("condition"):
            builder.note("Cards, buttons, custom payloads and conditional responses are left out", tag)
        elif texts := texts_in(message.get("speech")):
            platforms = steps.setdefault(text_at(message, "lang") or ANY_LANGUAGE_KEY, {})
            platforms.setdefault(text_at(message, "platform"), []).append(texts)
    if any(len(platforms) > 1 for platforms in steps.values()):
        builder.note("Responses for one platform are left out", tag)
    return {language: as_paragraphs(platforms[min(platforms)]) for language, platforms in steps.items()}


def _with_placeholders(builder: FaqBuilder, tag: str, text: str, slots: dict[str, Json]) -> str:
    def placeholder(reference: re.Match[str]) -> str:
        if reference["name"] in slots:
            return f"{{{reference['name']}}}"
        builder.note("Responses use values that only Dialogflow could fill, so reword them", f"{tag}: {reference[0]}")
        return reference[0]

    return _REFERENCE.sub(placeholder, text)


def _contexts(builder: FaqBuilder, intent: Json, result: Json, awaited: set[str]) -> Json:
    """Myna keeps one context for each asker, so only those that some intent waits for count."""
    needed = [context.lower() for context in texts_in(intent.get("contexts"))]
    affected = objects_in(result.get("affectedContexts"))
    living = [text_at(context, "name").lower() for context in affected if context.get("lifespan") != 0]
    started = sorted((context for context in living if context in awaited), key=needed.__contains__)
    if needed[1:] or started[1:]:
        builder.note("Of several contexts, only the first is kept", intent["name"])
    clears = result.get("resetContexts") or len(living) < len(affected)
    return {"context_filter": needed[:1], "context_set": started[0] if started else "" if clears else None}


def _unless_alone(versions: dict[str, Any]) -> dict[str, Any]:
    """An agent in one language needs no language codes."""
    return {ANY_LANGUAGE_KEY: next(iter(versions.values()))} if len(versions) == 1 else versions
