"""An intent as the editor's form holds it, and the edits that lead from one state of it to another."""

from collections.abc import Iterable, Iterator
from typing import Self

from pydantic import BaseModel

from bot.errors import Refusal
from bot.store.edits import Edit
from nlp.faq.documents import tidy_text
from nlp.faq.intents import Intent
from nlp.faq.reading import LANGUAGE_CODE
from nlp.language import ANY_LANGUAGE, language_code, language_named


class IntentForm(BaseModel, frozen=True):
    patterns: tuple[str, ...] = ()
    responses: dict[str, tuple[str, ...]] = {}
    title: dict[str, str] = {}

    @classmethod
    def of(cls, intent: Intent) -> Self:
        return cls(patterns=intent.patterns, responses=dict(intent.responses), title=dict(intent.title))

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

    def check_languages(self) -> None:
        for code in (*self.responses, *self.title):
            if code != ANY_LANGUAGE and not LANGUAGE_CODE.fullmatch(code):
                raise Refusal("web_editor.no_language", name=code)


def one_line(text: str) -> str:
    return " ".join(text.split())


def edits_between(tag: str, before: IntentForm, after: IntentForm) -> Iterator[Edit]:
    """Spacing that a form cannot keep is no difference."""
    old, new = ({one_line(pattern) for pattern in draft.patterns} for draft in (before, after))
    if added := tuple(pattern for pattern in after.patterns if one_line(pattern) not in old):
        yield Edit(tag, "add_patterns", added)
    if removed := tuple(pattern for pattern in before.patterns if one_line(pattern) not in new):
        yield Edit(tag, "remove_patterns", removed)
    for language in before.responses | after.responses:
        texts = after.responses.get(language, ())
        if list(map(tidy_text, texts)) != list(map(tidy_text, before.responses.get(language, ()))):
            yield Edit(tag, "responses", texts, language)
    for language in before.title | after.title:
        if (title := one_line(after.title.get(language, ""))) != one_line(before.title.get(language, "")):
            yield Edit(tag, "title", (title,) if title else (), language)


def _code(language: str) -> str:
    code = language_code(language)
    return code if LANGUAGE_CODE.fullmatch(code) else language_named(language) or code
