"""An FAQ in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nlp.examples import Example

ANY_LANGUAGE = ""


@dataclass(frozen=True)
class Intent:
    tag: str
    patterns: tuple[str, ...] = ()
    responses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By language code, or under `ANY_LANGUAGE`. Empty when the intent has no response."""


@dataclass(frozen=True)
class Faq:
    intents: Mapping[str, Intent]
    """By tag, in the file's order."""
    warnings: tuple[str, ...] = ()

    def examples(self) -> list[Example]:
        return [Example(pattern, tag) for tag, intent in self.intents.items() for pattern in intent.patterns]
