"""What an importer has gathered so far."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

from nlp import InputError
from nlp.faq.checks import listed
from nlp.faq.decoding import MAX_BYTES, tidy_tag
from nlp.faq.intents import Faq
from nlp.faq.reading import faq_from

_MAX_TAG_LENGTH = 60


@dataclass
class FaqBuilder:
    """In the shape of an intents file, so that every format passes the checks of that file's reader."""

    intents: dict[str, dict[str, Any]] = field(default_factory=dict)
    top: dict[str, Any] = field(default_factory=dict)
    """The keys beside `intents`."""
    warnings: list[str] = field(default_factory=list)
    _notes: dict[str, list[str]] = field(default_factory=dict)

    def intent(self, tag: str) -> dict[str, Any]:
        if tag not in self.intents:
            self.intents[tag] = {"tag": tag, "patterns": [], "responses": {}}
        return self.intents[tag]

    def note(self, what: str, name: str) -> None:
        """Something that was not carried over. Each kind makes one warning, which lists the names."""
        self._notes.setdefault(what, []).append(name)

    def finish(self, name: str) -> Faq:
        faq = faq_from({**self.top, "intents": list(self.intents.values())}, name)
        notes = [f"{what}: {listed(names)}." for what, names in self._notes.items()]
        return replace(faq, warnings=(*self.warnings, *notes, *faq.warnings))


def tag_for(question: str) -> str:
    """The same for the same question, so that a second import finds the intent again."""
    tag = tidy_tag(question)
    if len(tag) <= _MAX_TAG_LENGTH:
        return tag
    return f"{tag[: _MAX_TAG_LENGTH - 8].rstrip()}… {hashlib.sha256(tag.encode()).hexdigest()[:6]}"


def as_paragraphs(messages: list[list[str]]) -> list[str]:
    """Myna sends one message where others send several in a row. Each variation of each appears in some response."""
    messages = list(filter(None, messages))
    count = max(map(len, messages), default=0)
    if count * sum(max(map(len, texts)) for texts in messages) > MAX_BYTES:
        raise InputError(f"One intent's responses are larger than the limit of {MAX_BYTES // 1_000_000} MB.")
    return ["\n\n".join(texts[turn % len(texts)].strip() for texts in messages) for turn in range(count)]


def objects_in(value: Any) -> list[dict[str, Any]]:
    """The objects in what another program's file should hold as a list of them."""
    return [item for item in list_of(value) if isinstance(item, dict)]


def texts_in(value: Any) -> list[str]:
    return [item for item in list_of(value) if isinstance(item, str) and item.strip()]


def list_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def text_at(source: dict[str, Any], key: str) -> str:
    value = source.get(key)
    return value if isinstance(value, str) else ""


def object_at(source: dict[str, Any], key: str) -> dict[str, Any]:
    value = source.get(key)
    return value if isinstance(value, dict) else {}
