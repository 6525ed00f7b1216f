"""An intent as the editor's form holds it."""

from collections.abc import Iterable
from dataclasses import replace
from locale import locale_alias
from typing import Self

from pydantic import BaseModel

from bot.errors import Refusal
from bot.teaching import limits
from nlp.faq.intents import Intent
from nlp.faq.reading import LANGUAGE_CODE
from nlp.language import ANY_LANGUAGE, language_code, language_named

_LANGUAGES = {name.partition("_")[0] for name in locale_alias.values()}


class IntentForm(BaseModel, frozen=True):
    patterns: tuple[str, ...] = ()
    responses: dict[str, tuple[str, ...]] = {}
    title: dict[str, str] = {}
    only_in: tuple[str, ...] = ()
    until: str = ""

    @classmethod
    def of(cls, intent: Intent) -> Self:
        return cls(
            patterns=intent.patterns,
            responses=dict(intent.responses),
            title=dict(intent.title),
            only_in=intent.only_in,
            until=intent.until,
        )

    @classmethod
    def typed(cls, patterns: str, responses: Iterable[tuple[str, str]], titles: Iterable[tuple[str, str]]) -> Self:
        """Patterns come one to a line, and the others each with its language. What is blank is left out."""
        versions: dict[str, tuple[str, ...]] = {}
        for language, text in responses:
            if text and text not in versions.get(code := _code(language), ()):
                versions[code] = (*versions.get(code, ()), text)
        lines = dict.fromkeys(filter(None, map(one_line, patterns.split("\n"))))
        title = {_code(language): one_line(text) for language, text in titles if text}
        return cls(patterns=tuple(lines), responses=versions, title=title)

    def onto(self, intent: Intent) -> Intent:
        """The intent with what this form holds. Spacing that a form cannot keep stays as the intent has it."""
        spelled = {one_line(text): text for text in (*intent.title.values(), *intent.patterns)}
        patterns = tuple(spelled.get(pattern, pattern) for pattern in self.patterns)
        title = {language: spelled.get(text, text) for language, text in self.title.items()}
        return replace(
            intent, patterns=patterns, responses=self.responses, title=title, only_in=self.only_in, until=self.until
        )

    def check_limits(self, seen: "IntentForm") -> None:
        """What the file held unreadably may stay, so that it does not keep other edits from being saved."""
        if self.only_in != seen.only_in:
            limits.places_in(", ".join(self.only_in))
        if self.until != seen.until:
            limits.day_in(self.until)

    def check_languages(self, seen: "IntentForm") -> None:
        """A country's code, such as `kr`, looks like a language's, but no member would ever get that answer."""
        for code in {*self.responses, *self.title}.difference(seen.responses, seen.title, [ANY_LANGUAGE]):
            if not LANGUAGE_CODE.fullmatch(code) or code.partition("-")[0] not in _LANGUAGES:
                raise Refusal("web_editor.no_language", name=code)


def one_line(text: str) -> str:
    return " ".join(text.split())


def _code(language: str) -> str:
    code = language_code(language)
    return code if LANGUAGE_CODE.fullmatch(code) else language_named(language) or code
