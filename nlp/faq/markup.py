"""Turns the HTML that people put in responses into Markdown."""

import html
import re
from dataclasses import dataclass, field

CODE = r"(?<!`)(?P<ticks>`{1,9})(?!`).+?(?<!`)(?P=ticks)(?!`)"
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PLAIN = ("u", "span", "font", "small", "big", "center", "mark", "sub", "sup", "button", "td", "th", "table", "tbody")
_PAIRED = (*_EMPHASIS, *_HEADINGS, *_PLAIN, "a", "code", "kbd", "tt", "pre", "blockquote")
_BREAKS = {"br": "\n", "tr": "\n", "div": "\n", "p": "\n\n", "hr": "\n\n", "ul": "\n\n", "ol": "\n\n"}
_TOKEN = re.compile(
    rf"{CODE}|(?P<entity>&#?\w{{1,32}};)"
    rf"|<(?P<closing>/)?(?P<tag>{'|'.join((*_PAIRED, *_BREAKS, 'li', 'img'))})(?P<attributes>\s[^<>=]*=[^<>]*|\s*/?)>",
    re.IGNORECASE | re.DOTALL,
)
_ADDRESS = re.compile(r"""\b(?:href|src)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_MAX_DEPTH = 20


@dataclass
class _Element:
    tag: str = ""
    opening: str = ""
    parts: list[str] = field(default_factory=list)


def to_markdown(text: str) -> str:
    """Anything that only looks like a tag stays: `<username>`, `a < b`, or a `<code>` that is never closed."""
    stack = [_Element()]
    numbers: list[int] = []  # for each open list, its next item's number, or 0 for bullets
    position = 0
    for token in _TOKEN.finditer(text):
        stack[-1].parts.append(text[position : token.start()])
        position = token.end()
        tag = (token["tag"] or "").lower()
        if token["entity"]:
            in_code = any(element.tag in ("code", "kbd", "tt", "pre") for element in stack)
            character = _unescape(token[0])
            stack[-1].parts.append(f"\\{character}" if character in tuple("*_`[]~\\") and not in_code else character)
        elif not tag:
            stack[-1].parts.append(token[0])
        elif tag not in _PAIRED:
            _add_break(stack[-1].parts, token, numbers)
            position += len(text[position : position + 200]) - len(text[position : position + 200].lstrip())
        elif not token["closing"] and len(stack) < _MAX_DEPTH:
            stack.append(_Element(tag, token[0]))
        elif token["closing"] and any(element.tag == tag for element in stack):
            while stack[-1].tag != tag:
                _close(stack, properly=False)
            _close(stack, properly=True)
    stack[-1].parts.append(text[position:])
    while len(stack) > 1:
        _close(stack, properly=False)
    converted = "".join(stack[0].parts)
    return text if converted == text else converted.strip()


def _add_break(parts: list[str], token: re.Match[str], numbers: list[int]) -> None:
    tag, opens = token["tag"].lower(), not token["closing"]
    if tag in ("ul", "ol"):
        numbers[:] = [*numbers, int(tag == "ol")][:_MAX_DEPTH] if opens else numbers[:-1]
    if tag == "img":
        parts.append(f" {_address(token[0])} ")
    elif tag == "br":
        parts.append("\n")
    elif tag != "li":
        _start_line(parts, "\n" if numbers[1:] or (numbers and tag == "p") else _BREAKS[tag])
    elif opens:
        number = numbers[-1] if numbers else 0
        _start_line(parts, "\n")
        parts.append("   " * len(numbers[1:]) + (f"{number}. " if number else "- "))
        if number:
            numbers[-1] += 1


def _start_line(parts: list[str], gap: str) -> None:
    while parts and not parts[-1].strip():
        gap = "\n\n" if "\n\n" in parts.pop() else gap
    parts[-1:] = [*(part.rstrip() for part in parts[-1:]), gap]


def _close(stack: list[_Element], properly: bool) -> None:
    element = stack.pop()
    content = "".join(element.parts)
    if not properly and "=" not in element.opening:
        stack[-1].parts.append(element.opening + content)
        return
    # Markdown's markers only work when they touch the words.
    core = content.strip()
    before, _, after = content.partition(core) if core else (content, "", "")
    if element.tag in (*_HEADINGS, "pre", "blockquote"):
        _start_line(stack[-1].parts, "\n\n")
        stack[-1].parts += [_marked(element, core), "\n\n"]
    else:
        stack[-1].parts += [before, _marked(element, core), after]


def _marked(element: _Element, text: str) -> str:
    if element.tag == "a" and (address := _address(element.opening)):
        return f"[{text}]({address})" if text and text != address else address
    if not text:
        return ""
    if element.tag == "pre":
        return f"```\n{text.strip('`')}\n```"
    if element.tag in ("code", "kbd", "tt"):
        return f"`` {text} ``" if "`" in text else f"`{text}`"
    if element.tag == "blockquote":
        return "> " + text.replace("\n", "\n> ")
    if element.tag in ("td", "th"):
        return f"{text} "
    marker = "**" if element.tag in _HEADINGS else _EMPHASIS.get(element.tag, "")
    return marker + text + marker


def _address(tag: str) -> str:
    found = _ADDRESS.search(tag[:-1])
    address = _unescape("".join(found.groups(""))).strip() if found else ""
    address = f"https://{address}" if address.startswith("www.") else address
    return re.sub(r"[\s()<>]", lambda unsafe: "".join(f"%{byte:02X}" for byte in unsafe[0].encode()), address)


def _unescape(text: str) -> str:
    """Only entities that end in a semicolon: `?a=1&copy=2` holds no copyright sign."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
