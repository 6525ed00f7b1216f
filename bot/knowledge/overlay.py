"""How edits made in chat or the dashboard lie on top of the intents file."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from bot.store.edits import Edit
from nlp.faq.intents import Faq, Intent

T = TypeVar("T")


def with_edits(faq: Faq, edits: Iterable[Edit]) -> Faq:
    intents = dict(faq.intents)
    for edit in edits:
        if edit.kind == "create":
            intents.setdefault(edit.tag, Intent(edit.tag))
        elif edit.kind == "remove":
            intents.pop(edit.tag, None)
        elif edit.tag in intents:
            intents[edit.tag] = _edited(intents[edit.tag], edit)
    return replace(faq, intents=intents)


def overruled(edit: Edit, old_file: Faq, new_file: Faq) -> bool:
    """Whether the owner changed, in the file, the very thing that an edit had changed."""
    old, new = old_file.intents.get(edit.tag), new_file.intents.get(edit.tag)
    if old and not new:
        return True
    return _subject(edit, old) != _subject(edit, new)


def _edited(intent: Intent, edit: Edit) -> Intent:
    match edit.kind:
        case "add_patterns":
            return replace(intent, patterns=tuple(dict.fromkeys(intent.patterns + edit.texts)))
        case "remove_patterns":
            gone = set(edit.texts)
            return replace(intent, patterns=tuple(pattern for pattern in intent.patterns if pattern not in gone))
        case "title":
            return replace(intent, title=_with_version(intent.title, edit.language, "".join(edit.texts)))
        case _:
            return replace(intent, responses=_with_version(intent.responses, edit.language, edit.texts))


def _with_version(versions: Mapping[str, T], language: str, version: T) -> dict[str, T]:
    return {code: value for code, value in {**versions, language: version}.items() if value}


def _subject(edit: Edit, intent: Intent | None) -> object:
    """The part of an intent that an edit is about."""
    if edit.kind == "create":
        return intent is not None
    if edit.kind == "remove":
        return intent
    intent = intent or Intent(edit.tag)
    if edit.kind in ("add_patterns", "remove_patterns"):
        return set(edit.texts) <= set(intent.patterns)
    versions = intent.title if edit.kind == "title" else intent.responses
    return versions.get(edit.language, versions.keys() - {edit.language} if not edit.language else None)
