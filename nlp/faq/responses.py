"""From a response as its author wrote it to the Markdown that is sent."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from urllib.parse import quote

from nlp.faq.markup import CODE, to_markdown, without_html
from nlp.faq.slots import PLACEHOLDER, fill

_ADDRESS = (
    r"\]\(\s*(?:<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))*)|(?:https?://|mailto:|www\.)[!-~]*(?:(?<=\{)[\w-]+\}[!-~]*)*"
)
_REGION = re.compile(rf"\\[\\`]|(?P<code>{CODE}|~~~.+?~~~)|(?P<address>{_ADDRESS})", re.DOTALL)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_BACKSLASH_BEFORE_A_BLANK = re.compile(rf"\\(?={PLACEHOLDER.pattern})")

_NAME = "{name}"

_Fit = Callable[[str], str]
"""Makes a value safe for the place where its blank stands."""


def render(response: str, values: Mapping[str, str]) -> str:
    """Markdown with the placeholders named in `values` filled. The values must come backslash-escaped."""
    return "".join(_filled(text, fit, values) for text, fit in _regions(response))


def verbatim(markdown: str) -> str:
    """A response that `render` turns into this very Markdown."""
    return without_html(markdown).replace(_NAME, f"{{{_NAME}}}")


@lru_cache(maxsize=4096)
def _regions(response: str) -> tuple[tuple[str, _Fit], ...]:
    markdown = to_markdown(response)
    regions: list[tuple[str, _Fit]] = []
    position = 0
    for region in _REGION.finditer(markdown) if PLACEHOLDER.search(markdown) else ():
        regions += [
            (markdown[position : region.start()], str),
            (region[0], _in_code if region["code"] else _in_address),
        ]
        position = region.end()
    return (*regions, (markdown[position:], str))


def _filled(text: str, fit: _Fit, values: Mapping[str, str]) -> str:
    if f"{{{_NAME}}}" in text:
        return _NAME.join(_filled(part, fit, values) for part in text.split(f"{{{_NAME}}}"))
    fitted = {name: fit(values[name]) for name in PLACEHOLDER.findall(text) if name in values}
    if fitted and fit is not _in_code:
        # It would cancel the value's first escape.
        text = _BACKSLASH_BEFORE_A_BLANK.sub(lambda found: found[0] * (2 if found[1] in fitted else 1), text)
    return fill(text, fitted) if fitted else text


def _in_code(value: str) -> str:
    """Backslashes escape nothing in code, so what would end it is replaced."""
    return " ".join(_ESCAPED.sub(r"\1", value).replace("`", "ˋ").replace("~~~", "˜˜˜").split()) or " "


def _in_address(value: str) -> str:
    return quote(_ESCAPED.sub(r"\1", value), safe="", errors="replace")
