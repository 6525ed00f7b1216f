"""A reply as Telegram messages. Formatting travels as entities, so Telegram parses none of the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity

from adapters.base import Reply, well_formed
from adapters.markup import Mark, parse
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


@dataclass(frozen=True)
class Part:
    text: str
    entities: Sequence[MessageEntity] = ()
    keyboard: InlineKeyboardMarkup | None = None
    preview: bool = True


def render(reply: Reply) -> list[Part]:
    text, marks = parse(well_formed(reply.text))
    guards = list(_guards(text, marks))
    marks = (*marks, *guards)
    cuts = list(stretches(text, LIMIT, [(mark.start, mark.end) for mark in marks]))
    parts = []
    for start, end in cuts:
        entities = [_entity(mark, start, end) for mark in marks if mark.start < end and mark.end > start]
        if guards and len(entities) > _MOST_ENTITIES:
            return render_plain(reply)
        entities = list(MessageEntity.adjust_message_entities_to_utf_16(text[start:end], entities)) if entities else []
        parts.append(Part(text[start:end], entities, keyboard(reply) if end == cuts[-1][1] else None, not guards))
    return parts


def render_plain(reply: Reply) -> list[Part]:
    """With no entities, for when Telegram refuses one. An invisible joiner keeps `@name` from pinging."""
    text = _AT.sub("@\u2060", parse(well_formed(reply.text), spell_links=True)[0])
    cuts = list(stretches(text, LIMIT))
    return [Part(text[start:end], (), keyboard(reply) if end == cuts[-1][1] else None) for start, end in cuts]


def keyboard(reply: Reply) -> InlineKeyboardMarkup | None:
    rows = [
        [InlineKeyboardButton(well_formed(b.label).strip() or "…", callback_data=b.payload) for b in row if not b.form]
        for row in reply.buttons
    ]
    return InlineKeyboardMarkup([row for row in rows if row]) if any(rows) else None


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


def _entity(mark: Mark, start: int, end: int) -> MessageEntity:
    offset = max(mark.start, start) - start
    length = min(mark.end, end) - start - offset
    if mark.kind == "link":
        return MessageEntity(MessageEntity.TEXT_LINK, offset, length, url=mark.detail)
    return MessageEntity(mark.kind, offset, length, language=mark.detail or None)
