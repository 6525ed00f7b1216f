"""From a response as its author wrote it to the Markdown that is sent."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from urllib.parse import quote

from nlp.faq.markup import to_markdown, without_html
from nlp.faq.slots import PLACEHOLDER, fill

_ADDRESS = re.compile(
    r"\]\(\s*(?:<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))*)|(?:https?://|mailto:|www\.)[!-~]*(?:(?<=\{)[\w-]+\}[!-~]*)*"
)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
# With the word after it, which may be a Korean particle.
_BLANK = re.compile(r"\{\{(?P<doubled>[\w-]+)\}\}|(?<!\\)(?P<backslashes>\\*+)\{(?P<key>[\w-]+)\}(?P<word>\w*)")
_MAY_HOLD_CODE = re.compile(r"`|~~~|    |\t")
_NUMBERED = re.compile("\ufdd3([0-9]{1,9})\ufdd3")  # Unicode sets this character aside for a program's own use.

_NAME = "name"

_Fit = Callable[[str], str]
"""Makes a value safe for the place where its blank stands."""


def render(response: str, values: Mapping[str, str], asker: str | None = None) -> str:
    """Markdown with the placeholders filled. Doubled braces give the placeholder itself.

    `values` are the intent's slots and its action's keys, and only they are filled in code. The `asker` is `{name}`.
    All must come backslash-escaped.
    """
    markdown, fits = _template(response)
    in_prose = values if asker is None else {_NAME: asker, **values}

    def filled(blank: re.Match[str]) -> str:
        fit = fits[blank.start()]
        known, key = values if fit is _in_code else in_prose, blank["doubled"] or blank["key"]
        if blank["doubled"]:
            return f"{{{key}}}" if key in known or (key == _NAME and fit is not _in_code) else blank[0]
        if key not in known:
            return blank[0]
        # An odd backslash would cancel the value's first escape.
        backslashes = blank["backslashes"] + "\\" * (fit is not _in_code and len(blank["backslashes"]) % 2)
        return backslashes + fill(f"{{{key}}}{blank['word']}", {key: fit(known[key])})

    return _BLANK.sub(filled, markdown) if fits else markdown


def verbatim(markdown: str) -> str:
    """A response that `render` turns into this very Markdown."""
    fits = _fits(markdown) if f"{{{_NAME}}}" in markdown else {}

    def escaped(blank: re.Match[str]) -> str:
        if (blank["doubled"] or blank["key"]) != _NAME or fits[blank.start()] is _in_code:
            return blank[0]
        return PLACEHOLDER.sub(r"{\g<0>}", blank[0])

    return without_html(_BLANK.sub(escaped, markdown))


@lru_cache(maxsize=4096)
def _template(response: str) -> tuple[str, dict[int, _Fit]]:
    markdown = to_markdown(response)
    return markdown, _fits(markdown)


def _fits(markdown: str) -> dict[int, _Fit]:
    """By where each blank starts."""
    blanks = [blank.start() for blank in _BLANK.finditer(markdown)]
    if not blanks:
        return {}
    in_code = _blanks_in_code(markdown)
    in_address = {place for address in _ADDRESS.finditer(markdown) for place in range(*address.span())}
    return {start: _in_code if start in in_code else _in_address if start in in_address else str for start in blanks}


def _blanks_in_code(markdown: str) -> set[int]:
    """The parser does not say where inline code stands, so each blank carries its place through it."""
    if not _MAY_HOLD_CODE.search(markdown):
        return set()
    from markdown_it import MarkdownIt

    numbered = _BLANK.sub(lambda blank: blank[0].replace("}", f"\ufdd3{blank.start()}\ufdd3}}", 1), markdown)
    blocks = MarkdownIt("commonmark", {"html": False}).parse(numbered)
    tokens = (token for block in blocks for token in block.children or [block])
    code = (token.info + token.content for token in tokens if token.type in ("fence", "code_block", "code_inline"))
    return {int(start) for text in code for start in _NUMBERED.findall(text)}


def _in_code(value: str) -> str:
    """Backslashes escape nothing in code, so what would end it is replaced."""
    return " ".join(_ESCAPED.sub(r"\1", value).replace("`", "ˋ").replace("~~~", "˜˜˜").split()) or " "


def _in_address(value: str) -> str:
    return quote(_ESCAPED.sub(r"\1", value), safe="", errors="replace")
