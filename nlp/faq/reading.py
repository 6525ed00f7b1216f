"""Reads an intents file, also one that was written for another bot."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

from nlp import InputError
from nlp.faq.checks import capped, warnings_about
from nlp.faq.decoding import load_json, tidy_tag, tidy_text
from nlp.faq.entities import BUILT_IN, Entity, compile_regex
from nlp.faq.intents import Faq, Intent, is_small_talk
from nlp.faq.limits import read_last_day, read_places
from nlp.faq.merging import by_tag
from nlp.faq.slots import PLACEHOLDER, Slot, expand
from nlp.language import ANY_LANGUAGE, language_code

T = TypeVar("T")

FORMAT_VERSION = 1
ANY_LANGUAGE_KEY = "default"
MAX_RESPONSE_LENGTH = 20_000
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}")

_TAG_KEYS = ("tag", "intent", "name")
_PATTERN_KEYS = ("patterns", "text", "pattern", "questions", "question", "examples", "utterances")
_RESPONSE_KEYS = ("responses", "response", "answers", "answer")
_SHAPE = '{"intents": [{"tag": "...", "patterns": ["..."], "responses": ["..."]}]}'


class _Keys:
    """A JSON object whose keys are taken as they are understood. What is left is kept for writing back."""

    def __init__(self, source: Mapping[str, Any], place: str, warnings: list[str]) -> None:
        self.left = dict(source)
        self.place = place
        self.warnings = warnings

    def take(self, names: tuple[str, ...], read: Callable[[Any], T], default: Any) -> T:
        """The first of these keys, in any letter case, that `read` takes without a ValueError."""
        for key in [key for name in names for key in self.left if key.strip().lower() == name]:
            try:
                value: T = default if self.left[key] is None else read(self.left[key])
            except ValueError as error:
                if self.left[key] not in ("", [], {}):
                    self.warnings.append(f'{self.place}: "{key}" is ignored: {error}.')
            else:
                del self.left[key]
                return value
        return cast(T, default)


def parse_faq(data: bytes, name: str) -> Faq:
    """Raises InputError, naming the file, for one that cannot serve. Lesser faults become warnings."""
    faq = faq_from(load_json(data, name), name)
    faq = replace(faq, warnings=capped((*faq.warnings, *warnings_about(faq))))
    if not has_patterns(faq):
        cause = f"{faq.warnings[0]} " if faq.warnings else ""
        raise InputError(f"{name} has no usable pattern. {cause}It should look like {_SHAPE}")
    return faq


def has_patterns(faq: Faq) -> bool:
    return any(expand(faq, intent) for intent in faq.intents.values())


def faq_from(document: Any, name: str) -> Faq:
    """The FAQ in parsed JSON, even if it has no pattern. Its warnings only tell what could not be read."""
    warnings: list[str] = []
    top = _Keys(_unwrapped(document, name), "The file", warnings)
    version = top.left.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{name} was written for a newer Myna (format {version}). Please upgrade Myna.")
    entities = top.take(("entities",), lambda value: _entities(value, warnings), {})
    entries: list[Any] = top.take(("intents",), _entries, [])
    read = (_intent(entry, number, entities, warnings) for number, entry in enumerate(entries, 1))
    faq = Faq(by_tag([intent for intent in read if intent]), (), entities, top.left)
    for intent in faq.intents.values():
        if any(len(text) > MAX_RESPONSE_LENGTH for texts in intent.responses.values() for text in texts):
            raise InputError(
                f'{name}: a response of "{intent.tag}" is over the limit of {MAX_RESPONSE_LENGTH:,} characters.'
            )
    return replace(faq, warnings=tuple(warnings))


def _unwrapped(document: Any, name: str) -> dict[str, Any]:
    def has_intents(item: Any) -> bool:
        return isinstance(item, dict) and any(key.strip().lower() == "intents" for key in item)

    if has_intents(document):
        return dict(document)
    if not isinstance(document, list):
        raise InputError(f'{name} has no "intents" list. It should look like {_SHAPE}')
    top: dict[str, Any] = {}
    entries: list[Any] = []
    for item in document:
        keys = _Keys(item if has_intents(item) else {"intents": [item]}, name, [])
        entries += keys.take(("intents",), _entries, [])
        top |= keys.left
    return top | {"intents": entries}


def _entries(value: Any) -> list[Any]:
    if isinstance(value, dict) and all(isinstance(entry, dict) for entry in value.values()):
        return [{"tag": tag, **entry} for tag, entry in value.items()]
    return value if isinstance(value, list) else [_object(value, "a list of intents")]


def _intent(entry: Any, number: int, entities: Mapping[str, Entity], warnings: list[str]) -> Intent | None:
    if not isinstance(entry, dict):
        if entry:
            warnings.append(f"Intent {number} is ignored: it should be an object in braces.")
        return None
    keys = _Keys(entry, f"Intent {number}", warnings)
    tag = tidy_tag(keys.take(_TAG_KEYS, _text, ""))
    keys.place = f'Intent "{tag}"' if tag else keys.place
    patterns = keys.take(_PATTERN_KEYS, _patterns, ())
    responses = keys.take(_RESPONSE_KEYS, _by_language, {})
    if not tag:
        if not patterns and not responses:
            return None
        tag = tidy_tag(patterns[0]) if patterns else f"intent {number}"
        warnings.append(f'Intent {number} has no tag, so it is called "{tag}".')
    slots = keys.take(("slots",), lambda value: _slots(value, entities, keys), {})
    if entities:
        named = (name for pattern in patterns for name in PLACEHOLDER.findall(pattern))
        slots |= {name: Slot(name) for name in named if name in entities and name not in slots}
    if entry.get("entities"):
        warnings.append(f'{keys.place}: "entities" is ignored: Myna reads "slots" here.')
    return Intent(
        tag,
        patterns,
        responses,
        title=keys.take(("title",), _one_per_language, {}),
        small_talk=keys.take(("small_talk",), _flag, is_small_talk(tag)),
        context_set=keys.take(("context_set",), _context, None),
        context_filter=keys.take(("context_filter",), _context, ""),
        slots=slots,
        action=keys.take(("action",), _function_name, ""),
        only_in=keys.take(("only_in", "only in", "only-in", "onlyin"), read_places, ()),
        until=keys.take(("until",), read_last_day, ""),
        extra=keys.left,
    )


def _slots(value: Any, entities: Mapping[str, Entity], intent: _Keys) -> dict[str, Slot]:
    slots = {}
    for name, source in _object(value, "an object with a key for each slot").items():
        source = {"entity": source} if isinstance(source, str) else _object(source, "an object for each slot")
        keys = _Keys(source, f'{intent.place}, slot "{name}"', intent.warnings)
        entity = keys.take(("entity",), _text, name)
        if not PLACEHOLDER.fullmatch(f"{{{name}}}"):
            raise ValueError(f'the name "{name}" may only have letters, digits, _ and -')
        if entity not in entities and entity not in BUILT_IN:
            raise ValueError(f'there is no entity "{entity}"')
        required = keys.take(("required",), _flag, False)
        slots[name] = Slot(entity, required, keys.take(("prompt",), _one_per_language, {}), keys.left)
    return slots


def _entities(value: Any, warnings: list[str]) -> dict[str, Entity]:
    entities = {}
    for name, source in _object(value, "an object with a key for each entity").items():
        spelled_out = isinstance(source, dict) and not {"values", "regex"}.isdisjoint(source)
        keys = _Keys(source if spelled_out else {"values": source}, f'Entity "{name}"', warnings)
        values = keys.take(("values",), _values, {})
        entities[name] = Entity(
            values, keys.take(("regex",), _regex, ""), keys.take(("examples",), _texts, ()), keys.left
        )
    return entities


def _values(value: Any) -> dict[str, tuple[str, ...]]:
    if isinstance(value, dict):
        return {tidy_text(name): _texts(synonyms) for name, synonyms in value.items() if name.strip()}
    return dict.fromkeys(_texts(value), ())


def _regex(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("it should be a text")
    compile_regex(value)
    return value


def _object(value: Any, expected: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"it should be {expected}")
    return value


def _text(value: Any) -> str:
    if isinstance(value, (dict, list)):
        raise ValueError("it should be a text")
    return "" if value is None else str(value).strip()


def _texts(value: Any) -> tuple[str, ...]:
    texts: list[str] = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str):
            texts.append(tidy_text(item))
        elif isinstance(item, list):
            texts += _texts(item)
        elif isinstance(item, dict) and item and item.keys() != {"text"}:
            raise ValueError("it should be a list of texts")
        else:
            texts += _texts(item.get("text")) if isinstance(item, dict) else [_text(item)]
    return tuple(dict.fromkeys(filter(None, texts)))


def _patterns(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for texts in _by_language(value).values() for text in texts))


def _by_language(value: Any) -> dict[str, tuple[str, ...]]:
    versions: dict[str, tuple[str, ...]] = {}
    for key, source in value.items() if isinstance(value, dict) else [(ANY_LANGUAGE, value)]:
        code = ANY_LANGUAGE if key == ANY_LANGUAGE_KEY else language_code(key)
        if code and not LANGUAGE_CODE.fullmatch(code):
            raise ValueError(f'"{key}" is not a language code such as "en" or "pt-BR"')
        if texts := _texts(source):
            versions[code] = versions.get(code, ()) + texts
    return versions


def _one_per_language(value: Any) -> dict[str, str]:
    versions = _by_language(value)
    if any(texts[1:] for texts in versions.values()):
        raise ValueError("it should be one text, or one for each language")
    return {code: texts[0] for code, texts in versions.items()}


def _context(value: Any) -> str:
    names = _texts(value)
    if names[1:]:
        raise ValueError("it should be one name")
    return "".join(names)


def _flag(value: Any) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise ValueError("it should be true or false")
    return str(value).lower() == "true"


def _function_name(value: Any) -> str:
    if not isinstance(value, str) or not value.isidentifier() or value.startswith("_"):
        raise ValueError("it should be the name of a function, without a module or a leading underscore")
    return value
