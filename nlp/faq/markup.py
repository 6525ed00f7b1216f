"""Turns the HTML that people put in responses into Markdown."""

import html
import re
from collections.abc import Callable

from nlp import InputError

CODE = r"(?<!`)(?P<ticks>`{1,9})(?!`).+?(?<!`)(?P=ticks)(?!`)"
_BLOCKS = r"br|hr|p|div|ul|ol|li|table|tbody|tr|td|th|blockquote|h[1-6]"
_INLINE = "a|b|strong|i|em|s|del|strike|u|span|font|small|big|center|mark|sub|sup|button|code|kbd|tt|pre|img"
_TOKEN = re.compile(
    rf"\\`|{CODE}|(?P<entity>&#?\w{{1,32}};)"
    rf"|(?P<tag></?(?:(?P<block>{_BLOCKS})|{_INLINE})(?:\s[^<>=]*=[^<>]*|\s*/?)>)",
    re.IGNORECASE | re.DOTALL,
)
_NEEDS_NO_END = re.compile(r"</|<(?:br|hr|p|div|ul|ol|li|tr|dt|dd|img)[\s>]|[^=]*=|.*/>", re.IGNORECASE | re.DOTALL)
# Unicode sets these aside for a program's own use. They carry a response's own spacing through HTML, which has none.
_HIDE_SPACING = str.maketrans("\n\t", "\ufdd0\ufdd1")
_SHOW_SPACING = str.maketrans("\ufdd0\ufdd1\ufdd2", "\n\t ")


def to_markdown(text: str) -> str:
    """Anything that only looks like a tag stays: `<username>`, `a < b`, or a `<code>` that is never closed."""
    is_tag = tag_test(text)
    tags = [token for token in _TOKEN.finditer(text) if token["tag"] and is_tag(token[0])]
    if not tags:
        return _TOKEN.sub(_character, text)
    from nlp.faq.html import ChatMarkdown, parse_html

    pieces, words, in_code = [], [], False
    for before, after in zip([None, *tags], [*tags, None], strict=True):
        between = text[before.end() if before else 0 : after.start() if after else None]
        between = between.lstrip() if before and before["block"] else between
        between = between.rstrip() if after and after["block"] else between
        if before and (code := re.match(r"<(/?)(?:code|kbd|tt|pre)\b", before[0], re.IGNORECASE)):
            in_code = not code[1]
        words.append(html.unescape(between) if in_code else _TOKEN.sub(_character, between))
        kept = words[-1] if in_code else re.sub(r"(?<=[ \n]) ", "\ufdd2", words[-1]).translate(_HIDE_SPACING)
        pieces += [html.escape(kept), after[0] if after else ""]
    try:
        soup = parse_html(f"<body>{''.join(pieces)}", "A response")
    except InputError:
        return " ".join(filter(None, words))
    return ChatMarkdown().convert_soup(soup).translate(_SHOW_SPACING).strip()


def tag_test(text: str) -> Callable[[str], bool]:
    """Tells the tags in this text from blanks for the reader to fill, such as `<file>`, which are never closed."""
    closed = set(re.findall(r"</([\w.:-]+)", re.sub(CODE, "", text, flags=re.DOTALL).lower()))
    return lambda tag: bool(_NEEDS_NO_END.match(tag)) or re.split(r"[\s>]", tag[1:].lower())[0] in closed


def without_html(markdown: str) -> str:
    """A response in which `to_markdown` finds nothing but this Markdown."""
    return _TOKEN.sub(
        lambda token: html.escape(token[0], False) if token["tag"] or token["entity"] else token[0], markdown
    )


def _character(token: re.Match[str]) -> str:
    """Only entities that end in a semicolon: `?a=1&copy=2` holds no copyright sign."""
    if not token["entity"]:
        return token[0]
    character = html.unescape(token[0])
    return f"\\{character}" if character in tuple("*_`[]~\\") else character
