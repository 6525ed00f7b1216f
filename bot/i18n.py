"""The bot's own words. A language is a folder with a file for each area. An operator overrides it in one file."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters import splitting
from adapters.base import well_formed
from adapters.markup import escape
from bot.errors import Refusal, UserError
from nlp.text import normalise

PACKAGED = Path(__file__).parent / "locales"
_DASHBOARD = Path(__file__).parent / "dashboard" / "locales"
FALLBACK = "en"
_RETIRED = {"human.released", "label.learned", "label.leave", "label.not_learned"}
"""Phrases that are no longer said, which an operator's files may still hold."""
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Markdown(str):
    """Text that is already Markdown. Any other value is escaped on its way into a phrase."""


@dataclass(frozen=True)
class Words:
    """The catalogue in one language."""

    language: str
    phrases: Mapping[str, str]

    def __call__(self, key: str, /, **values: object) -> Markdown:
        def fill(match: re.Match[str]) -> str:
            value = values.get(match[1], Markdown(match[0]))
            return value if isinstance(value, Markdown) else escape(str(value))

        return Markdown(_PLACEHOLDER.sub(fill, self.phrases[key]))

    def refusal(self, refusal: Refusal) -> Markdown:
        return self(refusal.key, **refusal.values)


class Catalogue:
    def __init__(self, overrides: Path | None = None) -> None:
        phrases: dict[str, dict[str, str]] = {}
        for path in sorted([*PACKAGED.glob("*/*.toml"), *_DASHBOARD.glob("*/*.toml")]):
            phrases.setdefault(path.parent.name, {}).update(_read(path))
        for path in sorted(overrides.glob("*.toml")) if overrides else ():
            own = _read(path)
            if unknown := own.keys() - phrases[FALLBACK].keys() - _RETIRED:
                lists = f"The files in {PACKAGED / FALLBACK} and {_DASHBOARD / FALLBACK}"
                raise UserError(f"{path}: there is no phrase {min(unknown)}. {lists} list them.")
            phrases[path.stem.lower()] = phrases.get(path.stem.lower(), {}) | own
        self.languages = {language: Words(language, phrases[FALLBACK] | own) for language, own in phrases.items()}
        cancels = (word for words in self.languages.values() for word in words("answer.cancel_words").split(","))
        self.cancel_words = {normalise(word) for word in cancels} - {""}

    def words(self, languages: Sequence[str] = ()) -> Words:
        return self.languages[next((language for language in languages if language in self.languages), FALLBACK)]


def lines(parts: Iterable[str]) -> Markdown:
    """Pieces of Markdown, one to a line, without the empty ones."""
    return Markdown("\n".join(part for part in parts if part))


def paragraphs(*parts: str) -> Markdown:
    return Markdown("\n\n".join(part for part in parts if part))


def shorten(text: str, width: int = 120) -> str:
    """On one line."""
    return splitting.shorten(" ".join(text.split()), width)


def storable(text: str) -> str:
    """Without the characters that a database cannot hold: NUL and halves of surrogate pairs."""
    return well_formed(text).replace("\0", "")


def _read(path: Path) -> dict[str, str]:
    try:
        sections = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid TOML in UTF-8: {error}") from None
    if loose := [name for name, section in sections.items() if not isinstance(section, dict)]:
        raise UserError(f"{path}: {loose[0]} must stand under its [section], as in the files in {PACKAGED / FALLBACK}.")
    return {f"{name}.{key}": str(text) for name, section in sections.items() for key, text in section.items()}
