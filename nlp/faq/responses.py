"""From a response as its author wrote it to the Markdown that is sent."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from nlp.faq.markup import CODE, to_markdown
from nlp.faq.slots import PLACEHOLDER

_ADDRESS = (
    r"\]\(\s*(?:<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))*)|(?:https?://|mailto:|www\.)[!-~]*(?:(?<=\{)[\w-]+\}[!-~]*)*"
)
_REGION = re.compile(rf"\\[\\`]|(?P<code>{CODE}|~~~.+?~~~)|(?P<address>{_ADDRESS})", re.DOTALL)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")


class _Blank(NamedTuple):
    name: str
    fit: Callable[[str], str]
    """Makes a value safe for the place where the blank stands."""


def render(response: str, values: Mapping[str, str]) -> str:
    """Markdown with the placeholders named in `values` filled. The values must come backslash-escaped."""
    return "".join(
        part if isinstance(part, str) else part.fit(values[part.name]) if part.name in values else f"{{{part.name}}}"
        for part in _parts(response)
    )


@lru_cache(maxsize=4096)
def _parts(response: str) -> tuple[str | _Blank, ...]:
    markdown = to_markdown(response)
    if not PLACEHOLDER.search(markdown):
        return (markdown,)
    parts: list[str | _Blank] = []
    position = 0
    for region in _REGION.finditer(markdown):
        parts += _split(markdown[position : region.start()], str)
        parts += _split(region[0], _in_code if region["code"] else _in_address)
        position = region.end()
    return (*parts, *_split(markdown[position:], str))


def _split(text: str, fit: Callable[[str], str]) -> list[str | _Blank]:
    pieces = PLACEHOLDER.split(text)
    parts: list[str | _Blank] = []
    for before, name in zip(pieces[::2], pieces[1::2], strict=False):
        # A backslash just before a value would cancel the value's first escape.
        parts += [before + "\\" if fit is not _in_code and before.endswith("\\") else before, _Blank(name, fit)]
    return [*parts, pieces[-1]]


def _in_code(value: str) -> str:
    """Backslashes escape nothing in code, so what would end it is replaced."""
    return " ".join(_ESCAPED.sub(r"\1", value).replace("`", "ˋ").replace("~~~", "˜˜˜").split()) or " "


def _in_address(value: str) -> str:
    return quote(_ESCAPED.sub(r"\1", value), safe="", errors="replace")
