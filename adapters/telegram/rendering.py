"""A reply as Telegram messages. Formatting travels as entities, so Telegram parses none of the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from adapters.base import Person, Reply, well_formed
from adapters.markup import Mark, Writer, as_html
from adapters.network import Json
from adapters.splitting import marks_within, stretches

LIMIT = 4096
_MOST_ENTITIES = 100
"""In one message. Telegram drops the rest."""
_ENTITIES = {"heading": "bold", "quote": "blockquote"} | dict.fromkeys(("link", "image", "guard"), "text_link")
_AT = re.compile(r"(?<![A-Za-z0-9_])@(?=[A-Za-z0-9_]{2})")
_NAME_OR_ADDRESS = re.compile(
    r"(?<![\w.-])(?P<address>(?P<scheme>https?://)?(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}/[!-~]*[\w/])"
    rf"|{_AT.pattern}(?P<name>\w+)",
    re.ASCII | re.IGNORECASE,
)


class _Writer(Writer):
    """Telegram has entities for a quote and for code, but none for a list, or for a quote within a quote."""

    def bullet(self, written: str, depth: int) -> str:
        return written if written == "+" and not depth else "•◦"[depth % 2]

    def quote_margin(self, depth: int) -> str:
        return "│ " if depth else ""


@dataclass(frozen=True)
class Part:
    """The text of one message."""

    text: str
    marks: Sequence[Mark]

    def fields(self) -> Json:
        fields: Json = {"text": self.text}
        if self.marks:
            fields["entities"] = [_entity(self.text, mark) for mark in self.marks]
        if image := next((mark for mark in self.marks if mark.kind == "image"), None):
            fields["link_preview_options"] = {"url": image.detail, "prefer_large_media": True}
        elif any(mark.kind == "guard" for mark in self.marks):
            fields["link_preview_options"] = {"is_disabled": True}
        return fields

    def plain_fields(self) -> list[Json]:
        """With no entities, for when Telegram refuses one. An invisible joiner keeps `@name` from pinging."""
        text = self.text
        for mark in reversed(self.marks):
            if mark.kind in ("link", "image") and not mark.detail.startswith(("tg:", self.text[mark.start : mark.end])):
                text = f"{text[: mark.end]} ({mark.detail}){text[mark.end :]}"
        text = _AT.sub("@\u2060", text)
        return [{"text": text[start:end]} for start, end in stretches(text, LIMIT)]


def render(reply: Reply) -> list[Part]:
    return list(_parts(reply.text, reply.ping_person, reply.about))


def preview(markdown: str) -> list[str]:
    """Each message that Telegram would show for an answer, as HTML."""
    parts = render(Reply(markdown))
    return [as_html(part.text, [mark for mark in part.marks if mark.kind != "guard"]) for part in parts]


def person_link(person: Person) -> str:
    if person.handle:
        return f"https://t.me/{person.handle}"
    return _mention(person) if person.id.isdigit() else ""


def _mention(person: Person) -> str:
    return f"tg://user?id={person.id}"


@lru_cache(maxsize=512)
def _parts(markdown: str, pinged: Person | None, about: Person | None) -> tuple[Part, ...]:
    text, found = _Writer().write(well_formed(markdown))
    # A link to a user's id notifies them.
    allowed = about and _mention(about)
    marks = [mark for mark in found if not mark.detail.lower().startswith("tg:") or mark.detail == allowed]
    marks += _guards(text, marks)
    if pinged and text.strip():
        typed = pinged.id.startswith("@")
        name = pinged.id if typed else well_formed(pinged.name).replace("@", "").strip() or "👤"
        # On a line of its own, since the answer may begin with a list or a block.
        text, marks = f"{name}\n{text}", marks_within(marks, -len(name) - 1, len(text))
        if pinged.id.isdigit():
            marks.insert(0, Mark("link", 0, len(name), _mention(pinged)))
    return tuple(_split(text, sorted(marks, key=lambda mark: mark.start)))


def _split(text: str, marks: Sequence[Mark]) -> Iterator[Part]:
    for start, end in stretches(text, LIMIT, [(mark.start, mark.end) for mark in marks]):
        part = Part(text[start:end], marks_within(marks, start, end))
        while len(part.marks) > _MOST_ENTITIES:
            last = part.marks[_MOST_ENTITIES].start
            cut = part.text.rfind("\n", last // 2, last) + 1 or last
            yield Part(part.text[:cut], marks_within(part.marks, 0, cut))
            part = Part(part.text[cut:], marks_within(part.marks, cut, len(part.text)))
        yield part


def keyboard(reply: Reply) -> Json:
    rows = [
        [{"text": well_formed(b.label).strip() or "…", "callback_data": b.payload} for b in row if not b.form]
        for row in reply.buttons
    ]
    return {"reply_markup": {"inline_keyboard": [row for row in rows if row]}} if any(rows) else {}


def _guards(text: str, marks: Sequence[Mark]) -> Iterator[Mark]:
    """Telegram pings each `@name` that is not already a link or code. As a link to the profile, it pings nobody."""
    if "@" not in text:
        return
    # Blanked out, links and code keep their places and match nothing.
    open_text = list(text)
    for mark in marks:
        if mark.kind in ("link", "image", "code", "pre"):
            open_text[mark.start : mark.end] = " " * (mark.end - mark.start)
    for match in _NAME_OR_ADDRESS.finditer("".join(open_text)):
        if match["name"]:
            yield Mark("guard", *match.span(), f"https://t.me/{match['name']}")
        elif "@" in match[0]:
            yield Mark("guard", *match.span(), match[0] if match["scheme"] else f"https://{match[0]}")


def _entity(text: str, mark: Mark) -> Json:
    entity = {"offset": _units(text[: mark.start]), "length": _units(text[mark.start : mark.end])}
    kind = _ENTITIES.get(mark.kind, mark.kind)
    return {"type": kind} | entity | ({"language" if kind == "pre" else "url": mark.detail} if mark.detail else {})


def _units(text: str) -> int:
    """Entities are measured in UTF-16."""
    return len(text.encode("utf-16-le")) // 2
