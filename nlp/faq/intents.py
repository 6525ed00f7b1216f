"""An FAQ in memory."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from nlp import language
from nlp.faq.entities import Entity
from nlp.faq.limits import last_day, unreadable_places
from nlp.faq.slots import PLACEHOLDER, Slot, expand, fill
from nlp.language import ANY_LANGUAGE as ANY_LANGUAGE
from nlp.language import in_language

OFF_TOPIC = "oos"
"""The tag of a message that no intent should answer."""

_PATTERNS_SEARCHED_FOR_A_TITLE = 300
_NOT_WORDS = re.compile(r"\]\([^()\s]*\)|</?\w+[^<>]*>|\{[\w-]+\}|```\w*")
_SMALL_TALK = re.compile(
    r"(smalltalk|chitchat).*|(default|courtesy|say)?("
    r"greet(ings?)?|hello|hi|hey|welcome|salutations?|(good)?(bye|morning|afternoon|evening|night)s?|farewell"
    r"|thanks?(you)?|gratitude|howareyou|whatsup|jokes?|funny|laugh|compliments?|insults?|sorry|apology"
    r"|affirm|deny|yes|no|ok(ay)?|mood(great|unhappy)|noanswer|fallback"
    r"|(첫|작별|감사|끝)?인사말?|안녕|감사|작별|잡담|问候语?|問候|打招呼|你好|再见|再見|告别|感谢|感謝|谢谢|謝謝|闲聊|挨拶"
    r"|saludos?|hola|despedidas?|adi[oó]s|gracias|agradecimi?entos?|sauda[cç]([aã]o|[oõ]es)|obrigado"
    r"|bonjour|salut|aurevoir|merci|remerciements?|begr(ü|ue)(ß|ss)ung|hallo|abschied|danke"
    r"|привет(ствие)?|прощание|спасибо|благодарность|salam|sapaan|terimakasih"
    r")(intent|response|query|message)?"
)


def is_small_talk(tag: str) -> bool:
    """Whether this is one of the usual tags for greetings, thanks and the like."""
    return _SMALL_TALK.fullmatch(re.sub(r"[\W\d_]", "", tag.lower())) is not None


class Example(NamedTuple):
    """What a model learns from."""

    text: str
    tag: str


@dataclass(frozen=True)
class Intent:
    tag: str
    patterns: tuple[str, ...] = ()
    responses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By language code, or under `ANY_LANGUAGE`. Empty when the intent has no response."""
    title: Mapping[str, str] = field(default_factory=dict)
    small_talk: bool = False
    context_set: str | None = None
    """None leaves the asker's context as it is, and "" clears it."""
    context_filter: str = ""
    slots: Mapping[str, Slot] = field(default_factory=dict)
    action: str = ""
    only_in: tuple[str, ...] = ()
    """The ids of the groups, servers or channels where it answers. Empty for everywhere."""
    until: str = ""
    """Its last day, as in `2027-03-31`. Here and in `only_in`, what cannot be read stays as it was written."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Keys that Myna does not use, kept for when the file is written again."""

    @property
    def limited(self) -> bool:
        return bool(self.only_in or self.until)

    def in_force(self, today: date) -> bool:
        """False after its last day, and while that day or one of its places cannot be read."""
        day = last_day(self.until) if self.until else today
        return day is not None and today <= day and not unreadable_places(self.only_in)

    def responses_in(self, languages: Sequence[str]) -> tuple[str, ...]:
        return in_language(self.responses, languages) or ()

    def title_in(self, languages: Sequence[str]) -> str:
        """The question as members see it on a button: the title, else a pattern, else nothing."""
        if title := in_language(self.title, languages):
            return title
        patterns = self.patterns[:_PATTERNS_SEARCHED_FOR_A_TITLE]
        plain = [text for text in patterns if self.slots.keys().isdisjoint(PLACEHOLDER.findall(text))]
        for wanted in languages:
            for pattern in (*plain, *patterns):
                if language.languages(pattern, wanted)[:1] == (wanted,):
                    return self._without_slots(pattern)
        return self._without_slots((*plain, *patterns, "")[0])

    def _without_slots(self, pattern: str) -> str:
        return fill(pattern, dict.fromkeys(self.slots, "…"))


@dataclass(frozen=True)
class Faq:
    intents: Mapping[str, Intent]
    """By tag, in the file's order."""
    warnings: tuple[str, ...] = ()
    entities: Mapping[str, Entity] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)

    def examples(self) -> list[Example]:
        """Every pattern under its tag, with sample values in place of slots."""
        return [Example(text, tag) for tag, intent in self.intents.items() for text in expand(self, intent)]

    def answers(self) -> list[Example]:
        """Every response under its tag, without its links' addresses and its blanks. Small talk has no subject."""
        return [
            Example(_NOT_WORDS.sub(" ", response), tag)
            for tag, intent in self.intents.items()
            for responses in (() if intent.small_talk else intent.responses.values())
            for response in responses
        ]
