"""A reply as Telegram messages. Formatting travels as entities, so Telegram parses none of the text."""

import re
from collections.abc import Iterator, Sequence

from adapters.base import Reply, well_formed
from adapters.markup import Mark, parse, plain
from adapters.network import Json
from adapters.splitting import stretches

LIMIT = 4096
_MOST_ENTITIES = 100
"""Telegram drops the rest."""
_AT = re.compile(r"(?<![A-Za-z0-9_])@(?=[A-Za-z0-9_]{2})")
_NAME_OR_ADDRESS = re.compile(
    r"(?<![\w.-])(?P<address>(?P<scheme>https?://)?(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}/[!-~]*[\w/])"
    rf"|{_AT.pattern}(?P<name>\w+)",
    re.ASCII | re.IGNORECASE,
)


def render(reply: Reply) -> list[Json]:
    """The fields of each message that carries a reply."""
    text, marks = parse(well_formed(reply.text))
    guards = list(_guards(text, marks))
    marks = (*marks, *guards)
    parts: list[Json] = []
    for start, end in stretches(text, LIMIT, [(mark.start, mark.end) for mark in marks]):
        part: Json = {"text": text[start:end]}
        if entities := [_entity(text, mark, start, end) for mark in marks if mark.start < end and mark.end > start]:
            part["entities"] = entities
        if guards:
            if len(entities) > _MOST_ENTITIES:
                return render_plain(reply)
            part["link_preview_options"] = {"is_disabled": True}
        parts.append(part)
    return _with_keyboard(parts, reply)


def render_plain(reply: Reply) -> list[Json]:
    """With no entities, for when Telegram refuses one. An invisible joiner keeps `@name` from pinging."""
    text = _AT.sub("@\u2060", plain(well_formed(reply.text)))
    return _with_keyboard([{"text": text[start:end]} for start, end in stretches(text, LIMIT)], reply)


def keyboard(reply: Reply) -> Json:
    rows = [
        [{"text": well_formed(b.label).strip() or "…", "callback_data": b.payload} for b in row if not b.form]
        for row in reply.buttons
    ]
    return {"reply_markup": {"inline_keyboard": [row for row in rows if row]}} if any(rows) else {}


def _with_keyboard(parts: list[Json], reply: Reply) -> list[Json]:
    return parts[:-1] + [last | keyboard(reply) for last in parts[-1:]]


def _guards(text: str, marks: Sequence[Mark]) -> Iterator[Mark]:
    """Telegram pings each `@name` that is not already a link or code. As a link to the profile, it pings nobody."""
    if "@" not in text:
        return
    # Blanked out, links and code keep their places and match nothing.
    open_text = list(text)
    for mark in marks:
        if mark.kind in ("link", "code", "pre"):
            open_text[mark.start : mark.end] = " " * (mark.end - mark.start)
    for match in _NAME_OR_ADDRESS.finditer("".join(open_text)):
        if match["name"]:
            yield Mark("link", *match.span(), f"https://t.me/{match['name']}")
        elif "@" in match[0]:
            yield Mark("link", *match.span(), match[0] if match["scheme"] else f"https://{match[0]}")


def _entity(text: str, mark: Mark, start: int, end: int) -> Json:
    first, last = max(mark.start, start), min(mark.end, end)
    entity = {"type": mark.kind, "offset": _units(text[start:first]), "length": _units(text[first:last])}
    if mark.kind == "link":
        return entity | {"type": "text_link", "url": mark.detail}
    return entity | {"language": mark.detail} if mark.detail else entity


def _units(text: str) -> int:
    """Entities are measured in UTF-16."""
    return len(text.encode("utf-16-le")) // 2
