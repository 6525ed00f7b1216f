"""The Markdown of replies: reading it, and keeping other people's words out of it.

This is the dialect of chat, not CommonMark. Line breaks, indents and list markers stay as written, `2*3*4` is
arithmetic, and `**注意：**请` is bold although no space follows it.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

_URL = r"https?://[^\s\\*`<>\[\]|~]*[^\s\\*`<>\[\]|~_]"
# A span's length is bounded, so that text full of unclosed markers is still read in linear time.
_SPAN = r"(?:\\.|[^\\]){1,1000}?"
MARKUP = re.compile(
    rf"""
      \\(?P<escaped>[!-/:-@\[-`{{-~])
    | ```(?:(?P<language>[\w+\#-]{{0,30}})\r?\n)?(?P<pre>.+?)(?:\r?\n)?```
    | (?<!`)(?P<ticks>``?)(?P<code>[^`].{{0,1000}}?)(?<!`)(?P=ticks)(?!`)
    | \[(?P<label>(?:\\.|[^\[\]\\]){{1,1000}}+)\]
      \(<?(?P<link>https?://(?:[^\s()<>]|\([^\s()]*\))++)>?\)
    | <(?P<address>https?://[^\s<>]+)>
    | (?P<url>{_URL})
    | (?<![0-9*])\*\*(?=\*?[^\s*])(?P<bold>{_SPAN})(?<=\S)\*\*(?!\*)
    | (?<!\w)__(?=[^\s_])(?P<bold_>{_SPAN})(?<=\S)__(?![A-Za-z0-9_(]|\.\w)
    | (?<![A-Za-z0-9*])\*(?=[^\s*])(?P<italic>(?:\\.|\*\*[^*]+\*\*|[^\\*\n])++)(?<=\S)\*(?![A-Za-z0-9])
    | (?<!\w)_(?=[^\s_])(?P<italic_>(?:\\.|\B_\B|[^\\_\n])++)(?<=\S)_(?!\w)
    | (?<!~)~~(?=[^\s~])(?P<strikethrough>{_SPAN})(?<=\S)~~(?!~)
    """,
    re.VERBOSE | re.DOTALL,
)
_SPECIAL = re.compile(
    rf"""
      (?P<url>{_URL})
    | [\\*`\[\]<]
    | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9])
    | ~(?=~) | (?<=~)~ | \|(?=\|) | (?<=\|)\|
    | ^(?P<indent>[ ]*+)(?:>|-(?=\#?[ ])|\#(?=\#{{0,2}}[ ]))
    """,
    re.VERBOSE | re.MULTILINE,
)


@dataclass(frozen=True)
class Mark:
    """A stretch of text that is `bold`, `italic`, `strikethrough`, `code`, `pre` or a `link`."""

    kind: str
    start: int
    end: int
    detail: str = ""
    """A link's address, or a code block's language."""


def escape(text: str) -> str:
    """Markdown that shows `text` exactly as written, on every platform."""

    def guard(match: re.Match[str]) -> str:
        # Discord would show a backslash inside an address, and reads no markup there.
        return match["url"] or f"{match[0][:-1]}\\{match[0][-1]}"

    return _SPECIAL.sub(guard, text)


@lru_cache(maxsize=512)
def parse(markdown: str, *, spell_links: bool = False) -> tuple[str, tuple[Mark, ...]]:
    """The text that a reader sees, and its marks, outermost first. `spell_links` writes each address out."""
    pieces: list[str] = []
    marks: list[Mark] = []
    read = written = 0
    for match in MARKUP.finditer(markdown):
        kind = str(match.lastgroup)
        text, inner = match[kind], tuple[Mark, ...]()
        if kind == "link":
            text, inner = parse(match["label"])
        elif kind not in ("escaped", "address", "url", "code", "pre"):
            text, inner = parse(text, spell_links=spell_links)
        start = written + match.start() - read
        if kind not in ("escaped", "address", "url"):
            marks.append(Mark(kind.rstrip("_"), start, start + len(text), match["link"] or match["language"] or ""))
        marks += [Mark(mark.kind, start + mark.start, start + mark.end, mark.detail) for mark in inner]
        if spell_links and kind == "link" and text != match["link"]:
            text += f" ({match['link']})"
        pieces += [markdown[read : match.start()], text]
        read, written = match.end(), start + len(text)
    return "".join(pieces) + markdown[read:], tuple(marks)


def plain(markdown: str) -> str:
    """The text without its markup. A link becomes `label (address)`."""
    return parse(markdown, spell_links=True)[0]
