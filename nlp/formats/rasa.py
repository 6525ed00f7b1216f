"""Reads a Rasa project: its examples and entities, and the responses that its rules and stories lead to."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from nlp.faq.decoding import decode
from nlp.faq.intents import Faq
from nlp.faq.reading import ANY_LANGUAGE_KEY
from nlp.faq.slots import PLACEHOLDER
from nlp.formats.builder import FaqBuilder, as_paragraphs, list_of, object_at, objects_in, text_at, texts_in
from nlp.formats.rasa_dialogue import actions_by_intent
from nlp.formats.yaml_files import load_yaml

_SECTION = re.compile(r"""^["']?(?:nlu|responses|rules|stories|intents|forms)["']? *:""", re.MULTILINE)
# [Seoul](city), [Seoul](city:seoul), [Seoul]{"entity": "city"} and [Seoul][{"entity": "city"}, ...]
_ANNOTATION = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    r"(?:\((?P<entity>[^():]+)(?::(?P<value>[^()]+))?\)|(?P<json>\{[^{}]+\}|\[\{[^\[\]]+\}\]))"
)
_ASKER = "name"

Values = dict[str, dict[str, list[str]]]
"""By entity, each value with its synonyms."""


def project_files(files: dict[str, bytes]) -> dict[str, str]:
    """The YAML files that describe the bot. The others, with its credentials and deployment, are never parsed."""
    texts = {path: decode(data, path).replace("\r\n", "\n").replace("\r", "\n") for path, data in files.items()}
    return {path: text for path, text in texts.items() if _SECTION.search(text)}


def read_project(files: dict[str, str], name: str) -> Faq:
    documents = [document for path, text in files.items() for document in objects_in(load_yaml(text, path))]
    builder = FaqBuilder()

    def section(key: str) -> list[dict[str, Any]]:
        return [item for document in documents for item in objects_in(document.get(key))]

    responses = {key: value for item in section("responses") for key, value in item.items()}
    mentioned = _add_examples(builder, section("nlu"))
    actions = actions_by_intent(builder, section("rules"), section("stories"), set(responses))
    used: set[str] = set()
    for tag, entry in builder.intents.items():
        utterances = [action for action in actions.get(tag, ()) if action in responses]
        messages = [_variations(builder, utterance, responses[utterance]) for utterance in utterances]
        entry["responses"] = {ANY_LANGUAGE_KEY: as_paragraphs(messages)}
        used.update(utterances, _add_slots(builder, tag, mentioned.get(tag, set()), responses))
    for utterance in responses:
        if utterance not in used:
            builder.note("Responses that no intent leads to directly are left out", utterance)
    for document in documents:
        for form in texts_in(document.get("forms")) or object_at(document, "forms"):
            builder.note("Forms are left out", form)
        for action in texts_in(document.get("actions")):
            if action not in responses and not action.startswith("utter_"):
                builder.note("Custom actions are left out", action)
    return builder.finish(name)


def _add_examples(builder: FaqBuilder, items: list[dict[str, Any]]) -> dict[str, set[str]]:
    """Returns the entities that each intent's examples mention."""
    values: Values = {}
    synonyms: dict[str, list[str]] = {}
    regexes: dict[str, list[str]] = {}
    mentioned: dict[str, set[str]] = {}
    for item in items:
        examples = _examples(item.get("examples"))
        if tag := text_at(item, "intent").strip():
            for example in examples:
                builder.intent(tag)["patterns"].append(_ANNOTATION.sub(r"\g<text>", example))
                for entity, value, text in _annotations(example):
                    values.setdefault(entity, {}).setdefault(value, []).extend({text} - {value})
                    mentioned.setdefault(tag, set()).add(entity)
        elif value := text_at(item, "synonym").strip():
            synonyms.setdefault(value, []).extend(examples)
        elif entity := text_at(item, "lookup"):
            values[entity] = {example: [] for example in examples} | values.get(entity, {})
        elif entity := text_at(item, "regex"):
            regexes.setdefault(entity, []).extend(examples)
    entities: dict[str, dict[str, Any]] = {entity: {"values": found} for entity, found in values.items()}
    for entity, expressions in regexes.items():
        entities.setdefault(entity, {})["regex"] = "|".join(f"(?:{expression})" for expression in expressions)
    _add_synonyms(builder, values, synonyms)
    builder.top["entities"] = entities
    return mentioned


def _add_synonyms(builder: FaqBuilder, values: Values, synonyms: dict[str, list[str]]) -> None:
    """Rasa's synonyms belong to no entity, so each joins those that have its value or one of its spellings."""
    owners: dict[str, list[dict[str, list[str]]]] = {}
    for found in values.values():
        for value in found:
            owners.setdefault(value, []).append(found)
    for value, spellings in synonyms.items():
        entities = {id(found): found for text in (value, *spellings) for found in owners.get(text, ())}
        for found in entities.values():
            absorbed = [text for spelling in spellings for text in (spelling, *found.pop(spelling, ()))]
            found.setdefault(value, []).extend(absorbed)
        if not entities:
            builder.note("Synonyms of no entity's value are left out", value)


def _examples(value: Any) -> list[str]:
    if isinstance(value, str):
        lines = (line.strip() for line in value.split("\n"))
        return [line.removeprefix("-").strip() for line in lines if line.startswith("-")]
    return [(text_at(item, "text") if isinstance(item, dict) else str(item)).strip() for item in list_of(value)]


def _annotations(example: str) -> Iterator[tuple[str, str, str]]:
    """The entity, the value and the words of each."""
    for found in _ANNOTATION.finditer(example):
        text, marks = found["text"].strip(), [found.groupdict()]
        if found["json"]:
            with suppress(ValueError, RecursionError):
                marks = objects_in(json.loads(found["json"]))
        for mark in marks:
            if entity := text_at(mark, "entity"):
                yield entity, text_at(mark, "value").strip() or text, text


def _variations(builder: FaqBuilder, utterance: str, variations: Any) -> list[str]:
    texts = texts_in(variations)
    for variation in objects_in(variations):
        if variation.get("condition") or variation.get("channel"):
            builder.note("Variations for one condition or channel are left out", utterance)
            continue
        if variation.keys() - {"text", "image", "id", "metadata"}:
            builder.note("Buttons and custom payloads are left out", utterance)
        texts += texts_in("\n".join(texts_in([variation.get("text"), variation.get("image")])))
    return texts


def _add_slots(builder: FaqBuilder, tag: str, mentioned: set[str], responses: dict[str, Any]) -> list[str]:
    """A slot for each entity that the intent's responses use. Returns the utterances that ask for them."""
    entry, prompts = builder.intents[tag], []
    for name in dict.fromkeys(PLACEHOLDER.findall(" ".join(entry["responses"][ANY_LANGUAGE_KEY]))):
        if name == _ASKER:
            continue
        if name not in mentioned:
            builder.note("Responses use slots that only Rasa could fill, so reword them", f"{tag}: {{{name}}}")
            continue
        prompts.append(utterance := f"utter_ask_{name}")
        prompt = _variations(builder, utterance, responses.get(utterance))[:1]
        entry.setdefault("slots", {})[name] = {"entity": name, "required": True, "prompt": prompt}
    return prompts
